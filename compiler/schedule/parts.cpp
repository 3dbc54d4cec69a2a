#include "compiler/schedule/parts.hpp"

#include <algorithm>

namespace netc {
namespace {

// How many different elements a part goes into, if each of its results has an element to itself.
std::optional<int64_t> distinct_targets(const Affine& position, const Shape& domain) {
  std::vector<std::pair<int64_t, int64_t>> steps;
  for (size_t axis = 0; axis < domain.size(); ++axis) {
    if (position.strides[axis] != 0) steps.emplace_back(std::abs(position.strides[axis]), domain[axis]);
  }
  std::ranges::sort(steps);
  int64_t reach = 0, count = 1;
  for (const auto& [stride, extent] : steps) {
    if (stride <= reach) return std::nullopt;
    reach += stride * (extent - 1);
    count *= extent;
  }
  return count;
}

}  // namespace

Few<int64_t, 0> steps_along(const IndexMap& map, size_t axis) {
  Few<int64_t, 0> steps;
  for (const Affine& index : map) steps.push_back(index.strides[axis]);
  return steps;
}

std::vector<Part> parts_of(const Graph& graph, std::span<const Storage> storage, NodeId id) {
  std::vector<Part> parts, open = {whole(graph, id)};
  while (!open.empty()) {
    const Part outer = std::move(open.back());
    open.pop_back();
    const Node& node = graph.node(outer.source);
    for (size_t k = 0; k < (node.kind == Kind::Scatter ? 1 : node.operands.size()); ++k) {
      const NodeId operand = node.operands[k];
      Part part = {operand, outer.target};
      if (node.kind == Kind::Scatter) {
        part.pick = node.operands[1];
        part.pick_steps = steps_along(outer.target, node.axis);
      }
      if (!node.maps.empty()) part.target = compose(outer.target, node.maps[k], graph.node(operand).shape.size());
      (storage[operand] == Storage::Merged ? open : parts).push_back(std::move(part));
    }
  }
  return parts;
}

bool find_fresh_parts(const Graph& graph, const Shape& shape, std::vector<Part>& parts) {
  constexpr int64_t most_to_trace = 1 << 16;
  const int64_t size = size_of(shape);
  std::vector<bool> written(size <= most_to_trace ? size : 0), fresh(parts.size());
  int64_t filled = 0, traced = 0;
  for (size_t k = 0; k < parts.size() && filled < size; ++k) {
    const Shape& domain = graph.node(parts[k].source).shape;
    Affine position = flat_index(normalised(parts[k].target, domain), row_major_strides(shape), domain.size());
    const std::optional<int64_t> count = distinct_targets(position, domain);
    if (!count || parts[k].pick) return false;
    int64_t first_here = *count;
    if (k > 0 || *count < size) {
      traced += *count;
      if (written.empty() || traced > 2 * most_to_trace) return false;
      const Subspace moving(domain, [&](size_t axis) { return position.strides[axis] != 0; });
      position = compose({position}, moving.embedding, moving.shape.size())[0];
      for_each_point(moving.shape, [&](const auto& point) {
        first_here -= written[position.at(point)];
        written[position.at(point)] = true;
      });
    }
    if (first_here != 0 && first_here != *count) return false;
    fresh[k] = first_here > 0;
    filled += first_here;
  }
  for (size_t k = 0; k < parts.size(); ++k) parts[k].fresh = filled == size && fresh[k];
  return filled == size;
}

}  // namespace netc
