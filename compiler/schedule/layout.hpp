// Where an array's elements lie in memory.
#pragma once

#include <optional>
#include <utility>

#include "compiler/graph/index.hpp"
#include "compiler/loops/routine.hpp"

namespace netc {

constexpr int64_t divide_up(int64_t n, int64_t unit) { return (n + unit - 1) / unit; }
constexpr int64_t round_up(int64_t n, int64_t unit) { return divide_up(n, unit) * unit; }

// All counts are in elements. The last axis of `shape` runs over the patterns of a tile; it has size 1 for an array
// that is the same for all of them.
struct Layout {
  Region region = Region::Scratch;
  int64_t offset = 0;
  Shape shape;
  std::vector<int64_t> strides;
  int64_t size = 0;                   // with padding, in whole vectors
  std::optional<size_t> padded_axis;  // the contiguous axis, if its rows are whole vectors

  // Row-major with the patterns first, but for `innermost`, which is contiguous. By default that is the last axis
  // with more than one element.
  static Layout of(Shape shape, int lanes, std::optional<size_t> innermost = std::nullopt);

  int64_t pattern_stride() const { return shape.back() > 1 ? strides.back() : 0; }

  std::optional<size_t> contiguous_axis() const;  // none for a single element

  // Calls `visit` with the position of each element of the first pattern, in row-major order.
  template <class Visit>
  void for_each_position(Visit visit) const {
    walk(0, offset, visit);
  }

 private:
  template <class Visit>
  void walk(size_t axis, int64_t position, Visit& visit) const {
    if (axis + 1 == shape.size()) return void(visit(position));
    for (int64_t k = 0; k < shape[axis]; ++k) walk(axis + 1, position + k * strides[axis], visit);
  }
};

}  // namespace netc
