#include "compiler/schedule/order.hpp"

#include <algorithm>
#include <optional>

namespace netc {
namespace {

using Nodes = std::vector<NodeId>;

class Nesting {
 public:
  Nesting(const Graph& graph, Order& order)
      : graph_(graph), order_(order), cut_(graph.size()), numbers_(graph.size(), done) {}

  // A loop is made by cutting the links that close it. The cycles that are left are the loops inside it.
  void arrange(const Nodes& nodes, LoopId outer) {
    for (const Nodes& component : components(nodes)) {
      const auto needs_itself = [&](NodeId id) { return std::ranges::count(needs(id), id) > 0; };
      if (component.size() == 1 && !needs_itself(component[0])) {
        order_.positions[order_.nodes.emplace_back(component[0])] = next_position(outer);
        continue;
      }
      const auto id = static_cast<LoopId>(order_.loops.size());
      Loop loop = cut(component);
      loop.parent = outer;
      loop.outermost = outer == 0 ? id : order_.loops[outer].outermost;
      loop.in_time = loop.kind == Loop::Kind::Settling ? order_.loops[outer].in_time : id;
      loop.before = next_position(outer);
      loop.start = next_position(id);
      order_.loops.push_back(loop);
      arrange(component, id);
      order_.loops[id].end = next_position(id);
      order_.loops[id].after = next_position(outer);
    }
  }

 private:
  static constexpr uint32_t unseen = 0, done = std::numeric_limits<uint32_t>::max();

  Position next_position(LoopId owner) {
    order_.owners.push_back(owner);
    return order_.owners.size() - 1;
  }

  const Few<NodeId>& needs(NodeId id) const {
    const Node& node = graph_.node(id);
    return node.kind == Kind::Link && !cut_[id] ? node.feeds : node.operands;
  }

  // All the links through time, or else the outermost fixed point, whose link was made first.
  Loop cut(const Nodes& component) {
    Loop loop = {.kind = Loop::Kind::Settling};
    std::optional<NodeId> settling;
    for (const NodeId id : component) {
      const Node& node = graph_.node(id);
      if (node.kind != Kind::Link || cut_[id]) continue;
      if (node.settles()) {
        settling = settling.value_or(id);
      } else {
        cut_[id] = true;
        loop.kind = node.site.role == Role::Previous ? Loop::Kind::Forwards : Loop::Kind::Backwards;
      }
    }
    if (loop.kind == Loop::Kind::Settling) cut_[loop.link = *settling] = true;
    return loop;
  }

  // The strongly connected components, each after those that it needs: Tarjan's algorithm, with a stack of its own.
  std::vector<Nodes> components(const Nodes& nodes) {
    struct Visit {
      NodeId id;
      uint32_t lowest;
      size_t next = 0;
    };
    std::vector<Nodes> found;
    std::vector<Visit> visits;
    Nodes open;
    for (const NodeId id : nodes) numbers_[id] = unseen;
    const auto enter = [&](NodeId id) {
      open.push_back(id);
      visits.push_back({id, numbers_[id] = open.size()});
    };
    for (const NodeId root : nodes) {
      if (numbers_[root] == unseen) enter(root);
      while (!visits.empty()) {
        auto& [id, lowest, next] = visits.back();
        if (next < needs(id).size()) {
          const NodeId needed = needs(id)[next++];
          numbers_[needed] == unseen ? enter(needed) : void(lowest = std::min(lowest, numbers_[needed]));
          continue;
        }
        const uint32_t reached = lowest;
        if (lowest == numbers_[id]) {
          std::ranges::sort(found.emplace_back(open.begin() + reached - 1, open.end()));
          for (const NodeId member : found.back()) numbers_[member] = done;
          open.resize(reached - 1);
        }
        visits.pop_back();
        if (!visits.empty()) visits.back().lowest = std::min(visits.back().lowest, reached);
      }
    }
    return found;
  }

  const Graph& graph_;
  Order& order_;
  std::vector<bool> cut_;
  std::vector<uint32_t> numbers_;  // by node: its height on the stack of open ones
};

}  // namespace

Order::Order(const Computation& computation) : positions(computation.graph.size()), owners(1) {
  const Graph& graph = computation.graph;
  const Nodes all = ancestors(graph, computation.roots);
  if (graph.has_any([](const Node& node) { return node.is(Kind::Link); })) {
    Nesting(graph, *this).arrange(all, 0);
  } else {
    for (const NodeId id : nodes = all) positions[id] = id + 1;
    owners.resize(graph.size() + 1);
  }
  owners.push_back(0);

  Nodes later;
  std::ranges::copy_if(all, std::back_inserter(later),
                       [&](NodeId id) { return graph.node(id).site.role == Role::Later; });
  backward = descendants(graph, all, std::move(later));
}

Position Order::within(LoopId loop, Position earliest) const {
  Position at = std::max(earliest, loops[loop].start);
  while (owners[at] != loop) at = loops[owners[at]].after;
  return at;
}

}  // namespace netc
