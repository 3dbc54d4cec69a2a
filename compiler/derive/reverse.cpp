// Reverse mode: sends the traversing value back from the seed, and adds it up wherever edges meet.
#include <ranges>

#include "compiler/derive/partials.hpp"
#include "compiler/derive/paths.hpp"
#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

class BackwardPass {
 public:
  BackwardPass(Seed seed, Over over)
      : graph_(*seed.at.graph),
        seed_(seed),
        over_(over),
        directions_(seed.value.shape().begin(), seed.value.shape().end() - seed.at.rank()) {}

  std::vector<Value> run(std::span<const Value> variables, Reach reach) {
    std::vector<NodeId> origins;
    for (const Value variable : variables) origins.push_back(variable.id);
    const std::vector<NodeId> order = nodes_between(origins, seed_.at, reach);
    floor_ = order.empty() ? 0 : order.front();
    active_.resize(order.empty() ? 0 : order.back() + 1 - floor_);
    for (const NodeId id : order) active_[id - floor_] = true;
    const std::unordered_set<NodeId> wanted(origins.begin(), origins.end());

    deliver(seed_.at, seed_.value);
    std::vector<std::pair<Value, Value>> links;  // each with the one that runs the other way
    for (const NodeId id : order) {
      if (graph_.node(id).kind != Kind::Link) continue;
      links.emplace_back(graph_[id], derived_link(graph_[id], Mode::Reverse, directions_));
      deliver(graph_[graph_.node(id).feeds[0]], links.back().second);
    }
    for (const NodeId id : std::views::reverse(order)) {
      if (!arrivals_.contains(id)) continue;
      if (const Value value = traversing(graph_[id]); !value->is(0.0)) send_back(graph_[id], value);
      if (graph_.node(id).kind != Kind::Link && !wanted.contains(id)) arrivals_.erase(id);
    }
    for (const auto& [link, back] : links) graph_.feed(back, {traversing(link).id});
    std::vector<Value> results;
    for (const Value variable : variables) results.push_back(traversing(variable));
    return results;
  }

 private:
  struct Arrivals {
    std::vector<Piece> to_total;  // still per pattern, at a node that is not
    std::vector<Piece> ready;
  };

  bool is_active(Value x) const { return x.id >= floor_ && x.id - floor_ < active_.size() && active_[x.id - floor_]; }

  Value traversing(Value y) {
    const Shape shape = join(directions_, y.shape());
    const Arrivals& arrivals = arrivals_[y.id];
    return graph_.total(graph_.sum(shape, arrivals.to_total)) + graph_.sum(shape, arrivals.ready);
  }

  IndexMap lifted(const IndexMap& map, size_t rank) const { return with_leading(map, directions_.size(), rank); }

  void deliver(Value to, Value value) { deliver(to, {value, identity_map(value.rank())}); }

  void deliver(Value to, Piece piece) {
    if (!is_active(to) || piece.source->is(0.0)) return;
    // A view may be far larger than its source, so nothing is added up there.
    if (to->kind == Kind::View) {
      piece.target = compose(lifted(to->maps[0], to.rank()), piece.target, piece.source.rank());
      to = to.operand(0);
    }
    const bool to_total = over_ == Over::Batch && to->rate < Rate::Pattern && piece.source->rate != Rate::Batch;
    (to_total ? arrivals_[to.id].to_total : arrivals_[to.id].ready).push_back(std::move(piece));
  }

  void send_back(Value y, Value value) {
    const auto pick = [&] { return broadcast(y.operand(1), join(directions_, y.operand(1).shape())); };
    const uint32_t pick_axis = y->axis + directions_.size();
    for (size_t k = 0; k < y->operands.size(); ++k) {
      const Value x = y.operand(k);
      if (!is_active(x)) continue;
      const Shape shape = join(directions_, x.shape());
      const auto gathered = [&] { return graph_.view(value, shape, lifted(y->maps[k], x.rank())); };
      switch (y->kind) {
        case Kind::Map:
          if (const Value term = chain(y, k, value)) deliver(x, term);
          break;
        case Kind::Sum: deliver(x, gathered()); break;
        case Kind::Max: deliver(x, at_winners(y, gathered())); break;
        case Kind::Lookup:
          if (k == 0) deliver(x, graph_.scatter(shape, {value, lifted(y->maps[0], y.rank())}, pick(), pick_axis));
          break;
        case Kind::Scatter:
          if (k == 0) deliver(x, graph_.lookup(value, lifted(y->maps[0], x.rank()), pick(), pick_axis));
          break;
        default: deliver(x, value);
      }
    }
  }

  Graph& graph_;
  Seed seed_;
  Over over_;
  Shape directions_;
  std::vector<bool> active_;  // from the node `floor_` on: whether it is computed from a variable
  NodeId floor_ = 0;
  std::unordered_map<NodeId, Arrivals> arrivals_;
};

}  // namespace

std::vector<Value> pull_back(Seed seed, std::span<const Value> variables, Reach reach, Over over) {
  return BackwardPass(seed, over).run(variables, reach);
}

}  // namespace netc
