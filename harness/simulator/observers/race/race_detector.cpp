#include "simulator/observers/race/race_detector.hpp"

#include <algorithm>

namespace kata::sim {
namespace {

/// Older copies than these have almost always been waited for.
constexpr std::size_t remembered_transfers = 128;

/// The first byte of [begin, end) that the extent covers.
std::optional<std::uint64_t> first_overlap(const Extent& extent, std::uint64_t begin,
                                           std::uint64_t end) {
  std::uint64_t row = 0;
  if (extent.rows > 1 && extent.pitch > 0 && begin >= extent.address + extent.width)
    row = (begin - extent.address - extent.width) / extent.pitch + 1;
  const std::uint64_t start = extent.address + row * extent.pitch;
  if (row >= extent.rows || std::max(start, begin) >= std::min(start + extent.width, end))
    return std::nullopt;
  return std::max(start, begin);
}

AccessKind kind_of(bool writes) { return writes ? AccessKind::store : AccessKind::load; }

/// How far apart two threads are: in one warp, in one block, or neither.
int distance(ThreadId a, ThreadId b) {
  return (a / warp_size != b / warp_size) + (block_of(a) != block_of(b));
}

/// Keeps the two accesses that stand for all. It holds copies of the clocks, so that a loop over
/// lanes can keep them in registers.
class PairKeeper {
 public:
  PairKeeper(const HappensBefore& order, Clock floor)
      : order_(order),
        old_(std::max(floor, order.settled_clock())),
        launch_start_(order.launch_start()),
        barrier_(order.barrier_clock()) {}

  [[gnu::always_inline]] void remember(TouchPair& pair, const Touch& touch, ThreadId thread) const {
    if (is_superseded(pair[0], thread) ||
        (pair[0].clock < launch_start_ && order_.precedes(pair[0], thread))) {
      pair[0] = touch;
      pair[0].thread = thread;
    } else if (distance(pair[0].thread, thread) >= distance(pair[0].thread, pair[1].thread) ||
               pair[1].clock < launch_start_ || is_superseded(pair[1], thread)) {
      pair[1] = touch;
      pair[1].thread = thread;
    }
  }

 private:
  /// Only the cheap proofs of order are tried: keeping an access too long does no harm.
  [[nodiscard, gnu::always_inline]] bool is_superseded(const Touch& earlier,
                                                       ThreadId thread) const {
    return earlier.clock < old_ ||
           (earlier.clock >= launch_start_ &&
            (earlier.thread == thread ||
             (earlier.clock < barrier_ && block_of(earlier.thread) == block_of(thread))));
  }

