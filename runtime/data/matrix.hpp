// Small helpers for the matrix of a data set.
#pragma once

#include <cmath>
#include <limits>
#include <utility>

#include "grammar/error.hpp"
#include "runtime/data/dataset.hpp"

namespace netc::reading {

// Calls `action` with a float or a double, whose type is what matters.
template <class Action>
auto with_real(Precision precision, Action action) {
  return precision == Precision::F32 ? action(float{}) : action(double{});
}

// Whether it is finite as a float. Loops that ask have no branch, so they are vectorised.
inline bool is_plain(auto value) { return std::abs(static_cast<float>(value)) <= std::numeric_limits<float>::max(); }

// Says whether every value is plain.
template <class Given, class Real>
bool copy_plain(const Given* values, int64_t count, Real* out) {
  int unusual = 0;
  for (int64_t i = 0; i < count; ++i) {
    out[i] = static_cast<Real>(values[i]);
    unusual |= !is_plain(values[i]);
  }
  return unusual == 0;
}

inline void check_row_count(double rows, std::string_view file) {
  if (rows > std::numeric_limits<uint32_t>::max()) fail("{}: there are more than 2^32 - 1 rows", file);
}

// The first row, and the one after the last, of an item of `training` or `validation`.
inline std::pair<int64_t, int64_t> rows_of(const Dataset& data, uint32_t item) {
  if (data.sequences.empty()) return {item, item + int64_t{1}};
  const Sequence& sequence = data.sequences[item];
  return {sequence.first, sequence.first + sequence.steps};
}

}  // namespace netc::reading
