/// @file
/// Notes the first line that stores a NaN in global memory. That need be no bug, so it is no
/// finding.
#pragma once

#include "simulator/machine/observer.hpp"

namespace kata::sim {

class NanStores : public Observer {
 public:
  void begin_launch(const Launch& launch, const CodeMap& code) override;
  void on_nan_store(const Step& step) override;

 private:
  const CodeMap* code_ = nullptr;
  std::string kernel_;
  bool has_noted_ = false;
};

}  // namespace kata::sim
