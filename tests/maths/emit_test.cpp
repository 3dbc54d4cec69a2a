// Forms of the loop IR that LLVM has had trouble with.
#include <doctest/doctest.h>

#include "compiler/llvm/jit.hpp"
#include "compiler/loops/builder.hpp"

namespace netc {
namespace {

TEST_CASE("one lane is stored of a select whose mask is used twice") {
  Module module = {find_target(), Precision::F64, {{"run", {{}}}}};
  Builder builder(module.entries[0].routines[0], module.target, module.precision);
  builder.loop(3, {}, [&](Register k, Vectors none) {
    const auto at = [&](int64_t offset) { return Address{Region::Scratch, offset, {{k, 1}}}; };
    const Vector is_zero = equal(builder.broadcast(at(0)), 0);
    builder.store(at(6), select(is_zero, fma(select(is_zero, 1, 0), builder.broadcast(at(3)), 0), 0), 1);
    return none;
  });
  std::vector<double> scratch = {0, 1, 0, 5, 6, 7, -1, -1, -1};
  MachineCode(module).entry(0)({nullptr, nullptr, nullptr, scratch.data()});
  CHECK(scratch == std::vector<double>{0, 1, 0, 5, 6, 7, 5, 0, 7});
}

}  // namespace
}  // namespace netc
