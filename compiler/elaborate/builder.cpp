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

Builder::Dependence Builder::dependence(Value value) {
  while (dependences_.size() <= value.id) {
    const Node& node = graph().node(dependences_.size());
    Dependence all;
    if (node.kind == Kind::Site && node.site.role == Role::Cells) {
      (fields()[node.site.index].is_target ? all.on_target : all.on_input) = true;
    }
    for (const NodeId operand : node.operands) {
      const Dependence& part = dependences_[operand];
      all.on_input |= part.on_input;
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

}  // namespace netc
