#include "simulator/observers/nan_stores.hpp"

#include <utility>

#include "events/schema.hpp"

namespace kata::sim {

void NanStores::begin_launch(const Launch& launch, const CodeMap& code) {
  code_ = &code;
  kernel_ = launch.kernel->name;
}

void NanStores::on_nan_store(const Step& step) {
  if (std::exchange(has_noted_, true)) return;
  const events::SourceLine place = own_line(code_->frames(step.site));
  emit(schema::NanStore{kernel_, place.file, place.line});
}

}  // namespace kata::sim
