/// @file
/// What the machine tells detectors and counters while a kernel runs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "simulator/machine/access.hpp"
#include "simulator/machine/launch.hpp"
#include "simulator/machine/register.hpp"

namespace kata::sim {

class Execution;
struct TextureFault;
struct AsyncEvent;

/// An access that the hardware would not allow, or that misses the array it was meant for.
struct Fault {
  enum class Kind : std::uint8_t {
    out_of_bounds,
    misaligned,
    freed,
    null_pointer,
    wild_pointer,
    host_pointer,
    other_device,
    read_only,
    copy_in_flight,    ///< It touches what a `cp.async` has not yet delivered.
    source_in_flight,  ///< It writes what a `cp.async` may still be reading.
    bad_free,
    outside_row,     ///< The column is `given`, and a row has `limit`.
    expired,         ///< The function that owns the local variable has returned.
    heap_exhausted,  ///< A null pointer, after a `malloc` has failed.
    no_such_rank,    ///< A cluster has `limit` blocks.
    print_argument,  ///< `printf` wants its argument number `given`, and did not get it.
    matrix_stride,   ///< It is `given` elements, and no multiple of `limit`.
    matrix_start,    ///< It is no multiple of `limit` bytes.
    wrong_space,     ///< The instruction does not work on the Space that is `given`.
  };
  Kind kind = Kind::out_of_bounds;
  Step step;  ///< One lane.
  AccessKind access = AccessKind::load;
  const Region* region = nullptr;  ///< Null if the address is near none.
  std::uint64_t address = 0;
  std::uint32_t size = 0;
  std::optional<Site> cause;  ///< The copy in flight, or the `malloc`.
  std::int64_t given = 0, limit = 0;
  bool is_bulk = false;  ///< By the copy engine or the tensor cores.
};

/// Where an undefined value came from.
struct Origin {
  enum class Kind : std::uint8_t {
    unknown,
    toolkit,
    variable,
    memory,
    shuffle,
    copy_in_flight,
    product_in_flight
  };
  Kind kind = Kind::unknown;
  bool computed = false;  ///< It is no longer a plain copy.
  Site site = 0;          ///< The load, the shuffle, or a variable's first use.
  Region region;          ///< What was loaded from. Its data is gone.
  std::uint64_t offset = 0;
};

enum class Use : std::uint8_t { store, branch, address, print };

enum class MaskFault : std::uint8_t {
  caller_missing,    ///< A lane is not in the mask that it passes.
  never_arrives,     ///< The mask names a lane that waits somewhere else.
  needs_whole_warp,  ///< A matrix instruction in part of a warp.
  operands_differ,   ///< Lanes give a matrix instruction different addresses or strides.
  bad_width,         ///< Of a shuffle. It takes the place of the mask.
};

/// The frequent events, which cost time even to ignore.
struct Interest {
  bool shared_accesses = false, global_accesses = false;
  bool instructions = false, operands = false;
};

/// Observers says when, and on which thread, each is told.
class Observer {
 public:
  virtual ~Observer() = default;

  [[nodiscard]] virtual Interest interest() const { return {}; }

  virtual void begin_launch(const Launch& /*launch*/, const CodeMap& /*code*/) {}
  virtual void end_launch() {}
  virtual void begin_block(std::uint64_t /*block*/) {}
  virtual void end_block(std::uint64_t /*block*/) {}

  /// Before every instruction, with the lanes that pass its guard.
  virtual void on_instruction(const Step& /*step*/) {}
  /// Around every one that some lane comes to, also those that the decoder added, for an observer
  /// that reads operands. Afterwards the warp may be somewhere else.
  virtual void before_execution(const Step& /*step*/, const Execution& /*execution*/) {}
  virtual void after_execution(const Execution& /*execution*/) {}
  /// Local and parameter memory are not told. Constant memory counts as global.
  virtual void on_access(const Access& /*access*/) {}
  /// After the access of a compare-and-swap in global memory, with the lanes that found what they
  /// expected. Some of them stored another value. Only for an interest in instructions.
  virtual void on_swap(const Step& /*step*/, LaneMask /*changed*/) {}
  virtual void on_print(const std::string& /*text*/) {}
  /// These lanes store a NaN in global memory.
  virtual void on_nan_store(const Step& /*step*/) {}

  /// Every thread of the block has reached a barrier or exited.
  virtual void on_barrier(std::uint64_t /*block*/) {}
  virtual void on_warp_barrier(const Step& /*members*/) {}
  virtual void on_fence(const Step& /*step*/, bool /*block_scope*/) {}
  /// Threads arrive at, or pass, a barrier for part of a block, which `key` identifies in it.
  virtual void on_arrive(const Step& /*step*/, std::uint64_t /*key*/) {}
  virtual void on_depart(const Step& /*step*/, std::uint64_t /*key*/) {}
  /// A thread enqueues the piece of work with this Nesting::index.
  virtual void on_enqueue(const Step& /*step*/, std::size_t /*index*/) {}
  /// The two halves of a programmatic dependent launch.
  virtual void on_wait_for_last_kernel(const Step& /*step*/) {}
  virtual void on_let_next_kernel_start() {}

  /// Of machine/hopper/events.hpp. Only observers that are `in_step` hear these.
  virtual void on_async(const AsyncEvent& /*event*/) {}
  virtual void on_fault(const Fault& /*fault*/) {}
  virtual void on_texture_fault(const TextureFault& /*fault*/) {}
  virtual void on_undefined_use(const Step& /*step*/, Use /*use*/, const Origin& /*origin*/) {}
  /// Threads of one block wait at different barriers. There is no `other` if they ran past it.
  virtual void on_divergent_barrier(const Step& /*waiting*/, std::optional<Step> /*other*/) {}
  /// `other` is where a lane that the mask names is waiting.
  virtual void on_mask_fault(const Step& /*step*/, MaskFault /*fault*/, LaneMask /*mask*/,
                             std::optional<Step> /*other*/) {}
};

}  // namespace kata::sim
