/// @file
/// Events that are kept, to be told to an observer later.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include "simulator/machine/observer.hpp"

namespace kata::sim {

class Journal {
 public:
  struct BlockEvent {
    void (Observer::*event)(std::uint64_t);
    std::uint64_t block;
    void operator()(Observer& observer) const { (observer.*event)(block); }
  };
  struct WarpBarrier {
    Step members;
    void operator()(Observer& observer) const { observer.on_warp_barrier(members); }
  };
  /// Any event that is too rare to need a compact form.
  using Notice = std::function<void(Observer&)>;
  using Event = std::variant<Access, BlockEvent, WarpBarrier, Notice>;

  void add(const Access& access) {
    Access& kept = *std::get_if<Access>(&events_.emplace_back(access));
    if (access.scatter != nullptr) kept.scatter = keep(access.scatter);
  }
  void add(const Event& event) { events_.push_back(event); }
  /// For an observer that runs beside a block, to do something when that block's turn comes.
  void add_errand(std::function<void()> errand) {
    errands_.emplace_back(size(), std::move(errand));
  }

  [[nodiscard]] std::size_t size() const { return events_.size() + errands_.size(); }
  /// The place of the latest event, by which it can be found again.
  [[nodiscard]] std::size_t latest() const { return events_.size() - 1; }
  [[nodiscard]] Access& access_at(std::size_t place) { return std::get<Access>(events_[place]); }

  /// Tells each event that is no access to all `observers`, hands each access to `on_access`, and
  /// forgets them.
  template <class OnAccess>
  void drain(std::span<Observer* const> observers, OnAccess on_access) {
    auto errand = errands_.begin();
    for (std::size_t done = 0; done < size(); ++done) {
      if (errand != errands_.end() && errand->first == done) {
        (errand++)->second();
        continue;
      }
      const Event& event = events_[done - (errand - errands_.begin())];
      if (const Access* access = std::get_if<Access>(&event))
        on_access(*access);
      else
        for (Observer* observer : observers) tell(event, *observer);
    }
    clear();
  }
  void clear();

  static void tell(const Event& event, Observer& observer);

 private:
  static constexpr std::size_t chunk_words = 32;
  const std::uint32_t* keep(const std::uint32_t* scatter);

  std::vector<Event> events_;
  std::vector<std::pair<std::size_t, std::function<void()>>> errands_;
  std::vector<std::unique_ptr<std::array<Word, chunk_words>>> chunks_;
  std::size_t words_ = 0;
};

}  // namespace kata::sim
