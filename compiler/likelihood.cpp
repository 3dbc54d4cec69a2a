#include "compiler/likelihood.hpp"

#include <algorithm>

#include "grammar/error.hpp"

namespace netc {
namespace {

using Nodes = std::unordered_set<NodeId>;

// `moving` are the nodes that depend on the weights, and `logarithms` those of them that are past the `log`.
bool is_allowed(const Node& node, const Nodes& moving, const Nodes& logarithms, bool is_logarithm) {
  const auto moves = [&](size_t k) { return moving.contains(node.operands[k]); };
  const auto is_before = [&](NodeId id) { return moving.contains(id) && !logarithms.contains(id); };
  if (node.is(Op::Log)) return is_before(node.operands[0]);
  if (is_logarithm && std::ranges::any_of(node.operands, is_before)) return false;
  if (node.kind == Kind::Lookup) return !moves(1);
  if (node.kind != Kind::Map) return node.kind != Kind::Max && node.kind != Kind::Derivative && !node.settles();
  switch (node.op) {
    case Op::Add: return true;
    case Op::Neg:
    case Op::Sub: return is_logarithm;
    case Op::Mul:
    case Op::Scale: return !is_logarithm || !moves(0) || !moves(1);
    case Op::Div: return !is_logarithm || !moves(1);
    case Op::Square: return !is_logarithm;
    case Op::Pow: return !is_logarithm && !moves(1);
    case Op::Select: return !moves(0);
    default: return false;
  }
}

std::string describe(const Node& node, bool is_logarithm) {
  if (is_logarithm) return "a `log` that is not the last step";
  if (node.is(Op::Neg) || node.is(Op::Sub)) return "a difference";
  if (node.kind == Kind::Map) return is_comparison(node.op) ? "a comparison" : fmt::format("`{}`", name_of(node.op));
  return node.kind == Kind::Max ? "`max` or `softmax`" : node.settles() ? "`settle`" : "`deriv`";
}

[[noreturn]] void refuse(const Weight& weight, const std::string& problem) {
  fail(
      "error: `baum_welch` cannot train `{}`, which {}\n  hint: each weight must be probabilities along its last axis, "
      "and reach the error only through sums, products, quotients and a last `log`; `freeze` the others, or use "
      "`lbfgs`",
      weight.name, problem);
}

}  // namespace

void require_likelihood(const Network& network, std::span<const uint32_t> weights) {
  const Graph& graph = network.graph;
  for (const uint32_t k : weights) {
    if (network.signature.weights[k].shape.empty()) refuse(network.signature.weights[k], "has no axis");
  }
  const auto is_trained = [&](NodeId id) {
    const Node& node = graph.node(id);
    return node.kind == Kind::Site && node.site.role == Role::Weight &&
           std::ranges::binary_search(weights, node.site.index);
  };
  const auto weight_behind = [&](NodeId id) -> const Weight& {
    const std::vector<NodeId> sources = ancestors(graph, {&id, 1});
    return network.signature.weights[graph.node(*std::ranges::find_if(sources, is_trained)).site.index];
  };

  const std::vector<NodeId> terms = network.term_nodes();
  std::vector<NodeId> sites, logs;
  const std::vector<NodeId> nodes = ancestors(graph, terms);
  std::ranges::copy_if(nodes, std::back_inserter(sites), is_trained);
  const Nodes moving = descendants(graph, nodes, sites);
  std::ranges::copy_if(nodes, std::back_inserter(logs),
                       [&](NodeId id) { return graph.node(id).is(Op::Log) && moving.contains(id); });
  const Nodes logarithms = descendants(graph, nodes, logs);

  for (const NodeId id : nodes) {
    if (!moving.contains(id) || is_allowed(graph.node(id), moving, logarithms, logarithms.contains(id))) continue;
    refuse(weight_behind(id), "reaches the error through " + describe(graph.node(id), logarithms.contains(id)));
  }
  for (const NodeId id : terms) {
    if (moving.contains(id) && !logarithms.contains(id)) refuse(weight_behind(id), "reaches the error with no `log`");
  }
}

}  // namespace netc
