#include "simulator/observers/shared_traffic.hpp"

#include "simulator/model/alignment.hpp"

namespace kata::sim {
namespace {

/// Whether `b` is `a` moved by whole words, which turns the banks and keeps the conflicts.
bool same_bank_pattern(const Request& a, const Request& b) {
  if (a.lanes != b.lanes || a.size != b.size) return false;
  const std::uint64_t shift = b.addresses[first_lane(b.lanes)] - a.addresses[first_lane(a.lanes)];
  std::uint64_t difference = shift % bank_bytes;
  const auto compare = [&](int lane) {
    difference |= (b.addresses[lane] - a.addresses[lane]) ^ shift;
  };
  if (a.lanes == all_lanes)
    for (int lane = 0; lane < warp_size; ++lane) compare(lane);  // This form is vectorised.
  else
    for (const int lane : Lanes(a.lanes)) compare(lane);
  return difference == 0;
}

}  // namespace

void SharedTraffic::count(const Access& access, std::uint64_t instruction, const CodeMap& code,
                          SiteTraffic& site) {
  if (access.kind == AccessKind::atomic)
    site.counts.shared_atomics += std::popcount(access.step.lanes);
  else if (access.kind == AccessKind::load)
    site.counts.shared_load_bytes += bytes_of(access);
  else
    site.counts.shared_store_bytes += bytes_of(access);

  if (!site.pieces) {
    const SiteInfo info = code.info(access.step.site);
    site.pieces = plans_.pieces_of(info.function, info.statement, access.size,
                                   alignment_of(access.region->bank_offset));
  }
  if (site.pieces->empty()) return;

  const std::uint64_t base = access.region->bank_offset;
  if (site_ == &site && instruction_ == instruction && (request_.lanes & access.step.lanes) == 0) {
    for (const int lane : Lanes(access.step.lanes))
      request_.addresses[lane] = base + access.offset(lane);
    request_.lanes |= access.step.lanes;
    return;
  }
  flush();
  access_ = access;
  request_ = request_of(access, base);
  instruction_ = instruction;
  site_ = &site;
}

void SharedTraffic::flush() {
  if (site_ == nullptr) return;
  if (!same_bank_pattern(site_->last_shared, request_)) {
    site_->last_shared = request_;
    site_->last_shared_cost = cost_of_pieces();
  }
  const BankCost& cost = site_->last_shared_cost;
  if (access_.kind != AccessKind::atomic) wavefronts_ += cost.wavefronts;
  Counts& counts = site_->counts;
  if (access_.kind == AccessKind::atomic) {
    counts.shared_atomic_wavefronts += cost.wavefronts;
  } else if (access_.kind == AccessKind::load) {
    counts.shared_load_requests += site_->pieces->size();
    counts.shared_load_wavefronts += cost.wavefronts;
    counts.ideal_shared_load_wavefronts += cost.ideal;
  } else {
    counts.shared_store_requests += site_->pieces->size();
    counts.shared_store_wavefronts += cost.wavefronts;
    counts.ideal_shared_store_wavefronts += cost.ideal;
  }
  site_ = nullptr;
}

BankCost SharedTraffic::cost_of_pieces() {
  if (access_.kind == AccessKind::atomic) return shared_atomic_cost(request_);
  BankCost total;
  for (const Piece& piece : *site_->pieces) {
    Request request{request_.lanes, piece.size, request_.addresses};
    for (std::uint64_t& address : request.addresses) address += piece.offset;
    const BankCost cost =
        access_.kind == AccessKind::load ? shared_load_cost(request) : shared_store_cost(request);
    total.wavefronts += cost.wavefronts;
    total.ideal += cost.ideal;

    RequestSample sample = sample_of(access_, request, cost.wavefronts, cost.ideal);
    sample.group_lanes = cost.group_lanes;
    keep_worst(site_->samples, sample);
  }
  return total;
}

}  // namespace kata::sim
