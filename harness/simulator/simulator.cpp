#include "simulator/simulator.hpp"

#include <algorithm>
#include <deque>

#include "events/channel.hpp"
#include "simulator/machine/lazy_array.hpp"
#include "simulator/machine/machine.hpp"
#include "simulator/observers/byte_fills.hpp"
#include "simulator/observers/halt.hpp"
#include "simulator/observers/idle_lines.hpp"
#include "simulator/observers/kernel_event.hpp"
#include "simulator/observers/progress_event.hpp"
#include "simulator/observers/race/early_starts.hpp"
#include "simulator/observers/race/nested_races.hpp"
#include "simulator/observers/race/stream_races.hpp"
#include "simulator/observers/roster.hpp"
#include "simulator/ptx/lexer.hpp"
#include "simulator/reload.hpp"
#include "simulator/repeats.hpp"
#include "simulator/trace/tracer.hpp"
#include "simulator/trial.hpp"

namespace kata::sim {

class Module {
 public:
  std::shared_ptr<const ptx::Module> syntax;
  std::unique_ptr<Program> program;
  std::unique_ptr<Program> as_written;  ///< Its twin, for a trace.
  std::map<const ptx::Module*, std::unique_ptr<Program>> optimised;
  std::map<std::string, Region*> placed;
  int device = 0;
  /// The optimised builds, with its own first: static kernels of two files can have one symbol.
  std::vector<std::shared_ptr<const ptx::Module>> builds;
  /// Each variable's, or nothing if it has no initializer.
  std::map<Region*, std::vector<std::byte>> first_values;
};

namespace {

/// A wrong offset or row length shows within the first few blocks. The deepest call may not.
constexpr std::uint64_t rehearsal_budget = 500'000, recursive_rehearsal_budget = 20'000'000;
/// Code as it was written takes up to so many times the instructions that the passes leave.
constexpr std::uint64_t unsimplified_factor = 16;

[[noreturn]] void refuse_ptx(const ptx::SyntaxError& error) {
  events::stop({.kind = "unsupported",
                .variant = "device-code",
                .locations = {{.role = "launch", .host = events::capture_host_stack()}},
                .facts = {{"detail", std::string("this PTX (") + error.what() + ')'}}});
}

std::shared_ptr<const ptx::Module> parse(std::string text) try {
  return std::make_shared<const ptx::Module>(ptx::parse(std::move(text)));
} catch (const ptx::SyntaxError& error) {
  refuse_ptx(error);
}

bool has_same_sources(const ptx::Module& optimised, const ptx::Module& debug) {
  return std::ranges::all_of(optimised.files, [&](const auto& file) {
    const auto is_same = [&](const auto& other) { return other.second == file.second; };
    return is_toolkit_file(file.second) || std::ranges::any_of(debug.files, is_same);
  });
}

LaunchResult::Status status_after(Fault::Kind fault) {
  const bool is_misaligned =
      fault == Fault::Kind::misaligned || fault == Fault::Kind::matrix_stride;
  return is_misaligned ? LaunchResult::Status::misaligned : LaunchResult::Status::bad_address;
}

void refuse_oversized_grid(const Launch& launch) {
  const std::uint64_t blocks = volume(launch.grid), limit = std::uint64_t{1} << block_bits;
  if (blocks <= limit) return;
  events::stop({.kind = "unsupported",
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

  FindingLog log{machine.calls}, rehearsal_log{machine.calls};
  Roster roster{log, rehearsal_log};
  StreamRaces stream_races{log};
  NestedRaces nested_races{log};
  EarlyStarts early_starts{log};
  ByteFills byte_fills{log, machine.calls};
  Repeats repeats;
  L2Contents l2;

  /// A lesson's benchmark starts with a cold cache. A program finds what its earlier work has left.
  void announce(KernelCounts& counts, Pass pass) {
    if (pass == Pass::both) counts.l2_start = l2.run(counts);
    emit_kernel_event(counts);
  }

  /// The module's own build stands in if no optimised one has the kernel.
  const Kernel& optimised_kernel(Module& module, const std::string& symbol) try {
    for (std::string& text : optimised_texts) optimised.push_back(parse(std::move(text)));
    optimised_texts.clear();
    if (module.builds.size() != optimised.size()) {
      module.builds = optimised;
      std::stable_partition(module.builds.begin(), module.builds.end(), [&](const auto& syntax) {
        return has_same_sources(*syntax, module.program->syntax());
      });
    }
    for (const auto& syntax : module.builds) {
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

  /// Runs the optimised build, and returns what halted it, if anything did.
  std::optional<Halt> run_optimised(Module& module, Launch launch, const RunOptions& options,
                                    const Observers& observers) {
    const Kernel& kernel = optimised_kernel(module, launch.kernel->symbol);
    launch.kernel = &kernel.info;
    return machine.run(kernel, launch, options, observers);
  }

  /// The unoptimised build may split a vector access into scalars that any address suits, and its
  /// frames are not a GPU's. So this rehearses the start of the optimised one.
  std::optional<Halt> rehearse(Module& module, const Launch& launch, const RunOptions& options) {
    if (launch.kernel->from_toolkit || events::error_count() > 0 || running_trial() != nullptr)
      return std::nullopt;
    const KernelInfo& kernel = optimised_kernel(module, launch.kernel->symbol).info;
    const Conduct& conduct = kernel.conduct;
    if ((!conduct.has_vector_access && !conduct.recurses) || &kernel == launch.kernel)
      return std::nullopt;
    const std::uint64_t budget = conduct.recurses ? recursive_rehearsal_budget : rehearsal_budget;
    return run_optimised(module, launch,
                         {.schedule = options.schedule,
                          .instruction_budget = std::min(options.instruction_budget, budget),
                          .is_rehearsal = true},
                         roster.rehearsing(nullptr));
  }

  std::optional<Halt> run_traced(Module& module, const Launch& launch, RunOptions options,
                                 Observers observers) {
    if (!module.as_written) {
      module.as_written =
          std::make_unique<Program>(module.syntax, machine.memory, machine.functions, module.device,
                                    module.placed, module.program.get());
      module.as_written->keep_as_written();
    }
    const Kernel& kernel = *module.as_written->find_kernel(launch.kernel->symbol);
    options.instruction_budget =
        std::min(options.instruction_budget, UINT64_MAX / unsimplified_factor) *
        unsimplified_factor;
    observers.in_step.push_back(&trace::watch(kernel, launch, machine.memory));
    std::optional<Halt> halt = machine.run(kernel, launch, options, observers);
    halt ? void(trace::end()) : trace::end_launch();
    return halt;
  }

  /// Runs the builds that the pass asks for.
  std::optional<Halt> run(Module& module, const Launch& launch, const LaunchOptions& options,
                          LaunchResult& result) {
    RunOptions run_options = options.run;
    if (run_options.seconds)
      run_options.on_progress = [&](const Progress& progress) {
        emit_progress_event(progress, log);
      };
    std::optional<Halt> optimised;
    if (options.pass == Pass::check) {
      optimised = rehearse(module, launch, run_options);
    } else {
      TrafficCounter counter(options.spills, options.pass == Pass::count);
      run_options.is_rehearsal = options.pass == Pass::both;
      optimised =
          run_optimised(module, launch, run_options,
                        run_options.is_rehearsal ? roster.rehearsing(&counter)
                                                 : roster.counting(counter, *result.footprint));
      const bool is_sample = optimised && optimised->is_too_long() && run_options.is_rehearsal &&
                             counter.scale_to_whole_grid();
      result.counts = counter.take_counts();
      add_idle_lines(result.counts, *optimised_kernel(module, launch.kernel->symbol).entry);
      if (!optimised || is_sample) announce(result.counts, options.pass);
      if (options.pass == Pass::count) return optimised;
    }
    run_options.is_rehearsal = false;
    const Observers observers = roster.checking(*launch.kernel, *result.footprint);
    if (trace::is_following()) return run_traced(module, launch, run_options, observers);
    std::optional<Halt> halt = machine.run(*module.program->find_kernel(launch.kernel->symbol),
                                           launch, run_options, observers);
    // Without its counts a profile is not whole, and only the optimised build knows its stack.
    const bool matters = optimised && (optimised->reason == Halt::Reason::stack_limit ||
                                       (options.pass == Pass::both && optimised->is_too_long()));
    return halt || !matters ? halt : optimised;
  }
};

Simulator::Simulator() : parts_(std::make_unique<Parts>()) {}
Simulator::~Simulator() = default;

L2Contents& Simulator::l2() { return parts_->l2; }

AddressSpace& Simulator::memory() { return parts_->machine.memory; }

void Simulator::add_optimised_ptx(std::string ptx) {
  parts_->optimised_texts.push_back(std::move(ptx));
}

Module& Simulator::load(std::string ptx, int device,
                        const std::map<std::string, Region*>& placed) try {
  const std::shared_ptr<const ptx::Module> syntax = parse(std::move(ptx));
  Module& module = parts_->modules.emplace_back(
      Module{.syntax = syntax,
             .program = std::make_unique<Program>(syntax, memory(), parts_->machine.functions,
                                                  device, placed, nullptr),
             .placed = placed,
             .device = device});
  for (const ptx::Variable& variable : syntax->variables) {
    if (Region* region = module.program->find_variable(variable.name)) {
      const std::size_t bytes = variable.initializers.empty() ? 0 : region->size;
      module.first_values[region].assign(region->data, region->data + bytes);
    }
  }
  return module;
} catch (const ptx::SyntaxError& error) {
  refuse_ptx(error);
}

void restore_variables(Module& module) {
  for (const auto& [region, first] : module.first_values) {
    if (region->freed) continue;
    if (first.empty()) restore_zeros(region->data, region->size);
    std::ranges::copy(first, region->data);
    region->states->fill(0, region->size, byte_defined);
    ++region->version;
  }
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
  refuse_oversized_grid(launch);
  parts.log.begin(launch);
  parts.rehearsal_log.begin(launch);
  LaunchResult result;
  std::optional<Halt> halt;
  const bool is_traced = trace::is_following();
  if (const LaunchResult* earlier = is_traced ? nullptr : parts.repeats.skip(launch, options)) {
    result = *earlier;
    if (options.pass != Pass::check) parts.announce(result.counts, options.pass);
  } else {
    result.counts = {.name = launch.kernel->name, .grid = launch.grid, .block = launch.block};
    halt = parts.run(module, launch, options, result);
    result.footprint->find_signals(parts.machine.calls);
    result.printed = parts.roster.take_printed();
    if (const auto fault = parts.roster.take_fatal_fault()) result.status = status_after(*fault);
    if (!halt && !is_traced) parts.repeats.remember(result);
  }
  std::optional<ParentHistory> history;
  if (options.pass != Pass::count) {
    parts.stream_races.add_launch(launch.operation, *result.footprint);
    parts.early_starts.add_launch(launch, result.footprint);
    parts.byte_fills.add_launch(*result.footprint);
    if (launch.kernel->conduct.calls_runtime) history = parts.roster.take_parent_history();
  }
  parts.nested_races.add_launch(launch.operation, *result.footprint, std::move(history));
  parts.log.flush();
  // What the unoptimised build finds, it places more exactly.
  events::error_count() == 0 ? parts.rehearsal_log.flush() : parts.rehearsal_log.discard();
  const bool has_hung = halt && (halt->reason == Halt::Reason::deadlock ||
                                 halt->reason == Halt::Reason::endless_loop);
  const auto at_barrier = parts.roster.stalled_barriers().take_explanation(has_hung);
  if (!halt) return result;

  const events::Finding finding =
      at_barrier ? *at_barrier : describe_halt(*halt, parts.log, options.run);
  if (halt->reason == Halt::Reason::endless_loop && !result.footprint->polled().empty()) {
    result.stall = finding;
    return result;
  }
  const bool is_assertion = halt->reason == Halt::Reason::assertion;
  const bool is_refused = halt->reason == Halt::Reason::refused;
  if (!is_assertion && !is_refused && halt->reason != Halt::Reason::trap) events::stop(finding);
  if (!is_refused || events::error_count() == 0) events::emit(finding);
  result.status =
      is_assertion ? LaunchResult::Status::assertion_failed : LaunchResult::Status::trapped;
  return result;
}

void Simulator::note_transfer(const OperationPtr& operation, Region& region, const Extent& extent,
                              bool writes) {
  region.version += writes;
  trace::note_transfer(operation, region, extent, writes);
  parts_->stream_races.add_transfer(operation, region, extent, writes);
  parts_->nested_races.add_transfer(operation, region, extent, writes);
  parts_->log.flush();
}

void Simulator::note_small_fill(const OperationPtr& operation, const Region& region,
                                std::uint8_t value) {
  parts_->byte_fills.add_fill(operation, region, value);
}

const Region* Simulator::source_of(ByteState state) const {
  const Origin& origin = parts_->machine.origins[state];
  const bool is_copy = origin.kind == Origin::Kind::memory && !origin.computed;
  return is_copy && origin.region.space == Space::global ? &origin.region : nullptr;
}

void Simulator::note_wait(const std::vector<std::uint64_t>& finished) {
  parts_->stream_races.settle(finished);
  parts_->early_starts.settle(finished);
}

void Simulator::release(Region& region) {
  parts_->stream_races.forget(region);
  parts_->byte_fills.forget(region);
  memory().release(region);
}

}  // namespace kata::sim
