/// @file
/// How the runner calls the answer. `cuda_katas/judging/proxies.py` lists a lesson's entries.
#pragma once

#include <tuple>

#include "runner/wire/values.hpp"

namespace kata::runner {

using Entry = void (*)(wire::Message& arguments, wire::Message& results);

template <class Result, class... Parameters>
void enter(Result (*function)(Parameters...), wire::Message& arguments, wire::Message& results) {
  const auto call = [&](auto&... room) {
    (wire::take_value(arguments, room.value), ...);
    wire::Message result;
    if constexpr (std::is_void_v<Result>)
      function(std::forward<Parameters>(room.value)...);
    else if constexpr (std::is_same_v<Result, const char*>)
      result.put_text(function(std::forward<Parameters>(room.value)...));
    else
      wire::put_value(result, function(std::forward<Parameters>(room.value)...));
    ((wire::Returning<Parameters> ? wire::put_value(results, room.value) : void()), ...);
    results.bytes += result.bytes;
  };
  std::tuple<wire::Room<std::remove_cvref_t<Parameters>>...> rooms;
  std::apply(call, rooms);
}

template <auto function>
void entry(wire::Message& arguments, wire::Message& results) {
  enter(function, arguments, results);
}

/// Does as the judge orders, until the judge ends the process.
[[noreturn]] void serve(const Entry* entries);

}  // namespace kata::runner
