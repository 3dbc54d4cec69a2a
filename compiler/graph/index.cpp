#include "compiler/graph/index.hpp"

#include <algorithm>

namespace netc {

Affine Affine::along(size_t axis, size_t rank) {
  Affine index = fixed(0, rank);
  index.strides[axis] = 1;
  return index;
}

void Affine::add(const Affine& other, int64_t factor) {
  offset += factor * other.offset;
  for (size_t axis = 0; axis < other.strides.size(); ++axis) strides[axis] += factor * other.strides[axis];
}

int64_t Affine::at(std::span<const int64_t> point) const {
  return std::inner_product(strides.begin(), strides.end(), point.begin(), offset);
}

IndexMap axes_map(size_t first, size_t count, size_t rank) {
  IndexMap map;
  map.reserve(count);
  for (size_t axis = first; axis < first + count; ++axis) map.push_back(Affine::along(axis, rank));
  return map;
}

IndexMap compose(const IndexMap& outer, const IndexMap& inner, size_t rank) {
  IndexMap map;
  map.reserve(outer.size());
  for (const Affine& index : outer) {
    map.push_back(flat_index(inner, index.strides, rank));
    map.back().offset += index.offset;
  }
  return map;
}

IndexMap with_leading(const IndexMap& map, size_t count, size_t rank) {
  IndexMap result = axes_map(0, count, count + rank);
  for (Affine index : map) {
    index.strides.insert(index.strides.begin(), count, 0);
    result.push_back(std::move(index));
  }
  return result;
}

Affine flat_index(const IndexMap& map, std::span<const int64_t> strides, size_t rank) {
  Affine flat = Affine::fixed(0, rank);
  for (size_t axis = 0; axis < map.size(); ++axis) flat.add(map[axis], strides[axis]);
  return flat;
}

Few<int64_t> row_major_strides(const Shape& shape) {
  Few<int64_t> strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), int64_t{1}, std::multiplies<>());
  return strides;
}

bool uses_axis(const IndexMap& map, size_t axis) {
  return std::ranges::any_of(map, [&](const Affine& index) { return index.strides[axis] != 0; });
}

IndexMap normalised(IndexMap map, const Shape& domain) {
  for (Affine& index : map) {
    for (size_t axis = 0; axis < domain.size(); ++axis) {
      if (domain[axis] == 1) index.strides[axis] = 0;
    }
  }
  return map;
}

bool is_identity(const IndexMap& map, const Shape& domain, const Shape& array) {
  return domain == array && normalised(map, domain) == normalised(identity_map(domain.size()), domain);
}

Subspace::Subspace(const Shape& box, const std::function<bool(size_t axis)>& keep) {
  std::vector<size_t> kept;
  for (size_t axis = 0; axis < box.size(); ++axis) {
    if (keep(axis)) kept.push_back(axis);
  }
  embedding.assign(box.size(), Affine::fixed(0, kept.size()));
  for (const size_t axis : kept) {
    embedding[axis].strides[shape.size()] = 1;
    projection.push_back(Affine::along(axis, box.size()));
    shape.push_back(box[axis]);
  }
}

}  // namespace netc
