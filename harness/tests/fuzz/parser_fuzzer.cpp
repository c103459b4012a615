// libFuzzer's entry to the PTX parser: any text gives a module or a SyntaxError. See `run`.

#include <cstddef>
#include <cstdint>
#include <string>

#include "simulator/ptx/debug_info.hpp"
#include "simulator/ptx/lexer.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using namespace kata::sim::ptx;
  read_debug_info(parse(std::string(data, data + size)));
  return 0;
} catch (const kata::sim::ptx::SyntaxError&) {
  return 0;
}
