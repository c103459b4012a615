/// @file
/// The machine and its observers, as the stand-in runtime drives them.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "simulator/control.hpp"
#include "simulator/machine/launch.hpp"
#include "simulator/machine/memory.hpp"
#include "simulator/machine/run_options.hpp"
#include "simulator/model/l2_contents.hpp"
#include "simulator/observers/footprint.hpp"

namespace kata::sim {

/// One translation unit's device code and variables, on one device.
class Module;

struct LaunchOptions {
  Pass pass = Pass::check;
  RunOptions run;
  Spills spills;
};

struct LaunchResult {
  enum class Status : std::uint8_t { finished, assertion_failed, trapped, bad_address, misaligned };
  Status status = Status::finished;
  bool printed = false;
  KernelCounts counts;
  std::shared_ptr<Footprint> footprint = std::make_shared<Footprint>();
  /// Set if its threads spin for as long as the memory that they polled stays as it is. It is the
  /// caller who knows whether anything else can change that.
  std::optional<events::Finding> stall;
};

/// Findings go to the report channel. A hang, a launch that is too long, or unsupported code
/// ends the process with events::stop. Not thread-safe.
class Simulator {
 public:
  Simulator();
  ~Simulator();

  AddressSpace& memory();
  L2Contents& l2();  ///< For estimates under Pass::both.

  /// Offers optimised builds, in which Pass::count finds a kernel by its symbol.
  void add_optimised_ptx(std::string ptx);

  /// Allocates the module's variables, except those that `placed` already gives a home by symbol
  /// (`__managed__` ones). Those get their initial values if `device` is 0.
  Module& load(std::string ptx, int device, const std::map<std::string, Region*>& placed = {});
  const KernelInfo* find_kernel(Module& module, const std::string& symbol);
  Region* find_variable(Module& module, const std::string& symbol);

  /// Runs the whole grid. The caller has checked the configuration against the device's limits.
  LaunchResult launch(Module& module, const Launch& launch, const LaunchOptions& options);

  /// Tells the race detector that a copy, fill or library call touched part of a region. The
  /// caller moves the bytes and their states.
  void note_transfer(const OperationPtr& operation, Region& region, const Extent& extent,
                     bool writes);

  /// A `cudaMemset` has just filled the whole region with a byte that may be meant as a number.
  void note_small_fill(const OperationPtr& operation, const Region& region, std::uint8_t value);

  /// The global memory that an undefined byte is a plain copy of, if there is such.
  [[nodiscard]] const Region* source_of(ByteState state) const;

  /// The host has waited for so many operations of each stream.
  void note_wait(const std::vector<std::uint64_t>& finished);
  /// Frees a region, and what the observers remember of it.
  void release(Region& region);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace kata::sim
