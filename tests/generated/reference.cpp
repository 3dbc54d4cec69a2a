#include "tests/generated/reference.hpp"

#include "compiler/graph/arrays.hpp"
#include "compiler/graph/evaluate.hpp"

namespace netc {

Reference::Reference(const Trial& trial, std::vector<NodeId> values, NodeId variable) : trial_(trial) {
  const size_t count = values.size();
  for (const Network::Term& term : trial.network.terms) values.push_back(term.node);
  values.push_back(variable);
  computation_ = expand_derivatives(rewrite(trial.network.graph, values));
  auto& [graph, roots] = computation_;

  Value error = graph.constant(0);
  for (size_t k = count; k + 1 < roots.size(); ++k) error = error + graph[roots[k]];
  std::vector<Value> variables = {graph[roots.back()]};
  for (uint32_t k = 0; const Weight& weight : trial.network.signature.weights)
    variables.push_back(graph.site({Role::Weight, k++}, weight.shape));
  roots.resize(count);
  roots.push_back(error.id);
  for (const Value slope : pull_back({error, graph.constant(1)}, variables, Reach::Links, Over::Pattern))
    roots.push_back(slope.id);
  nodes_ = ancestors(graph, roots);
}

int64_t Reference::cost() const {
  constexpr int64_t per_node = 30, rounds_to_settle = 15;
  int64_t elements = 0;
  for (const NodeId id : nodes_) elements += per_node + size_of(computation_.graph.node(id).shape);
  return elements * (trial_.network.settles ? rounds_to_settle : 1);
}

void Reference::fetch_noise() {
  const Graph& graph = trial_.network.graph;
  Query query;
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph.node(id).kind == Kind::Site && graph.node(id).site.role == Role::Noise) query.values.push_back(id);
  }
  if (query.values.empty()) return;
  const Results results = trial_.run(query, {});
  for (size_t k = 0; k < query.values.size(); ++k) noise_[graph.node(query.values[k]).site.index] = results.values[k];
}

std::vector<NodeId> Reference::links(Role role) const {
  std::vector<NodeId> found;
  std::ranges::copy_if(nodes_, std::back_inserter(found), [&](NodeId id) {
    return computation_.graph.node(id).kind == Kind::Link && computation_.graph.node(id).site.role == role;
  });
  return found;
}

Reference::LinkValues Reference::zeros(Role role) const {
  LinkValues linked;
  for (const NodeId id : links(role)) linked[id].resize(size_of(computation_.graph.node(id).shape));
  return linked;
}

std::vector<Elements> Reference::evaluate_row(const Weights& weights, size_t row, const LinkValues& linked,
                                              std::span<const NodeId> roots) const {
  const auto part = [](const Elements& all, size_t first, size_t count) {
    return Elements(&all[first], &all[first] + count);
  };
  return evaluate(computation_.graph, roots, [&](Site site) -> Elements {
    switch (site.role) {
      case Role::Cells: {
        const int64_t size = size_of(trial_.network.signature.fields[site.index].shape);
        const std::optional<int64_t> offset = trial_.layout.offsets[site.index];
        return offset ? part(trial_.rows[row], *offset, size) : Elements(size, NAN);
      }
      case Role::Weight: return weights[site.index];
      case Role::Mean: return trial_.codings[site.index].mean;
      case Role::Deviation: return trial_.codings[site.index].deviation;
      case Role::Noise: {
        const size_t size = noise_.at(site.index).size() / trial_.rows.size();
        return part(noise_.at(site.index), row * size, size);
      }
      case Role::Training: return {1};
      case Role::First: return {static_cast<double>(std::ranges::count(trial_.sequences, row, &Sequence::first))};
      default: return linked.at(site.index);
    }
  });
}

// What the links of that role hold next.
Reference::LinkValues Reference::fed(const Weights& weights, size_t row, const LinkValues& linked, Role role) const {
  const std::vector<NodeId> ids = links(role);
  std::vector<NodeId> feeds;
  feeds.reserve(ids.size());
  for (const NodeId id : ids) feeds.push_back(computation_.graph.node(id).feeds[0]);
  LinkValues next;
  for (size_t k = 0; Elements & elements : evaluate_row(weights, row, linked, feeds))
    next[ids[k++]] = std::move(elements);
  return next;
}

// All fixed points move at once, whichever is inside which. That ends at the same place if they contract strongly.
void Reference::settle(const Weights& weights, size_t row, LinkValues& linked, Role role) const {
  linked.merge(zeros(role));
  const auto still = [](double a, double b) { return std::abs(a - b) <= 1e-13 * (1 + std::abs(a)); };
  for (int round = 0; round < 1000; ++round) {
    bool moved = false;
    for (auto& [id, next] : fed(weights, row, linked, role)) {
      moved |= !std::ranges::equal(linked[id], next, still);
      linked[id] = std::move(next);
    }
    if (!moved) return;
  }
  fail("the reference did not settle");
}

Results Reference::at(const Weights& weights, int64_t items) const {
  const size_t count = computation_.roots.size() - weights.size();
  Results results = {std::vector<Elements>(count)};
  for (const Elements& weight : weights) results.gradient.emplace_back(weight.size());

  for (uint32_t item = 0; item < items; ++item) {
    const Sequence sequence = trial_.network.recurrent ? trial_.sequences[item] : Sequence{item, 1};
    std::vector<LinkValues> linked = {zeros(Role::Previous)};
    for (size_t step = 0; step < sequence.steps; ++step) {
      settle(weights, sequence.first + step, linked[step], Role::Guess);
      linked.push_back(fed(weights, sequence.first + step, linked[step], Role::Previous));
    }
    std::vector<std::vector<Elements>> steps(sequence.steps);
    LinkValues later = zeros(Role::Later);
    for (size_t step = sequence.steps; step-- > 0;) {
      linked[step].merge(later);
      settle(weights, sequence.first + step, linked[step], Role::Slope);
      steps[step] = evaluate_row(weights, sequence.first + step, linked[step], computation_.roots);
      const bool cut = step % trial_.window.value_or(sequence.steps) == 0;
      later = cut ? zeros(Role::Later) : fed(weights, sequence.first + step, linked[step], Role::Later);
    }
    for (const std::vector<Elements>& found : steps) {
      for (size_t k = 0; k < count; ++k) std::ranges::copy(found[k], std::back_inserter(results.values[k]));
      for (size_t k = 0; Elements & sum : results.gradient)
        std::ranges::transform(sum, found[count + k++], sum.begin(), std::plus());
    }
  }
  return results;
}

}  // namespace netc
