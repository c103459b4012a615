// Small PTX kernels on the machine itself.

#include "simulator/machine/machine.hpp"

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "simulator/machine/execution.hpp"

namespace kata::sim {
namespace {

/// Runs the instructions in one block. `%r0` holds each thread's index.
std::optional<Halt> run(const std::string& body, std::uint32_t threads,
                        Observer* observer = nullptr) {
  const std::string text =
      ".version 8.0\n.target sm_80\n.address_size 64\n"
      ".entry k() { .reg .b32 %r<4>; .reg .b64 %rd<2>; .shared .align 4 .b8 s[4];\n"
      "mov.u32 %r0, %tid.x;\n" +
      body + "\nret; }";
  Machine machine;
  Program program(std::make_shared<ptx::Module>(ptx::parse(text)), machine.memory,
                  machine.functions, 0, {}, nullptr);
  const Kernel& kernel = *program.find_kernel("k");
  Observers observers;
  if (observer != nullptr) observers.in_step = {observer};
  return machine.run(kernel, {&kernel.info, {1, 1, 1}, {threads, 1, 1}}, {}, observers);
}

class ProductWatcher : public Observer {
 public:
  [[nodiscard]] Interest interest() const override { return {.operands = true}; }
  void before_execution(const Step& /*step*/, const Execution& execution) override {
    running_ = &execution.point().instruction();
  }
  void after_execution(const Execution& execution) override {
    if (running_->opcode->base() != "mul") return;
    for (const int lane : Lanes(execution.lanes))
      seen.push_back({execution[running_->sources[0]].low[lane],
                      execution[running_->sources[1]].low[lane],
                      execution[running_->results[0]].low[lane]});
  }

  std::vector<std::array<std::uint32_t, 3>> seen;

 private:
  const Instruction* running_ = nullptr;
};

TEST_CASE("an observer can read each lane's operands and results") {
  ProductWatcher watcher;
  REQUIRE(!run("mul.lo.u32 %r1, %r0, 7; st.shared.u32 [s], %r1; st.shared.u32 [s], %r0;", 40,
               &watcher));
  REQUIRE(watcher.seen.size() == 40);
  for (std::uint32_t thread = 0; thread < 40; ++thread)
    CHECK(watcher.seen[thread] == std::array{thread, 7U, 7 * thread});
}

TEST_CASE("a modifier that no decoder knows is refused") {
  for (const std::string instruction :
       {"add@.u32 %r1, %r0, %r0;", "fma.rn@.f32 %r1, %r0, %r0, %r0;", "mov@.u32 %r1, %r0;",
        "cvt@.u64.u32 %rd1, %r0;", "ld.shared@.u32 %r1, [s];", "st.shared@.u32 [s], %r0;",
        "atom.shared@.add.u32 %r1, [s], 1;", "fence.sc@.gpu;", "membar@.gl;", "bar.sync@ 0;",
        "shfl.sync@.idx.b32 %r1, %r0, 0, 31, 1;", "activemask@.b32 %r1;", "cp.async.commit_group@;",
        "nanosleep@.u32 1;", "exit@;"}) {
    const auto with = [&](const char* modifier) {
      return std::string(instruction).replace(instruction.find('@'), 1, modifier);
    };
    INFO(instruction);
    CHECK(!run(with(""), 1));
    const std::optional<Halt> halt = run(with(".novel"), 1);
    CHECK((halt && halt->reason == Halt::Reason::unsupported));
  }
}

}  // namespace
}  // namespace kata::sim
