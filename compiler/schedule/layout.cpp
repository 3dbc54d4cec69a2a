#include "compiler/schedule/layout.hpp"

#include <algorithm>

namespace netc {
namespace {

int64_t row_length(int64_t extent, int64_t rows, int lanes) {
  constexpr int64_t small_array = 4096, cache_period = 256;
  const int64_t padded = round_up(extent, lanes);
  if (padded * rows > small_array && 3 * padded > 4 * extent) return extent;
  // The elements of a column would otherwise all fall into the same few sets of the cache.
  return rows > 1 && padded % cache_period == 0 ? padded + lanes : padded;
}

}  // namespace

Layout Layout::of(Shape shape, int lanes, std::optional<size_t> innermost) {
  std::vector<size_t> inner_first(shape.size());
  std::iota(inner_first.rbegin() + 1, inner_first.rend(), 0);
  inner_first.back() = shape.size() - 1;
  std::ranges::stable_partition(inner_first,
                                [&](size_t axis) { return innermost ? axis == *innermost : shape[axis] > 1; });

  Layout layout = {.strides = std::vector<int64_t>(shape.size())};
  const size_t row = inner_first[0];
  layout.size = row_length(shape[row], size_of(shape) / shape[row], lanes);
  if (layout.size % lanes == 0) layout.padded_axis = row;
  layout.strides[row] = 1;
  for (const size_t axis : std::span(inner_first).subspan(1)) {
    layout.strides[axis] = layout.size;
    layout.size *= shape[axis];
  }
  layout.size = round_up(layout.size, lanes);
  layout.shape = std::move(shape);
  return layout;
}

std::optional<size_t> Layout::contiguous_axis() const {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (strides[axis] == 1 && shape[axis] > 1) return axis;
  }
  return std::nullopt;
}

}  // namespace netc
