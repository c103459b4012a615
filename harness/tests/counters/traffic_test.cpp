#include "simulator/observers/traffic.hpp"

#include <doctest/doctest.h>

#include <functional>
#include <string>

namespace kata::sim {
namespace {

/// A site for each opcode; site n is on line n + 1, inside a toolkit header. A wait keeps one
/// group in flight.
class FakeCode : public CodeMap {
 public:
  explicit FakeCode(const std::vector<std::string>& opcodes)
      : opcodes_(opcodes.begin(), opcodes.end()) {}
  [[nodiscard]] SiteInfo info(Site site) const override {
    return {.opcode = &opcodes_.at(site),
            .statement = opcodes_[site].has("wait_group") ? &keep_one_ : nullptr};
  }
  [[nodiscard]] std::vector<events::SourceLine> frames(Site site) const override {
    return {{"/usr/include/library.h", 99}, {"kernel.cu", int(site) + 1}, {"caller.cu", 7}};
  }
  [[nodiscard]] bool comes_before(Site a, Site b) const override { return a < b; }

 private:
  std::vector<ptx::Opcode> opcodes_;
  ptx::Statement keep_one_{.operands = {{.value = 1}}};
};

using OffsetOf = std::function<std::uint64_t(int lane)>;

OffsetOf strided(std::uint64_t stride, std::uint64_t first = 0) {
  return [=](int lane) { return first + lane * stride; };
}

/// Plays the machine's part in a launch of two blocks.
class Feed {
 public:
  explicit Feed(const std::vector<std::string>& opcodes) : code_(opcodes) {
    counter_.begin_launch(launch_, code_);
  }

  void run(const Step& step) { counter_.on_instruction(step); }

  void touch(const Step& step, AccessKind kind, const Region& region, std::uint32_t size,
             const OffsetOf& offset_of, bool asynchronous = false) {
    Word offsets;
    for (int lane = 0; lane < warp_size; ++lane) offsets[lane] = offset_of(lane);
    counter_.on_access({.step = step,
                        .region = const_cast<Region*>(&region),
                        .scatter = offsets.data(),
                        .size = static_cast<std::uint8_t>(size),
                        .kind = kind,
                        .phase = asynchronous ? Phase::started : Phase::immediate});
  }

  void access(const Step& step, AccessKind kind, const Region& region, std::uint32_t size,
              const OffsetOf& offset_of) {
    run(step);
    touch(step, kind, region, size, offset_of);
  }

  KernelCounts finish() {
    counter_.end_block(0);
    counter_.end_block(1);
    counter_.end_launch();
    return counter_.take_counts();
  }

