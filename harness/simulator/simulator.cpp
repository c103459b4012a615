#include "simulator/simulator.hpp"

#include <deque>

#include "report/channel.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/observers/bad_access.hpp"
#include "simulator/observers/divergence.hpp"
#include "simulator/observers/footprint.hpp"
#include "simulator/observers/halt.hpp"
#include "simulator/observers/kernel_event.hpp"
#include "simulator/observers/race/race_detector.hpp"
#include "simulator/observers/traffic.hpp"
#include "simulator/observers/uninitialized.hpp"
#include "simulator/ptx/lexer.hpp"

namespace kata::sim {

class Module {
 public:
  std::unique_ptr<Program> program;
  std::map<const ptx::Module*, std::unique_ptr<Program>> optimised;
  std::map<std::string, Region*> placed;
  int device = 0;
};

namespace {

/// A thread's id in the race detector has this much room for its block.
constexpr std::uint64_t most_blocks = std::uint64_t{1} << (32 - thread_bits);
/// No warp that finds its own index and acts on it does so in fewer instructions.
constexpr std::uint64_t least_instructions_per_warp = 8;
/// A wrong offset or row length shows within the first few blocks.
constexpr std::uint64_t rehearsal_budget = 500'000;

[[noreturn]] void refuse_ptx(const ptx::SyntaxError& error) {
  report::stop({.kind = "unsupported",
                .variant = "device-code",
                .locations = {{.role = "launch", .host = report::capture_host_stack()}},
                .facts = {{"detail", std::string("this PTX (") + error.what() + ')'}}});
}

std::shared_ptr<const ptx::Module> parse(std::string text) try {
  return std::make_shared<const ptx::Module>(ptx::parse(std::move(text)));
} catch (const ptx::SyntaxError& error) {
  refuse_ptx(error);
}

void refuse_oversized_grid(const Launch& launch, std::uint64_t budget) {
  const std::uint64_t blocks = volume(launch.grid);
  const std::uint64_t warps = (volume(launch.block) + warp_size - 1) / warp_size;
  const std::uint64_t limit = std::min(most_blocks, budget / least_instructions_per_warp / warps);
  if (blocks <= limit) return;
  report::stop({.kind = "unsupported",
                .variant = "grid",
                .locations = {{.role = "launch", .host = launch.operation->where}},
                .facts = {{"kernel", launch.kernel->name},
                          {"blocks", static_cast<std::int64_t>(blocks)},
                          {"threads", static_cast<std::int64_t>(volume(launch.block))},
                          {"limit", static_cast<std::int64_t>(limit)}}});
}

}  // namespace

struct Simulator::Parts {
  Machine machine;
  std::deque<Module> modules;
  /// Parsed when a launch first needs them.
  std::vector<std::string> optimised_texts;
  std::vector<std::shared_ptr<const ptx::Module>> optimised;

  FindingLog log{machine.calls};
  BadAccessDetector bad_accesses{log};
  DivergenceDetector divergence{log};
  UninitializedDetector uninitialized{log};
  RaceDetector races{log};

  /// The module's own build stands in if no optimised one has the kernel.
  const Kernel& optimised_kernel(Module& module, const std::string& symbol) try {
    for (std::string& text : optimised_texts) optimised.push_back(parse(std::move(text)));
    optimised_texts.clear();
    for (const auto& syntax : optimised) {
      if (!syntax->functions.contains(symbol)) continue;
      std::unique_ptr<Program>& program = module.optimised[syntax.get()];
      if (!program)
        program = std::make_unique<Program>(syntax, machine.memory, machine.functions,
                                            module.device, module.placed, module.program.get());
      if (const Kernel* kernel = program->find_kernel(symbol)) return *kernel;
    }
    return *module.program->find_kernel(symbol);
  } catch (const ptx::SyntaxError& error) {
    refuse_ptx(error);
  }

  /// Runs the grid once, and returns what halted it, if anything did.
  std::optional<Halt> run(const Kernel& kernel, const Launch& launch, const RunOptions& options,
                          const std::vector<Observer*>& observers) {
    std::optional<Halt> halted;
    for (Observer* observer : observers) observer->begin_launch(launch, machine.calls);
    try {
      machine.run(kernel, launch, options, observers);
    } catch (const Halt& halt) {
      halted = halt;
    }
    for (Observer* observer : observers) observer->end_launch();
    return halted;
  }

