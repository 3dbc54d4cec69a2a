#include "compiler/sparse.hpp"

namespace netc {
namespace {

// The scatters that a gradient is the total of; none if it has any other part.
std::vector<NodeId> scatters_of(const Graph& graph, NodeId gradient) {
  std::vector<NodeId> scatters;
  for (std::vector<NodeId> waiting = {gradient}; !waiting.empty();) {
    const NodeId id = waiting.back();
    const Node& node = graph.node(id);
    waiting.pop_back();
    if (node.is(Kind::Scatter) && node.rate == Rate::Pattern) {
      scatters.push_back(id);
    } else if (node.is(Kind::Total) || node.is(Op::Add)) {
      waiting.insert(waiting.end(), node.operands.begin(), node.operands.end());
    } else {
      return {};
    }
  }
  return scatters;
}

SparsePiece add_piece(Computation& computation, const Node& scatter, const Layout& weight) {
  std::vector<NodeId>& roots = computation.roots;
  SparsePiece piece = {roots.size(), roots.size() + 1, {}, weight.strides[scatter.axis]};
  roots.insert(roots.end(), scatter.operands.begin(), scatter.operands.end());
  const Shape& domain = computation.graph.node(scatter.operands[0]).shape;
  const Affine place = flat_index(scatter.maps[0], weight.strides, domain.size());
  for_each_point(domain, [&](const Shape& point) { piece.positions.push_back(weight.offset + place.at(point)); });
  return piece;
}

}  // namespace

Sparsity make_sparse(Job& job, const ParameterLayout& parameters, int64_t patterns) {
  constexpr int64_t cost_of_a_piece = 16;  // of one element, against one of a dense update
  Graph& graph = job.computation.graph;
  Sparsity sparsity;
  bool follows_dense = false;
  for (size_t root = 1; root <= parameters.trained.size(); ++root) {
    const Layout& weight = parameters.weight(parameters.trained[root - 1]);
    const std::vector<NodeId> scatters = scatters_of(graph, job.computation.roots[root]);
    int64_t touched = 0;
    for (const NodeId id : scatters) touched += size_of(graph[id].operand(0).shape());
    const bool dense = scatters.empty() || weight.size / touched / cost_of_a_piece < patterns;
    if (dense && !follows_dense) sparsity.dense_runs.emplace_back(parameters).weights_offset = weight.offset;
    follows_dense = dense;
    if (dense) {
      ParameterLayout& run = sparsity.dense_runs.back();
      run.weights_size = weight.offset + weight.size - run.weights_offset;
      continue;
    }
    for (const NodeId id : scatters) sparsity.pieces.push_back(add_piece(job.computation, graph.node(id), weight));
    job.computation.roots[root] = job.computation.roots[0];
    job.results.erase(root);
  }
  return sparsity;
}

}  // namespace netc
