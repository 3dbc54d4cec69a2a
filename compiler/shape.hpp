// The sizes of an array's axes, and the two kinds of real that it may hold.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "compiler/few.hpp"

namespace netc {

using Shape = Few<int64_t, 3>;  // empty for a scalar

inline int64_t size_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>());
}

inline Shape join(Shape leading, const Shape& trailing) {
  leading.insert(leading.end(), trailing.begin(), trailing.end());
  return leading;
}

inline std::string to_string(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

enum class Precision { F32, F64 };

constexpr int bytes_of(Precision precision) { return precision == Precision::F32 ? 4 : 8; }

}  // namespace netc
