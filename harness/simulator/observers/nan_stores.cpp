#include "simulator/observers/nan_stores.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "events/channel.hpp"

namespace kata::sim {

void NanStores::begin_launch(const Launch& launch, const CodeMap& code) {
  code_ = &code;
  kernel_ = launch.kernel->name;
}

void NanStores::on_nan_store(const Step& step) {
  if (std::exchange(has_noted_, true)) return;
  const events::SourceLine place = own_line(code_->frames(step.site));
  events::emit("nan_store", {{"kernel", kernel_}, {"file", place.file}, {"line", place.line}});
}

}  // namespace kata::sim
