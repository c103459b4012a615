// Runs a grid within its limits. One that would outlast the time limit runs a spread of its blocks.

#include <algorithm>
#include <chrono>
#include <ctime>
#include <set>
#include <thread>

#include "simulator/machine/grid/block_order.hpp"
#include "simulator/machine/grid/rounds.hpp"
#include "simulator/machine/grid/trial_grid.hpp"

namespace kata::sim {
namespace {

// In seconds of processor time.
constexpr double before_forecast = 1, before_suspicion = 3, longest_sample = 8;
constexpr double between_reports = 0.2;
constexpr std::size_t sampled_blocks = 64, counted_blocks = 1024;

/// Linux enforces the time limit by a count of timer ticks. On a busy machine, that can run well
/// ahead of the exact time.
double processor_seconds() {
  constexpr clockid_t ticks_of_this_process = -8;
  timespec ticked{};
  clock_gettime(ticks_of_this_process, &ticked);
  return std::max(double(ticked.tv_sec) + 1e-9 * double(ticked.tv_nsec),
                  double(std::clock()) / CLOCKS_PER_SEC);
}

/// The end of the time limit is kept for saying what happened.
double usable_part(double limit) { return limit - std::max(limit / 20, std::min(limit / 4, 1.0)); }

class Grid {
 public:
  explicit Grid(Run& run)
      : run_(run),
        options_(run.options),
        blocks_(volume(run.launch.grid)),
        order_(start_order(run)),
        rounds_(run, [this] { return next_block(); }) {}

  std::optional<Halt> run() {
    std::optional<Halt> halted;
    try {
      while (rounds_.run_round()) check_limits();
    } catch (const Halt& halt) {
      halted = halt;
    } catch (const std::bad_alloc&) {
      return Halt(Halt::Reason::out_of_memory, {});
    }
    if (halted && halted->progress.blocks == 0) halted->progress = progress();
    if (has_reported_) options_.on_progress({.blocks = blocks_, .is_over = true});
    rounds_.end();
    if (sample_) sample_->end();
    run_.machine.clock += rounds_.executed();
    return halted;
  }

 private:
  std::optional<std::uint64_t> next_block() {
    while (!order_.is_over()) {
      const std::uint64_t block = order_.next();
      if (!sampled_.contains(block)) return block;
    }
    return std::nullopt;
  }

  [[nodiscard]] Progress progress() const {
    Progress now{blocks_, rounds_.finished() + (sample_ ? sample_->finished() : 0),
                 processor_seconds()};
    now.seconds_before = started_;
    const double spent = now.seconds_used - started_;
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - wall_started_;
    now.cores = std::max(1.0, spent / waited.count());
    // Counting the running blocks as done keeps the forecast from being too gloomy.
    const std::uint64_t begun = now.finished + rounds_.running();
    if (begun < blocks_ && begun > 0)
      now.seconds_needed = spent / double(begun) * double(blocks_ - begun);
    if (now.finished == finished_ && now.seconds_used - last_finish_ > before_suspicion)
      if (const std::vector<Step> threads = rounds_.threads(); !threads.empty())
        now.place = threads[0];
    return now;
  }

  void check_limits() {
    if (rounds_.executed() > options_.instruction_budget && rounds_.finished() < blocks_)
      throw Halt(Halt::Reason::budget, rounds_.threads());
    const auto wall = std::chrono::steady_clock::now();
    // A loop of short launches must notice the limit too.
    static auto last_check = wall;
    static double pause = 0;
    if (wall - last_check < std::chrono::duration<double>(pause)) return;
    last_check = wall;
    if (!host_has_room_for(0)) throw Halt(Halt::Reason::out_of_memory, {});
    const Progress now = progress();
    if (now.finished != std::exchange(finished_, now.finished)) last_finish_ = now.seconds_used;
    has_reported_ = options_.on_progress && now.seconds_used - started_ > before_forecast;
    if (has_reported_) options_.on_progress(now);
    pause = between_reports;
    if (!options_.seconds) return;
    const double left = usable_part(*options_.seconds) - now.seconds_used;
    pause = std::min(pause, left / std::thread::hardware_concurrency());
    if (left <= 0) throw Halt(Halt::Reason::out_of_time, rounds_.threads());
    const bool must_decide =
        now.seconds_used - started_ > before_forecast || left < before_forecast;
    if (!sample_ && must_decide && now.seconds_needed > left) take_sample(now, left);
  }

