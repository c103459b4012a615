/// @file
/// Turns the fields of a record of schema.hpp into JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "events/schema.hpp"

namespace kata::schema {

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <template <class...> class Template, class... Parts>
constexpr bool is_a<Template<Parts...>, Template> = true;

/// A record is converted by its `to_json`, in schema.cpp.
template <class T>
nlohmann::json encode(const T& value) {
  using nlohmann::json;
  if constexpr (is_a<T, std::optional>) {
    return value ? encode(*value) : json();
  } else if constexpr (is_a<T, std::variant>) {
    return std::visit([](const auto& held) { return encode(held); }, value);
  } else if constexpr (is_a<T, std::vector>) {
    json list = json::array();
    for (const auto& item : value) list.push_back(encode(item));
    return list;
  } else if constexpr (is_a<T, std::map>) {
    json fields = json::object();
    for (const auto& [name, item] : value) fields[name] = encode(item);
    return fields;
  } else {
    return value;
  }
}

}  // namespace kata::schema
