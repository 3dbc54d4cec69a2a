// Affine indices: how a point of one box of integers picks an element of an array.
#pragma once

#include <span>
#include <vector>

#include "compiler/few.hpp"
#include "compiler/shape.hpp"

namespace netc {

// offset + Σ strides[k] · point[k]. There is one stride for each axis of the domain.
struct Affine {
  int64_t offset = 0;
  Few<int64_t> strides;

  static Affine fixed(int64_t offset, size_t rank) { return {offset, Few<int64_t>(rank)}; }
  static Affine along(size_t axis, size_t rank);

  void add(const Affine& other, int64_t factor);
  int64_t at(std::span<const int64_t> point) const;
  bool operator==(const Affine&) const = default;
};

using IndexMap = std::vector<Affine>;  // one index for each axis of the array

// Picks the domain's axes first, first + 1, … first + count − 1.
IndexMap axes_map(size_t first, size_t count, size_t rank);
inline IndexMap identity_map(size_t rank) { return axes_map(0, rank, rank); }

// Applies `inner`, from a domain of `rank` axes, and then `outer`.
IndexMap compose(const IndexMap& outer, const IndexMap& inner, size_t rank);

// The same map with `count` more axes in front of both the domain, which had `rank` axes, and the array.
IndexMap with_leading(const IndexMap& map, size_t count, size_t rank);

// The element's position in an array with these strides.
Affine flat_index(const IndexMap& map, std::span<const int64_t> strides, size_t rank);
Few<int64_t> row_major_strides(const Shape& shape);

bool uses_axis(const IndexMap& map, size_t axis);

// Zeroes the strides of axes that have one point, so that equal maps compare equal.
IndexMap normalised(IndexMap map, const Shape& domain);
bool is_identity(const IndexMap& map, const Shape& domain, const Shape& array);

// Some of a box's axes, and the maps to and from the whole box.
struct Subspace {
  Subspace(const Shape& box, const std::function<bool(size_t axis)>& keep);

  Shape shape;
  IndexMap embedding;   // into the box, at 0 on the other axes
  IndexMap projection;  // out of it
};

// Calls `visit` with each point of the box, in row-major order.
template <class Visit>
void for_each_point(const Shape& box, Visit visit) {
  Shape point(box.size());
  for (int64_t left = size_of(box); left > 0; --left) {
    visit(point);
    for (size_t axis = box.size(); axis > 0 && ++point[axis - 1] == box[axis - 1]; --axis) point[axis - 1] = 0;
  }
}

}  // namespace netc
