#include "compiler/elaborate/builder.hpp"

#include <algorithm>

namespace netc {

Value Builder::site(Role role, size_t field) {
  return graph().site({role, static_cast<uint32_t>(field)}, fields()[field].shape);
}

Value Builder::known(size_t field) {
  const Value cells = site(Role::Cells, field);
  return equal(cells, cells);  // an empty cell is NaN
}

Value Builder::target(size_t field) {
  const Value cells = site(Role::Cells, field);
  const int64_t classes = fields()[field].classes;
  return classes > 0 ? one_hot(cells, classes) : select(known(field), cells, 0);
}

Value Builder::noise(Shape shape) { return graph().site({Role::Noise, noise_streams++}, std::move(shape)); }

Value Builder::previous(Value value) {
  if (!previous_.contains(value.id)) supply(await(value.shape()), value);
  return previous_[value.id];
}

Value Builder::await(Shape shape) {
  network.recurrent = true;
  return graph().link(Role::Previous, std::move(shape));
}

void Builder::supply(Value link, Value value) {
  graph().feed(link, {value.id});
  if (!graph().name(value.id).empty()) graph().set_name(link.id, fmt::format("prev({})", graph().name(value.id)));
  previous_[value.id] = link;
}

Builder::Dependence Builder::dependence(Value value) {
  while (dependences_.size() <= value.id) {
    const Node& node = graph().node(dependences_.size());
    Dependence all;
    if (node.kind == Kind::Site && node.site.role == Role::Cells) {
      all.on_target = fields()[node.site.index].is_target;
    }
    for (const NodeId operand : node.operands) {
      const Dependence& part = dependences_[operand];
      all.on_target |= part.on_target;
      all.nested_derivatives = std::max(all.nested_derivatives, part.nested_derivatives);
    }
    all.nested_derivatives += node.kind == Kind::Derivative;
    dependences_.push_back(all);
  }
  return dependences_[value.id];
}

// The walk stays on the paths from targets, so that it does not cross the whole network for each error term.
std::vector<size_t> Builder::targets_read_by(Value value) {
  std::vector<size_t> targets;
  std::vector<NodeId> pending = {value.id};
  std::unordered_set<NodeId> seen;
  while (!pending.empty()) {
    const Value next = graph()[pending.back()];
    pending.pop_back();
    if (!dependence(next).on_target || !seen.insert(next.id).second) continue;
    if (next->kind == Kind::Site) targets.push_back(next->site.index);
    pending.insert(pending.end(), next->operands.begin(), next->operands.end());
  }
  std::ranges::sort(targets);
  return targets;
}

std::vector<size_t> Builder::fields_read_by(std::span<const NodeId> roots) {
  std::vector<size_t> read;
  for (const NodeId id : ancestors(graph(), roots)) {
    const Node& node = graph().node(id);
    if (node.kind == Kind::Site && node.site.role == Role::Cells) read.push_back(node.site.index);
  }
  return read;
}

}  // namespace netc
