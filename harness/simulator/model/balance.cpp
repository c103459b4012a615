#include "simulator/model/balance.hpp"

#include <algorithm>
#include <cmath>

namespace kata::sim {

Balance::Balance(std::uint32_t multiprocessors, std::uint32_t resident)
    : resident_(resident),
      places_(resident_ * multiprocessors),
      multiprocessors_(multiprocessors) {}

Balance::Place Balance::take(Places& places) const {
  if (blocks_ < places_) return {0, blocks_};
  const Place soonest = places.top();
  places.pop();
  return soonest;
}

void Balance::add(double alone, double busy, std::span<const double> issued) {
  const double end = take(unhindered_).first + alone;
  unhindered_.emplace(end, 0);
  last_end_ = std::max(last_end_, end);

  // The units take turns among the resident blocks, so a short one passes the long ones.
  const auto [start, place] = take(competing_);
  Multiprocessor& host = multiprocessors_[place % multiprocessors_.size()];
  host.work += busy;
  host.busy_until = std::max(host.busy_until, start) + busy;
  const double shared = std::min(host.busy_until - start, busy * double(resident_));
  competing_.emplace(start + std::hypot(alone, shared), place);
  for (const double own : issued) {
    host.issued[host.next_scheduler++ % host.issued.size()] += own;
    all_issued_ += own;
  }
  // The first warps of all blocks do not share a scheduler.
  host.next_scheduler += issued.size() % host.issued.size() == 0;

  all_alone_ += alone;
  all_busy_ += busy;
  ++blocks_;
}

double Balance::path_stretch() const {
  const double waves = std::ceil(double(blocks_) / double(places_));
  return all_alone_ > 0 ? last_end_ / (waves * all_alone_ / double(blocks_)) : 1;
}

double Balance::over_even_share(double most, double all) const {
  const double each = std::ceil(double(blocks_) / double(multiprocessors_.size()));
  return all > 0 ? most / (each * all / double(blocks_)) : 1;
}

double Balance::work_stretch() const {
  return over_even_share(std::ranges::max(multiprocessors_, {}, &Multiprocessor::work).work,
                         all_busy_);
}

double Balance::scheduler_stretch() const {
  if (blocks_ > places_) return work_stretch();
  double most = 0;
  for (const Multiprocessor& host : multiprocessors_)
    most = std::max(most, std::ranges::max(host.issued));
  return over_even_share(most * schedulers, all_issued_);
}

}  // namespace kata::sim
