#include "simulator/observers/progress_event.hpp"

#include <chrono>
#include <nlohmann/json.hpp>
#include <thread>

#include "events/channel.hpp"

namespace kata::sim {

void emit_progress_event(const Progress& progress, const FindingLog& log) {
  nlohmann::json fields{{"kernel", log.launch().kernel->name},
                        {"blocks", progress.blocks},
                        {"finished", progress.finished},
                        {"is_over", progress.is_over}};
  if (progress.seconds_needed) fields["seconds_left"] = *progress.seconds_needed / progress.cores;
  if (progress.place) {
    const events::SourceLine line = own_line(log.locate("", progress.place->site).device);
    fields["file"] = line.file;
    fields["line"] = line.line;
  }
  events::emit("progress", std::move(fields));
  // Time to take the bar off the screen, before the program prints over it.
  if (progress.is_over) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace kata::sim
