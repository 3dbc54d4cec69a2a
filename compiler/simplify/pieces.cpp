// Sees through a subscript of a list, so that putting values side by side hides no formula.
#include <algorithm>

#include "compiler/simplify/simplify.hpp"

namespace netc {
namespace {

// The least and the greatest that an index takes over a box.
std::pair<int64_t, int64_t> bounds(const Affine& index, const Shape& box) {
  std::pair found(index.offset, index.offset);
  for (size_t axis = 0; axis < box.size(); ++axis) {
    (index.strides[axis] < 0 ? found.first : found.second) += index.strides[axis] * (box[axis] - 1);
  }
  return found;
}

}  // namespace

Value from_one_piece(Value x) {
  if (x->kind != Kind::View || x.operand(0)->kind != Kind::Sum) return x;
  const Value sum = x.operand(0);
  const std::vector<IndexMap>& places = sum->maps;
  IndexMap index = x->maps[0];

  // The pieces lie in order along one axis.
  size_t k = 0;
  for (size_t axis = 0; axis < index.size(); ++axis) {
    if (places.front()[axis].offset == places.back()[axis].offset) continue;
    const auto start = [&](const IndexMap& place) { return place[axis].offset; };
    k = std::ranges::upper_bound(places.begin() + 1, places.end(), bounds(index[axis], x.shape()).first, {}, start) -
        places.begin() - 1;
  }
  const Value piece = sum.operand(k);
  if (piece.rank() != sum.rank()) return x;
  const IndexMap in_place = normalised(identity_map(piece.rank()), piece.shape());
  for (size_t axis = 0; axis < index.size(); ++axis) {
    index[axis].offset -= places[k][axis].offset;
    const auto [first, last] = bounds(index[axis], x.shape());
    if (places[k][axis].strides != in_place[axis].strides || first < 0 || last >= piece.shape()[axis]) return x;
  }
  return x.graph->view(piece, x.shape(), std::move(index));
}

}  // namespace netc
