/// @file
/// Puts what kernels print on the program's standard output.
#pragma once

#include <cstdio>

#include <utility>
#include "simulator/machine/observer.hpp"

namespace kata::sim {

class Printer : public Observer {
 public:
  void on_print(const std::string& text) override {
    std::fwrite(text.data(), 1, text.size(), stdout);
    has_printed_ = true;
  }
  /// Whether anything was printed since the last call.
  bool take_printed() { return std::exchange(has_printed_, false); }

 private:
  bool has_printed_ = false;
};

}  // namespace kata::sim