  /// The unoptimised build may split a vector access into scalars that any address suits, so this
  /// rehearses the start of the optimised one.
  void check_vector_alignment(Module& module, const Launch& launch, const LaunchOptions& options,
                              FindingLog& findings) {
    if (launch.kernel->from_toolkit || report::error_count() > 0) return;
    const Kernel& kernel = optimised_kernel(module, launch.kernel->symbol);
    if (!kernel.has_vector_access || &kernel.info == launch.kernel) return;
    Undo undo;
    findings.begin(launch);
    MisalignmentDetector misalignments(findings);
    const std::uint64_t budget = std::min(options.instruction_budget, rehearsal_budget);
    run(kernel, launch, {options.schedule, budget, true}, {&undo, &misalignments});
  }
};

Simulator::Simulator() : parts_(std::make_unique<Parts>()) {}
Simulator::~Simulator() = default;

AddressSpace& Simulator::memory() { return parts_->machine.memory; }

void Simulator::add_optimised_ptx(std::string ptx) {
  parts_->optimised_texts.push_back(std::move(ptx));
}

Module& Simulator::load(std::string ptx, int device,
                        const std::map<std::string, Region*>& placed) try {
  return parts_->modules.emplace_back(Module{
      .program = std::make_unique<Program>(parse(std::move(ptx)), memory(),
                                           parts_->machine.functions, device, placed, nullptr),
      .placed = placed,
      .device = device});
} catch (const ptx::SyntaxError& error) {
  refuse_ptx(error);
}

const KernelInfo* Simulator::find_kernel(Module& module, const std::string& symbol) try {
  const Kernel* kernel = module.program->find_kernel(symbol);
  return kernel ? &kernel->info : nullptr;
} catch (const ptx::SyntaxError& error) {
  refuse_ptx(error);
}

Region* Simulator::find_variable(Module& module, const std::string& symbol) {
  return module.program->find_variable(symbol);
}

LaunchResult Simulator::launch(Module& module, const Launch& launch, const LaunchOptions& options) {
  Parts& parts = *parts_;
  refuse_oversized_grid(launch, options.instruction_budget);
  parts.log.begin(launch);
  LaunchResult result;
  result.counts = {.name = launch.kernel->name, .grid = launch.grid, .block = launch.block};
  Footprint& footprint = result.footprint;
  std::optional<Halt> halt;

  if (options.pass != Pass::check) {
    const bool is_rehearsal = options.pass == Pass::both;
    const Kernel& kernel = parts.optimised_kernel(module, launch.kernel->symbol);
    Launch counted = launch;
    counted.kernel = &kernel.info;
    TrafficCounter counter;
    Undo undo;
    MisalignmentDetector misalignments(parts.log);
    halt =
        parts.run(kernel, counted, {options.schedule, options.instruction_budget, is_rehearsal},
                  is_rehearsal ? std::vector<Observer*>{&counter, &undo, &misalignments}
                               : std::vector<Observer*>{&counter, &parts.bad_accesses, &footprint});
    result.counts = counter.take_counts();
    if (!halt) emit_kernel_event(result.counts);
  }
  FindingLog split_vectors(parts.machine.calls);
  if (options.pass == Pass::check)
    parts.check_vector_alignment(module, launch, options, split_vectors);
  if (options.pass != Pass::count)
    halt = parts.run(
        *module.program->find_kernel(launch.kernel->symbol), launch,
        {options.schedule, options.instruction_budget},
        {&parts.races, &parts.bad_accesses, &parts.uninitialized, &parts.divergence, &footprint});

  parts.log.flush();
  // What the unoptimised build finds, it places more exactly.
  if (report::error_count() == 0) split_vectors.flush();
  if (!halt) return result;

  const report::Finding finding = describe_halt(*halt, parts.log, options.instruction_budget);
  if (halt->reason == Halt::Reason::endless_loop && !footprint.polled.empty()) {
    result.stall = finding;
    return result;
  }
  if (halt->reason != Halt::Reason::assertion && halt->reason != Halt::Reason::trap)
    report::stop(finding);
  report::emit(finding);
  result.status = halt->reason == Halt::Reason::trap ? LaunchResult::Status::trapped
                                                     : LaunchResult::Status::assertion_failed;
  return result;
}

void Simulator::note_transfer(const OperationPtr& operation, const Region& region,
                              const Extent& extent, bool writes) {
  parts_->races.on_transfer(operation, region, extent, writes);
  parts_->log.flush();
}

void Simulator::release(Region& region) {
  parts_->races.forget(region);
  memory().release(region);
}

}  // namespace kata::sim
