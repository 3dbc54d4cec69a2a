// Where libFuzzer enters every target.
#include "tests/fuzz/fuzz.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    netc::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  } catch (const netc::Error& error) {
    netc::fuzz::require_readable(error.what());
  }
  return 0;
}
