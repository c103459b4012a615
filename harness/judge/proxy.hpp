/// @file
/// What a check calls in place of the answer's functions. `cuda_katas/judging/proxies.py` gives a
/// Proxy the name of each.
#pragma once

#include <cstdint>
#include <typeinfo>
#include <vector>

#include "judge/answer.hpp"
#include "runner/wire/protocol.hpp"
#include "runner/wire/values.hpp"

namespace kata::judge {

/// Pointers to the device and into the window mean the same to both. What any other points at is
/// copied into the window for the length of the call.
class AnswerCall {
 public:
  explicit AnswerCall(int function) { arguments_.put(function); }
  AnswerCall(const AnswerCall&) = delete;
  AnswerCall& operator=(const AnswerCall&) = delete;
  ~AnswerCall();

  template <class T>
  void add(const T& argument) {
    const std::size_t place = arguments_.bytes.size();
    wire::put_value(arguments_, argument);
    if constexpr (std::is_pointer_v<T>) {
      using Pointee = std::remove_pointer_t<T>;
      if constexpr (std::is_same_v<Pointee, const char>)
        add_text(place);
      else if constexpr (std::is_void_v<Pointee>)
        add_pointer(place, 0, !std::is_const_v<Pointee>);
      else if constexpr (requires { sizeof(Pointee); })
        add_pointer(place, sizeof(Pointee), !std::is_const_v<Pointee>);
      else
        add_handle(place, typeid(T).name());
    } else if constexpr (wire::Plain<T> && std::is_class_v<T> && alignof(T) >= sizeof(void*)) {
      for (std::size_t word = 0; word < sizeof(T); word += sizeof(void*)) add_member(place + word);
    }
  }

  /// Returns the results. What the answer throws is thrown again here.
  wire::Message make();

  /// The text lives as long as the process.
  static const char* keep(std::string text);

 private:
  struct Loan {
    wire::Range range;
    bool writable = false;
    std::vector<std::size_t> places;  ///< Of the pointers into it, among the arguments.
    std::byte* pages = nullptr;
  };

  [[nodiscard]] std::uint64_t word_at(std::size_t place) const;
  void add_pointer(std::size_t place, std::size_t least, bool writable);
  void add_text(std::size_t place);
  void add_handle(std::size_t place, const char* type) const;
  void add_member(std::size_t place);
  void lend(Loan loan);

  Turn turn_;
  wire::Message arguments_;
  std::vector<Loan> loans_;
};

template <int number, class Function>
struct Proxy;

template <int number, class Result, class... Parameters>
struct Proxy<number, Result (*)(Parameters...)> {
  static Result call(Parameters... arguments) {
    AnswerCall call(number);
    (call.add(arguments), ...);
    wire::Message results = call.make();
    (take_back<Parameters>(results, arguments), ...);
    if constexpr (std::is_same_v<Result, const char*>) {
      return AnswerCall::keep(results.take_text());
    } else if constexpr (!std::is_void_v<Result>) {
      wire::Room<Result> result;
      wire::take_value(results, result.value);
      return std::move(result.value);
    }
  }

  template <class Parameter>
  static void take_back(wire::Message& results, Parameter& argument) {
    if constexpr (wire::Returning<Parameter>) wire::take_value(results, argument);
  }
};

template <int number, class Result, class... Parameters>
struct Proxy<number, Result (*)(Parameters...) noexcept>
    : Proxy<number, Result (*)(Parameters...)> {};

}  // namespace kata::judge
