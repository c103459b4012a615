/// @file
/// Puts what kernels print on the program's standard output.
#pragma once

#include <cstdio>

#include "simulator/machine/observer.hpp"

namespace kata::sim {

class Printer : public Observer {
 public:
  void on_print(const std::string& text) override {
    std::fwrite(text.data(), 1, text.size(), stdout);
  }
};

}  // namespace kata::sim
