#include "check/detail/steps.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "check/detail/announce.hpp"
#include "check/detail/backend.hpp"
#include "check/detail/selection.hpp"
#include "check/detail/session.hpp"
#include "check/detail/storage.hpp"
#include "check/detail/tracing.hpp"
#include "check/detail/trial.hpp"
#include "judge/answer.hpp"

namespace kata::detail {
namespace {

bool has_host_input() {
  const auto& arrays = session().arrays;
  return std::any_of(arrays.begin(), arrays.end(),
                     [](const Storage* array) { return array->is_input() && !array->on_device(); });
}

[[noreturn]] void refuse(const char* variant, const std::string& name,
                         const events::HostStack& where) {
  fail({.kind = "not-allowed",
        .variant = variant,
        .locations = {{.role = "call", .host = where}},
        .facts = {{"name", name}}});
}

void refuse_borrowed_work(const sim::Activity& activity) {
  const Allowed& allowed = session().test.allowed;
  if (!allowed.cublas && !activity.library_calls.empty())
    refuse("library", activity.library_calls[0].name, activity.library_calls[0].where);
  for (const sim::LaunchRecord& launch : activity.launches)
    if (launch.from_library && !allowed.thrust) refuse("library", "Thrust or CUB", launch.where);

  // A download alone is harmless: people print things while they debug.
  if (allowed.round_trips || has_host_input()) return;
  const sim::CopyRecord* download = nullptr;
  for (const sim::CopyRecord& copy : activity.copies) {
    if (copy.kind == sim::CopyKind::device_to_host) download = &copy;
    if (copy.kind == sim::CopyKind::host_to_device && download != nullptr)
      fail({.kind = "not-allowed",
            .variant = "round-trip",
            .locations = {{.role = "download", .host = download->where},
                          {.role = "upload", .host = copy.where}}});
  }
}

/// After a fault on the device, every later call fails too.
[[noreturn]] void lose_device(const std::string& reason, bool explained) {
  session().device_lost = true;
  if (explained) stop();
  fail({.kind = "api-misuse", .variant = "device-fault", .facts = {{"reason", reason}}});
}

}  // namespace

void settle_run() {
  Session& now = session();
  const RunState run = std::exchange(now.test.run, {});
  if (run.speed) {
    if (!run.verified) throw std::logic_error("kata::measure needs an expectation after it");
    announce::benchmark(*run.speed);
  }
  if (run.counted_without_kernel) fail({.kind = "not-allowed", .variant = "no-kernel"});
  if (!now.part.clean() && !now.keep_going) stop();
  now.part.square_passed |= run.has_square;
  now.part.oblong_passed |= run.has_oblong;
}

void begin_run(const std::string& label) {
  settle_run();
  CaseState& test = session().test;
  for (const Storage* array : session().arrays) {
    const auto [rows, cols] = array->shape();
    if (cols > 1) (rows == cols ? test.run.has_square : test.run.has_oblong) = true;
  }
  note_run(label);
  announce::begin_case(label.empty() ? test.name : test.name + ", " + label);
  // On a GPU, host code may rightly spin while it waits for the card.
  const bool is_small = backend::is_simulator() && test.stage.empty();
  judge::limit_host_seconds(is_small ? session().host_seconds : 0);
}

void reset_arrays() {
  for (Storage* array : session().arrays) array->reset();
  // Fills and copies may still be under way, and the student's streams need not wait for them.
  require(cudaDeviceSynchronize(), "prepare the arrays");
}

void call_student(const Call& call) {
  try {
    call();
  } catch (const Stop&) {
    throw;
  } catch (const std::exception& error) {
    fail({.kind = "api-misuse", .variant = "exception", .facts = {{"reason", error.what()}}});
  } catch (...) {
    fail({.kind = "api-misuse", .variant = "exception"});
  }
  if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess)
    session().test.run.cuda_error = cudaGetErrorString(status);
}

void wait_for_student() {
  // Touching a real card costs a context, and only work that starts on the host can spread.
  int devices = 1;
  if (backend::is_simulator() || has_host_input())
    require(cudaGetDeviceCount(&devices), "count the devices");
  for (int device = devices - 1; device >= 0; --device) {
    cudaSetDevice(device);
    if (const cudaError_t status = cudaDeviceSynchronize(); status != cudaSuccess)
      lose_device(cudaGetErrorString(status), !session().part.clean());
  }
}

void inspect_arrays() try {
  for (const Storage* array : session().arrays) {
    if (const auto where = array->stray_write())
      fail({.kind = "out-of-bounds",
            .variant = "guard-zone",
            .facts = {{"name", array->name()}, {"where", *where}}});
    if (const auto index = array->first_changed_element()) {
      const int cols = array->shape().cols;
      report_wrong_output(
          {.kind = "wrong-result",
           .variant = "input-changed",
           .facts = {{"name", array->name()},
                     {"element", array->extents().subscript(*index / cols, *index % cols)}}});
      stop_unless_measuring();
    }
  }
} catch (const std::runtime_error& error) {  // The student freed an array, or reset the device.
  lose_device(error.what(), !session().part.clean());
}

void read_outputs() try {
  for (Storage* array : session().arrays) array->read_back();
} catch (const std::runtime_error& error) {
  lose_device(error.what(), !session().part.clean());
}

sim::Activity run_once(const std::string& label, const Call& call, Build build) {
  begin_run(label);
  reset_arrays();
  session().test.run.optimised = build == Build::optimised;
  backend::set_counting(build == Build::optimised);
  {
    const judge::Turn turn;
    backend::take_activity();
    start_counting_work();
    begin_tracing(label);
    call_student(call);
  }
  wait_for_student();
  end_tracing();
  stop_counting_work();
  sim::Activity activity = backend::take_activity();
  refuse_borrowed_work(activity);
  inspect_arrays();
  read_outputs();
  return activity;
}

}  // namespace kata::detail