  const HappensBefore& order_;
  Clock old_, launch_start_, barrier_;
};

}  // namespace

void RaceDetector::begin_launch(const Launch& launch, const CodeMap& code) {
  code_ = &code;
  operation_ = launch.operation;
  order_.begin_launch(launch);
}

void RaceDetector::end_launch() {
  for (auto& [site, suspect] : reads_against_swaps_) {
    suspect.first.region = &suspect.second;
    const auto follows = [this, read = site](Site swap) { return code_->comes_before(read, swap); };
    if (std::ranges::none_of(swaps_, follows)) report_race(log_, order_, suspect.first);
  }
  reads_against_swaps_.clear();
  swaps_.clear();
  agreements_.clear();
  for (const Region* region : shared_regions_) shadows_.erase(region);
  shared_regions_.clear();
}

void RaceDetector::forget(const Region& region) { shadows_.erase(&region); }

void RaceDetector::on_arrive(const Step& step, std::uint64_t key) {
  for (const int lane : Lanes(step.lanes)) order_.arrive(thread_id(step, lane), {step.block, key});
}

void RaceDetector::on_depart(const Step& step, std::uint64_t key) {
  for (const int lane : Lanes(step.lanes)) order_.acquire(thread_id(step, lane), {step.block, key});
}

RaceDetector::Shadow& RaceDetector::shadow_of(const Region& region) {
  Shadow& shadow = shadows_[&region];
  if (shadow.prepared_for == order_.launch_start()) return shadow;
  shadow.prepared_for = order_.launch_start();
  shadow.pages.resize(region.size / ShadowPage::bytes + 1);
  shadow.is_shared = region.space == Space::shared;
  if (shadow.is_shared) shared_regions_.push_back(&region);
  shadow.launches[operation_->stream] = operation_;
  shadow.unordered.clear();
  for (const Transfer& transfer : shadow.transfers)
    if (!transfer.operation->precedes(*operation_)) shadow.unordered.push_back(transfer);
  return shadow;
}

void RaceDetector::on_access(const Access& access) {
  Shadow& shadow = shadow_of(*access.region);
  const Ordering& ordering = access.ordering;
  if (ordering.releases) order_.fence(access.step, ordering.block_scope);
  if (ordering.compare_and_swap) swaps_.insert(access.step.site);
  order_.select(access.step.block);
  floor_ = shadow.is_shared ? order_.barrier_clock() : 1;

  const bool writes = access.kind != AccessKind::load;
  Visit visit{&access};
  visit.touch = {
      .clock = order_.now(),
      .site = access.step.site,
      .is_volatile = ordering.is_volatile,
      // A volatile store after a fence is how flags were raised before there were atomics.
      .strong = ordering.strong || (ordering.is_volatile && writes && order_.has_fenced()),
      .block_scope = ordering.block_scope,
      .compare_and_swap = ordering.compare_and_swap};
  const bool synchronises = visit.touch.strong || ordering.is_volatile;
  if (!writes && !synchronises && read_words_quickly(access, shadow, visit.touch)) return;

  for (const int lane : Lanes(access.step.lanes)) {
    const std::uint64_t offset = (*access.offsets)[lane];
    const HappensBefore::Place place{reinterpret_cast<std::uint64_t>(access.region), offset};
    visit.lane = lane;
    visit.touch.thread = thread_id(access.step, lane);
    visit.touch.clock = order_.now();
    if (synchronises && access.kind != AccessKind::store) order_.acquire(visit.touch.thread, place);
    visit_cells(visit, shadow);
    if (synchronises && writes) order_.release(visit.touch.thread, place);
    for (const Transfer& transfer : shadow.unordered)
      if ((writes || transfer.writes) &&
          first_overlap(transfer.extent, offset, offset + access.size))
        report_race(log_, order_,
                    {{kind_of(transfer.writes), {}, transfer.operation},
                     {access.kind, visit.touch},
                     access.region,
                     offset});
  }
}

// Nearly all accesses are plain reads of words that were written before the last barrier or launch.
// Doing one twice does no harm, so this may give up halfway.
bool RaceDetector::read_words_quickly(const Access& access, Shadow& shadow, Touch touch) {
  if (access.size != 4 || !shadow.unordered.empty()) return false;
  const Clock before = shadow.is_shared ? floor_ : order_.settled_clock();
  const ThreadId warp = thread_id(access.step, 0);
  const PairKeeper keeper(order_, floor_);
  std::uint64_t open_page = UINT64_MAX;
  TouchPair* reads = nullptr;
  const Touch* writes = nullptr;
  for (const int lane : Lanes(access.step.lanes)) {
    const std::uint64_t offset = (*access.offsets)[lane];
    if (offset / ShadowPage::bytes != open_page) {
      open_page = offset / ShadowPage::bytes;
      ShadowPage& page = shadow.pages[open_page];
      if (page.shift != 2 || page.reads.empty() || !page.atomics.empty()) return false;
      reads = page.reads.data();
      writes = page.writes.empty() ? nullptr : page.writes.data();
    }
    const std::size_t cell = offset % ShadowPage::bytes / 4;
    if (offset % 4 != 0 || (writes != nullptr && writes[cell].clock >= before)) return false;
    keeper.remember(reads[cell], touch, warp + lane);
  }
  return true;
}

void RaceDetector::visit_cells(Visit& visit, Shadow& shadow) {
  const Access& access = *visit.access;
  const std::uint64_t begin = (*access.offsets)[visit.lane], end = begin + access.size;
  for (std::uint64_t offset = begin; offset < end; offset += 1U << visit.page->shift) {
    visit.page = &shadow.pages[offset / ShadowPage::bytes];
    if ((begin | end) % 4 != 0 && visit.page->shift > 0) visit.page->split_into_bytes();
    visit.cell = offset % ShadowPage::bytes >> visit.page->shift;
    if (access.kind == AccessKind::load)
      read(visit);
    else if (visit.touch.strong)
      update(visit);
    else
      write(visit);
  }
}

bool RaceDetector::conflicts(const Touch& earlier, const Touch& touch) const {
  if (earlier.clock < floor_) return false;
  const bool both_synchronise = (earlier.strong && (touch.strong || touch.is_volatile)) ||
                                (touch.strong && earlier.is_volatile);
  const bool out_of_scope = (earlier.block_scope || touch.block_scope) &&
                            block_of(earlier.thread) != block_of(touch.thread);
  return (!both_synchronise || out_of_scope) && !order_.precedes(earlier, touch.thread);
}

bool RaceDetector::took_part(const Visit& visit, ThreadId thread) const {
  if (visit.page->writes.empty() || !visit.page->writes[visit.cell].agreed) return false;
  const auto agreement = agreements_.find(&visit.page->writes[visit.cell]);
  return agreement != agreements_.end() &&
         std::any_of(agreement->second.rbegin(), agreement->second.rend(), [&](const auto& warp) {
           return warp.first == thread / warp_size && (warp.second & lane_bit(thread % warp_size));
         });
}

void RaceDetector::read(const Visit& visit) {
  ShadowPage& page = *visit.page;
  if (!page.writes.empty() && conflicts(page.writes[visit.cell], visit.touch) &&
      !took_part(visit, visit.touch.thread))
    found(visit, page.writes[visit.cell], AccessKind::store);
  if (!page.atomics.empty())
    for (const Touch& earlier : page.atomics[visit.cell])
      if (conflicts(earlier, visit.touch)) found(visit, earlier, AccessKind::atomic);
  page.reads.resize(page.cells());
  PairKeeper(order_, floor_).remember(page.reads[visit.cell], visit.touch, visit.touch.thread);
}

bool RaceDetector::stores_same_value(const Visit& visit, const Touch& earlier) const {
  const Access& access = *visit.access;
  const int other = static_cast<int>(earlier.thread % warp_size);
  // Memory does not yet hold what a lower lane of this very store writes.
  if (earlier.site == visit.touch.site && earlier.clock == visit.touch.clock &&
      distance(earlier.thread, visit.touch.thread) == 0 && other < visit.lane &&
      (access.step.lanes & lane_bit(other)) != 0 &&
      (*access.offsets)[other] == (*access.offsets)[visit.lane])
    return !access.values.empty() &&
           std::ranges::all_of(access.values, [&](const LaneValues* each) {
             return ((*each)[other] ^ (*each)[visit.lane])
                        << (64 - 8 * access.size / access.values.size()) ==
                    0;
           });
  return (access.unchanged & lane_bit(visit.lane)) != 0;
}

void RaceDetector::write(const Visit& visit) {
  ShadowPage& page = *visit.page;
  page.writes.resize(page.cells());
  Touch& last = page.writes[visit.cell];
  const bool is_concurrent = conflicts(last, visit.touch);
  // Many threads may store one value, and each may then read it back.
  const bool agrees = (is_concurrent || (last.agreed && last.clock >= order_.barrier_clock())) &&
                      last.clock >= order_.launch_start() && stores_same_value(visit, last);
  if (is_concurrent && !agrees) found(visit, last, AccessKind::store);
  if (agrees) {
    Agreement& agreement = agreements_[&last];
    if (!last.agreed) agreement = {{last.thread / warp_size, lane_bit(last.thread % warp_size)}};
    if (agreement.empty() || agreement.back().first != visit.touch.thread / warp_size)
      agreement.emplace_back(visit.touch.thread / warp_size, 0);
    agreement.back().second |= lane_bit(visit.lane);
    last.agreed = true;
  }
  if (!page.reads.empty())
    for (const Touch& earlier : page.reads[visit.cell])
      if (conflicts(earlier, visit.touch) && !(agrees && took_part(visit, earlier.thread)))
        found(visit, earlier, AccessKind::load);
  if (!page.atomics.empty())
    for (const Touch& earlier : page.atomics[visit.cell])
      if (conflicts(earlier, visit.touch)) found(visit, earlier, AccessKind::atomic);
  last = visit.touch;
  last.agreed = agrees;
}

void RaceDetector::update(const Visit& visit) {
  ShadowPage& page = *visit.page;
  if (!page.writes.empty() && conflicts(page.writes[visit.cell], visit.touch))
    found(visit, page.writes[visit.cell], AccessKind::store);
  if (!page.reads.empty())
    for (const Touch& earlier : page.reads[visit.cell])
      if (conflicts(earlier, visit.touch)) found(visit, earlier, AccessKind::load);
  page.atomics.resize(page.cells());
  for (const Touch& earlier : page.atomics[visit.cell])
    if (conflicts(earlier, visit.touch)) found(visit, earlier, AccessKind::atomic);
  PairKeeper(order_, floor_).remember(page.atomics[visit.cell], visit.touch, visit.touch.thread);
}

void RaceDetector::found(const Visit& visit, const Touch& earlier, AccessKind earlier_kind) {
  const Access& access = *visit.access;
  const Race race{{earlier_kind, earlier},
                  {access.kind, visit.touch},
                  access.region,
                  (*access.offsets)[visit.lane]};
  const bool reads_now = access.kind == AccessKind::load;
  const Touch& reader = reads_now ? visit.touch : earlier;
  const Touch& writer = reads_now ? earlier : visit.touch;
  if (!writer.compare_and_swap || (!reads_now && earlier_kind != AccessKind::load))
    return report_race(log_, order_, race);
  const auto [entry, added] = reads_against_swaps_.try_emplace(reader.site);
  if (added) entry->second = {race, *access.region};
}

void RaceDetector::check_against_launches(const Transfer& transfer, const Region& region,
                                          const Shadow& shadow) {
  const auto check = [&](const Touch& touch, AccessKind kind, std::uint64_t offset) {
    if (touch.clock == 0 || order_.launch_at(touch.clock).operation->precedes(*transfer.operation))
      return;
    report_race(
        log_, order_,
        {{kind, touch}, {kind_of(transfer.writes), {}, transfer.operation}, &region, offset});
  };
  for (std::size_t row = 0; row < transfer.extent.rows; ++row) {
    const std::uint64_t begin = transfer.extent.address + row * transfer.extent.pitch;
    const std::uint64_t end = std::min(begin + transfer.extent.width, region.size);
    for (std::uint64_t offset = begin; offset < end;) {
      const ShadowPage& page = shadow.pages[offset / ShadowPage::bytes];
      const std::size_t cell = offset % ShadowPage::bytes >> page.shift;
      if (!page.writes.empty()) check(page.writes[cell], AccessKind::store, offset);
      for (std::size_t i = 0; i < std::tuple_size_v<TouchPair>; ++i) {
        if (!page.atomics.empty()) check(page.atomics[cell][i], AccessKind::atomic, offset);
        if (!page.reads.empty() && transfer.writes)
          check(page.reads[cell][i], AccessKind::load, offset);
      }
      offset = ((offset >> page.shift) + 1) << page.shift;
    }
  }
}

void RaceDetector::on_transfer(const OperationPtr& operation, const Region& region, Extent extent,
                               bool writes) {
  extent.address -= region.address;
  const Transfer transfer{operation, extent, writes};
  Shadow& shadow = shadows_[&region];
  if (std::ranges::any_of(shadow.launches,
                          [&](const auto& latest) { return !latest.second->precedes(*operation); }))
    check_against_launches(transfer, region, shadow);

  for (const Transfer& earlier : shadow.transfers) {
    if ((!writes && !earlier.writes) || earlier.operation->precedes(*operation)) continue;
    for (std::size_t row = 0; row < extent.rows; ++row) {
      const std::uint64_t begin = extent.address + row * extent.pitch;
      if (const auto offset = first_overlap(earlier.extent, begin, begin + extent.width))
        report_race(log_, order_,
                    {{kind_of(earlier.writes), {}, earlier.operation},
                     {kind_of(writes), {}, operation},
                     &region,
                     *offset});
    }
  }
  if (shadow.transfers.size() == remembered_transfers)
    shadow.transfers.erase(shadow.transfers.begin());
  shadow.transfers.push_back(transfer);
}

}  // namespace kata::sim
