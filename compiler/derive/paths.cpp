#include "compiler/derive/paths.hpp"

#include <algorithm>

namespace netc {

std::vector<NodeId> nodes_between(std::vector<NodeId> variables, Value result, Reach reach) {
  if (variables.empty()) return {};
  const Graph& graph = *result.graph;
  const bool through_links = reach == Reach::Links;
  std::vector<NodeId> nodes = through_links ? ancestors(graph, {&result.id, 1})
                                            : ancestors_in_step(graph, {&result.id, 1}, std::ranges::min(variables));
  const std::unordered_set<NodeId> reached = descendants(graph, nodes, std::move(variables), through_links);
  std::erase_if(nodes, [&](NodeId id) { return !reached.contains(id); });
  return nodes;
}

Value derived_link(Value link, Mode mode, const Shape& directions) {
  Role role = link->settles() ? Role::Slope : link->site.role;
  if (mode == Mode::Reverse && !link->settles()) role = role == Role::Previous ? Role::Later : Role::Previous;
  const Value derived = link.graph->link(role, join(directions, link.shape()));
  link.graph->set_name(derived.id, link.graph->name(link.id));
  return derived;
}

}  // namespace netc
