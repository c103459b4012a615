/// @file
/// The objects behind the API's opaque handles. They outlive their destruction, so that a late use
/// can be named.
#pragma once

#include <set>

#include "simulator/runtime/mistake.hpp"

namespace kata::sim::runtime {

/// The base of such an object, which also gives its name for findings as `noun`.
struct Handle {
  events::HostStack created_at, destroyed_at;
  bool destroyed = false;

  void destroy() {
    destroyed = true;
    destroyed_at = this_call().where();
  }
};

template <typename Object>
struct Handles : std::set<const void*> {};

template <typename Object>
Object& create() {
  Object& object = *new Object();
  object.created_at = this_call().where();
  global<Handles<Object>>().insert(&object);
  return object;
}

/// The live object behind a handle. Any other handle is reported, and the call returns `code`.
template <typename Object>
Object& resolve(void* handle, cudaError_t code = cudaErrorInvalidResourceHandle) {
  if (!global<Handles<Object>>().contains(handle))
    misuse("unknown-handle").with("object", Object::noun).refuse(code);
  Object& object = *static_cast<Object*>(handle);
  if (object.destroyed) {
    misuse("destroyed-handle")
        .with("object", Object::noun)
        .at("destruction", object.destroyed_at)
        .at("creation", object.created_at)
        .refuse(code);
  }
  return object;
}

/// Hands an object to the program.
template <typename Opaque>
void give(Opaque** out, Handle& object) {
  required(out) = reinterpret_cast<Opaque*>(&object);
}

}  // namespace kata::sim::runtime