  /// The first blocks may be the longest, so the launch goes on if the sample says that it fits.
  /// A rehearsal is there to count, so its blocks are typical ones and run to their ends.
  void take_sample(Progress before, double left) {
    rounds_.catch_up();
    const std::vector<std::uint64_t> spread =
        options_.is_rehearsal
            ? even_spread_of_blocks(run_.launch.grid, counted_blocks)
            : spread_of_blocks(run_.launch.grid, sampled_blocks, options_.schedule);
    const double deadline = before.seconds_used + std::min(longest_sample, left / 2);
    std::size_t next = 0;
    sample_.emplace(
        run_,
        [&]() -> std::optional<std::uint64_t> {
          while (next < spread.size() && order_.has_started(spread[next])) ++next;
          if (next == spread.size() ||
              (!sampled_.empty() && processor_seconds() > (before.seconds_used + deadline) / 2))
            return std::nullopt;
          return *sampled_.insert(spread[next++]).first;
        },
        options_.is_rehearsal ? Rounds::Talk::allowed : Rounds::Talk::ends_block);
    bool is_whole = true;
    try {
      while (is_whole && sample_->run_round()) is_whole = processor_seconds() < deadline;
    } catch (const Halt& halt) {
      // Such a loop may be waiting for a block that was skipped.
      if (halt.reason != Halt::Reason::endless_loop || run_.kernel.entry->steering_registers) throw;
      is_whole = false;
    }
    sample_->catch_up();

    Halt halt(Halt::Reason::sampled, {});
    Progress& after = halt.progress = progress();
    if (after.finished == 0) throw Halt(Halt::Reason::stalled, rounds_.threads());
    const double spent = after.seconds_used - before.seconds_used;
    after.seconds_needed = before.seconds_needed;
    if (is_whole && !sampled_.empty() && !sample_->has_cut_a_block()) {
      // By its work, since scattered blocks spend most of their time on memory that is new to them.
      const double pace = (before.seconds_used - started_) / double(rounds_.executed());
      const double each =
          std::min(spent, pace * double(sample_->executed())) / double(sampled_.size());
      after.seconds_needed = each * double(blocks_ - after.finished);
      if (after.seconds_needed < left - spent) return;
    }
    throw halt;
  }

  Run& run_;
  const RunOptions& options_;
  const std::uint64_t blocks_;
  StartOrder order_;
  Rounds rounds_;
  std::optional<Rounds> sample_;
  std::set<std::uint64_t> sampled_;
  bool has_reported_ = false;
  const double started_ = processor_seconds();
  std::uint64_t finished_ = 0;
  double last_finish_ = started_;  ///< When `finished_` last grew.
  const std::chrono::steady_clock::time_point wall_started_ = std::chrono::steady_clock::now();
};

}  // namespace

std::optional<Halt> Machine::run(const Kernel& kernel, const Launch& launch,
                                 const RunOptions& options, const Observers& observers) {
  for (const auto* list : {&observers.in_step, &observers.in_order})
    for (Observer* observer : *list) observer->begin_launch(launch, calls);
  Run run(*this, kernel, launch, options, observers);
  Trial* const trial = running_trial();
  std::optional<Halt> halt = trial != nullptr ? try_grid(run, *trial) : Grid(run).run();
  for (const auto* list : {&observers.in_step, &observers.in_order})
    for (Observer* observer : *list) observer->end_launch();
  return halt;
}

}  // namespace kata::sim