 private:
  KernelInfo kernel_{.name = "kernel"};
  Launch launch_{.kernel = &kernel_, .grid = {2, 1, 1}, .block = {64, 1, 1}};
  FakeCode code_;
  TrafficCounter counter_;
};

constexpr Step whole_warp{.lanes = all_lanes};
constexpr auto load = AccessKind::load, store = AccessKind::store;

Region global(const char* name, std::uint64_t address = 1 << 20) {
  return {.name = name, .address = address, .size = 1 << 16};
}

Region shared(const char* name, std::uint32_t bank_offset = 0) {
  return {.name = name, .space = Space::shared, .size = 1 << 13, .bank_offset = bank_offset};
}

TEST_CASE("stores of the fields of small records join on their way to L2") {
  const auto sectors_for = [](std::uint32_t fields) {
    const Region out = global("out");
    Feed feed({"ld.global.f32", "st.global.f32"});
    for (std::uint32_t field = 0; field < fields; ++field)
      feed.access({.site = 1, .lanes = all_lanes}, store, out, 4, strided(4 * fields, 4 * field));
    return feed.finish().total.l2_store_sectors;
  };
  CHECK(sectors_for(2) == 8);
  CHECK(sectors_for(8) == 8 * 32);
}

TEST_CASE("global traffic is counted by line and by allocation") {
  const Region in = global("in"), out = global("out", 1 << 24);
  Feed feed({"ld.global.f32", "st.global.f32"});
  feed.access(whole_warp, load, in, 4, strided(4, 4));
  feed.access(whole_warp, load, in, 4, strided(128));
  feed.access({.site = 1, .lanes = 0xff}, store, out, 4, strided(4));
  const KernelCounts kernel = feed.finish();

  CHECK(kernel.total.global_load_requests == 2);
  CHECK(kernel.total.global_load_sectors == 5 + 32);
  CHECK(kernel.total.ideal_global_load_sectors == 4 + 4);
  CHECK(kernel.total.global_wavefronts == 1 + 32 + 2);
  CHECK(kernel.total.global_store_bytes == 32);
  REQUIRE(kernel.lines.size() == 2);
  CHECK(kernel.lines[1].line.file == "kernel.cu");
  CHECK(kernel.lines[1].line.line == 2);
  CHECK(kernel.lines[1].counts.global_store_sectors == 1);
  REQUIRE(kernel.arrays.size() == 2);
  CHECK(kernel.arrays[0].name == "in");
  CHECK(kernel.arrays[0].counts.global_load_bytes == 256);
  CHECK(kernel.arrays[1].counts.global_load_bytes == 0);
}

TEST_CASE("a sector is fetched once by each block, and once from DRAM") {
  const Region in = global("in");
  Feed feed({"ld.global.f32"});
  for (const std::uint32_t block : {0, 0, 1})
    feed.access({.block = block, .lanes = all_lanes}, load, in, 4, strided(4));
  const Counts counts = feed.finish().total;
  CHECK(counts.global_load_sectors == 12);
  CHECK(counts.block_load_sectors == 8);
  CHECK(counts.distinct_load_sectors == 4);
}

TEST_CASE("a line keeps its worst request") {
  const Region tile = shared("tile", 8);
  Feed feed({"ld.shared.f32"});
  feed.access(whole_warp, load, tile, 4, strided(4));
  feed.access({.block = 1, .warp = 1, .lanes = all_lanes}, load, tile, 4, strided(128));
  feed.access(whole_warp, load, tile, 4, strided(128, 4));
  feed.access(whole_warp, load, tile, 4, strided(8));
  const KernelCounts kernel = feed.finish();

  CHECK(kernel.total.shared_load_wavefronts == 1 + 32 + 32 + 2);
  CHECK(kernel.total.ideal_shared_load_wavefronts == 4);
  REQUIRE(kernel.lines[0].samples.size() == 1);
  const RequestSample& sample = kernel.lines[0].samples[0];
  CHECK(sample.array == "tile");
  CHECK(sample.block == 1);
  CHECK(sample.warp == 1);
  CHECK(sample.cost == 32);
  CHECK(sample.offsets[3] == 8 + 3 * 128);
}

TEST_CASE("bytes that move by less than a word may change their conflicts") {
  const Region tile = shared("tile");
  Feed feed({"ld.shared.u8"});
  const auto two_bytes = [](int first) { return [=](int lane) { return first + lane % 2 * 127; }; };
  feed.access(whole_warp, load, tile, 1, two_bytes(0));  // Banks 0 and 31.
  feed.access(whole_warp, load, tile, 1, two_bytes(1));  // Bank 0 twice.
  CHECK(feed.finish().total.shared_load_wavefronts == 1 + 2);
}

TEST_CASE("lanes of one instruction in two shared arrays make one request") {
  const Region a = shared("a"), b = shared("b", 8192 + 64);
  const Step low{.lanes = 0x0000ffff}, high{.lanes = 0xffff0000};
  Feed feed({"ld.f32"});
  feed.run(whole_warp);
  feed.touch(low, load, a, 4, strided(4));
  feed.touch(high, load, b, 4, strided(4));  // On the banks of the low lanes.

  SUBCASE("alone") {
    const Counts counts = feed.finish().total;
    CHECK(counts.shared_load_requests == 1);
    CHECK(counts.shared_load_wavefronts == 2);
    CHECK(counts.shared_load_bytes == 128);
  }
  SUBCASE("unlike the two halves of a diverged warp") {
    feed.access(low, load, a, 4, strided(4));
    feed.access(high, load, a, 4, strided(4));
    CHECK(feed.finish().total.shared_load_requests == 3);
  }
}

TEST_CASE("work is counted by opcode, and for the busiest thread") {
  const Region in = global("in");
  Feed feed({"fma.rn.f32", "add.s32", "bar.sync", "bar.warp.sync", "ld.global.v2.f32",
             "wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32", "add.f16x2"});
  for (const Site site : {0, 1, 2, 3, 5}) feed.run({.site = site, .lanes = all_lanes});
  feed.run({.site = 6, .lanes = 0b110});
  feed.run({.site = 0, .block = 1, .lanes = 0b110});
  for (const LaneMask lanes : {all_lanes, LaneMask{4}, LaneMask{8}})
    feed.access({.site = 4, .lanes = lanes}, load, in, 8, strided(8));
  const KernelCounts kernel = feed.finish();

  CHECK(kernel.total.flops == 2 * 34 + 2 * 2 + 2 * 16 * 16 * 16);
  CHECK(kernel.total.barriers == 1);
  CHECK(kernel.total.warp_instructions == 10);
  CHECK(kernel.busiest_thread_flops == 4);
  CHECK(kernel.busiest_thread_global_load_bytes == 16);
}

TEST_CASE("atomics and constants are not loads or stores") {
  const Region total = global("total"), bins = shared("bins");
  const Region filter{.space = Space::constant, .size = 64};
  Feed feed({"atom.global.add.f32", "atom.shared.add.u32", "ld.const.f32"});
  feed.access(whole_warp, AccessKind::atomic, total, 4, [](int lane) { return lane < 5 ? 4 : 0; });
  feed.access({.site = 1, .lanes = 0xf}, AccessKind::atomic, bins, 4, strided(0));
  feed.access({.site = 2, .lanes = all_lanes}, load, filter, 4, strided(0));
  const KernelCounts kernel = feed.finish();

  CHECK(kernel.total.global_atomics == 32);
  CHECK(kernel.busiest_address_float_atomics == 27);
  CHECK(kernel.total.shared_atomics == 4);
  CHECK(kernel.total.constant_load_bytes == 128);
  CHECK(kernel.total.global_load_sectors + kernel.total.global_store_sectors == 0);
  CHECK(kernel.total.shared_load_wavefronts + kernel.total.shared_store_wavefronts == 0);
}

TEST_CASE("a warp's integer atomics on one address queue as one") {
  const Region total = global("total");
  Feed feed({"atom.global.add.u32"});
  feed.access(whole_warp, AccessKind::atomic, total, 4, strided(0));
  feed.access({.lanes = 0x7}, AccessKind::atomic, total, 4, [](int lane) { return lane / 2 * 4; });
  CHECK(feed.finish().busiest_address_integer_atomics == 1 + 2);
}

TEST_CASE("loads are kept by warp, and atomics by address") {
  const Region counts = global("counts");
  Feed feed({"atom.global.add.u32", "ld.global.u32"});
  feed.access({.lanes = 0x7}, AccessKind::atomic, counts, 4, [](int lane) { return lane / 2 * 4; });
  feed.access({.site = 1, .lanes = 0x1f}, load, counts, 4, strided(4));
  feed.access({.site = 1, .lanes = 0x1}, load, counts, 4, strided(4));
  const Spread spread = feed.finish().spread;
  CHECK(spread.atomics == std::vector<std::uint64_t>{2, 1});
  CHECK(spread.warps.at(0).requests == 2);
  CHECK(spread.warps.at(0).lanes == 5 + 1);
}

TEST_CASE("a block is idle until it touches global memory") {
  const Region out = global("out"), tile = shared("tile");
  Feed feed({"st.f32"});
  feed.access({.block = 0, .lanes = 1}, store, out, 4, strided(4));
  feed.access({.block = 1, .lanes = 1}, store, tile, 4, strided(4));
  CHECK(feed.finish().idle_blocks == 1);
}

TEST_CASE("shared loads overlap a copy until its group is waited for") {
  const Region tile = shared("tile");
  Feed feed(
      {"cp.async.ca.shared.global", "cp.async.commit_group", "cp.async.wait_group", "ld.f32"});
  const auto commit_wait_and_read = [&](std::uint32_t size) {
    for (const Site site : {1, 2}) feed.run({.site = site, .lanes = all_lanes});
    feed.access({.site = 3, .warp = 1, .lanes = 1}, load, tile, size, strided(size));
    feed.access({.site = 3, .block = 1, .lanes = 1}, load, tile, size, strided(size));
  };
  feed.run(whole_warp);
  feed.touch(whole_warp, store, tile, 4, strided(4), true);
  commit_wait_and_read(4);
  commit_wait_and_read(8);
  CHECK(feed.finish().total.overlapped_shared_load_bytes == 4);
}

TEST_CASE("a sector that is never written whole is first read from DRAM") {
  const Region out = global("out");
  const auto fetched = [&](int fields) {
    Feed feed({"st.global.f32"});
    for (int field = 0; field < fields; ++field)
      feed.access(whole_warp, store, out, 4, strided(32, 4 * field));
    return feed.finish().total.dram_load_sectors;
  };
  CHECK(fetched(1) == 32);
  CHECK(fetched(8) == 0);
}

}  // namespace
}  // namespace kata::sim
