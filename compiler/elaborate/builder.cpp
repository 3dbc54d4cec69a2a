#include "compiler/elaborate/builder.hpp"

#include <algorithm>

namespace netc {
namespace {

void sort_without_repeats(std::vector<size_t>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
}

}  // namespace

Value NetworkBuilder::site(Role role, size_t field) {
  return graph().site({role, static_cast<uint32_t>(field)}, fields()[field].shape);
}

Value NetworkBuilder::known(size_t field) {
  const Value cells = site(Role::Cells, field);
  return equal(cells, cells);  // an empty cell is NaN
}

Value NetworkBuilder::target(size_t field) {
  const Value cells = site(Role::Cells, field);
  const int64_t classes = fields()[field].classes;
  return classes > 0 ? one_hot(cells, classes) : select(known(field), cells, 0);
}

Value NetworkBuilder::noise(Shape shape) { return graph().site({Role::Noise, noise_streams++}, std::move(shape)); }

Value NetworkBuilder::previous(Value value) {
  if (!previous_.contains(value.id)) supply(await(value.shape()), value);
  return previous_[value.id];
}

Value NetworkBuilder::await(Shape shape) {
  network.recurrent = true;
  return graph().link(Role::Previous, std::move(shape));
}

void NetworkBuilder::supply(Value link, Value value) {
  graph().feed(link, {value.id});
  if (!graph().name(value.id).empty()) graph().set_name(link.id, fmt::format("prev({})", graph().name(value.id)));
  previous_[value.id] = link;
}

const NetworkBuilder::Dependence& NetworkBuilder::dependence(Value value) {
  constexpr size_t most_listed = 16;
  while (dependences_.size() <= value.id) {
    const Node& node = graph().node(dependences_.size());
    Dependence all;
    if (node.kind == Kind::Site && node.site.role == Role::Cells && fields()[node.site.index].is_target) {
      all.targets = {node.site.index};
    }
    for (const NodeId operand : node.operands) {
      const Dependence& part = dependences_[operand];
      all.targets.insert(all.targets.end(), part.targets.begin(), part.targets.end());
      all.on_many_targets |= part.on_many_targets;
      all.nested_derivatives = std::max(all.nested_derivatives, part.nested_derivatives);
    }
    sort_without_repeats(all.targets);
    all.on_many_targets |= all.targets.size() > most_listed;
    if (all.on_many_targets) all.targets = {};
    all.nested_derivatives += node.kind == Kind::Derivative;
    dependences_.push_back(std::move(all));
  }
  return dependences_[value.id];
}

// The walk ends wherever the targets are listed, so that it does not cross the whole network for each error term.
std::vector<size_t> NetworkBuilder::targets_read_by(Value value) {
  std::vector<size_t> targets;
  std::vector<NodeId> pending = {value.id};
  std::unordered_set<NodeId> seen;
  while (!pending.empty()) {
    const Value next = graph()[pending.back()];
    pending.pop_back();
    if (!seen.insert(next.id).second) continue;
    const Dependence& known = dependence(next);
    targets.insert(targets.end(), known.targets.begin(), known.targets.end());
    if (known.on_many_targets) pending.insert(pending.end(), next->operands.begin(), next->operands.end());
  }
  sort_without_repeats(targets);
  return targets;
}

std::vector<size_t> NetworkBuilder::fields_read_by(std::span<const NodeId> roots) {
  std::vector<size_t> read;
  for (const NodeId id : ancestors(graph(), roots)) {
    const Node& node = graph().node(id);
    if (node.kind == Kind::Site && node.site.role == Role::Cells) read.push_back(node.site.index);
  }
  return read;
}

}  // namespace netc
