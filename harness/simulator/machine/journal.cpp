#include "simulator/machine/journal.hpp"

#include "simulator/machine/simd.hpp"

namespace kata::sim {

void Journal::clear() {
  events_.clear();
  errands_.clear();
  words_ = 0;
}

void Journal::tell(const Event& event, Observer& observer) {
  std::visit(
      [&]<class Kind>(const Kind& each) {
        if constexpr (std::is_same_v<Kind, Access>)
          observer.on_access(each);
        else
          each(observer);
      },
      event);
}

const std::uint32_t* Journal::keep(const std::uint32_t* scatter) {
  if (words_ == chunks_.size() * chunk_words)
    chunks_.push_back(std::make_unique<std::array<Word, chunk_words>>());
  Word& kept = (*chunks_[words_ / chunk_words])[words_ % chunk_words];
  ++words_;
  simd::copy(kept, scatter);
  return kept.data();
}

}  // namespace kata::sim
