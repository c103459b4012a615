#include "simulator/observers/progress_event.hpp"

#include <chrono>
#include <thread>

#include "events/schema.hpp"

namespace kata::sim {

void emit_progress_event(const Progress& progress, const FindingLog& log) {
  schema::Progress event{.kernel = log.launch().kernel->name,
                         .blocks = static_cast<std::int64_t>(progress.blocks),
                         .finished = static_cast<std::int64_t>(progress.finished),
                         .is_over = progress.is_over};
  if (progress.seconds_needed) event.seconds_left = *progress.seconds_needed / progress.cores;
  if (progress.place) {
    const events::SourceLine line = own_line(log.locate("", progress.place->site).device);
    event.file = line.file;
    event.line = line.line;
  }
  emit(event);
  // Time to take the bar off the screen, before the program prints over it.
  if (progress.is_over) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace kata::sim
