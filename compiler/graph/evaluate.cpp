#include "compiler/graph/evaluate.hpp"

#include <cassert>

#include "grammar/error.hpp"

namespace netc {
namespace {

class Evaluator {
 public:
  Evaluator(const Graph& graph, const SiteReader& read) : graph_(graph), read_(read) {}

  std::vector<Elements> run(std::span<const NodeId> roots) {
    const std::vector<NodeId> order = ancestors_in_step(graph_, roots);
    std::unordered_map<NodeId, size_t> uses;
    for (const NodeId root : roots) ++uses[root];
    for (const NodeId id : order) {
      for (const NodeId operand : graph_.node(id).operands) ++uses[operand];
    }
    for (const NodeId id : order) {
      values_[id] = compute(id);
      for (const NodeId operand : graph_.node(id).operands) {
        if (--uses[operand] == 0) values_.erase(operand);
      }
    }
    std::vector<Elements> results;
    for (const NodeId root : roots) results.push_back(values_[root]);
    return results;
  }

 private:
  const Elements& operand(const Node& node, size_t k) {
    return values_.at(node.operands[std::min(k, node.operands.size() - 1)]);
  }

  // Calls visit(i, j) for each position i in the domain, with the position j in the array that the k-th map picks.
  template <class Visit>
  void pair_up(const Node& node, size_t k, const Shape& domain, const Shape& array, Visit visit) {
    const Few<int64_t> strides = row_major_strides(array);
    const Affine flat = flat_index(node.maps[k], strides, domain.size());
    const Elements* pick = node.kind == Kind::Lookup || node.kind == Kind::Scatter ? &operand(node, 1) : nullptr;
    int64_t i = 0;
    for_each_point(domain, [&](const auto& point) {
      visit(i, flat.at(point) + (pick ? static_cast<int64_t>((*pick)[i]) * strides[node.axis] : 0));
      ++i;
    });
  }

  Elements compute(NodeId id) {
    const Node& node = graph_.node(id);
    constexpr int64_t most_elements = 400'000'000;
    if (size_of(node.shape) > most_elements) fail("a step of shape {} is too large to evaluate", to_string(node.shape));
    const auto shape_of = [&](size_t k) -> const Shape& { return graph_.node(node.operands[k]).shape; };
    Elements out(size_of(node.shape), node.kind == Kind::Max ? -std::numeric_limits<double>::infinity() : node.number);
    switch (node.kind) {
      case Kind::Constant: break;
      case Kind::Table: return *node.elements;
      case Kind::Iota: std::iota(out.begin(), out.end(), 0.0); break;
      case Kind::Site: return read_(node.site);
      case Kind::Link: return read_({node.site.role, id});
      case Kind::Map: {
        const Elements &a = operand(node, 0), &b = operand(node, 1), &c = operand(node, 2);
        for (size_t i = 0; i < out.size(); ++i) out[i] = apply(node.op, a[i], b[i], c[i]);
        break;
      }
      case Kind::View:
      case Kind::Lookup: {
        const Elements& source = operand(node, 0);
        pair_up(node, 0, node.shape, shape_of(0), [&](int64_t i, int64_t j) { out[i] = source.at(j); });
        break;
      }
      case Kind::Sum:
      case Kind::Scatter:
      case Kind::Max:
        for (size_t k = 0; k < node.maps.size(); ++k) {
          const Elements& source = operand(node, k);
          const Op op = node.kind == Kind::Max ? Op::Max : Op::Add;
          pair_up(node, k, shape_of(k), node.shape,
                  [&](int64_t i, int64_t j) { out.at(j) = apply(op, out.at(j), source[i]); });
        }
        break;
      case Kind::Total:
      case Kind::Mark: return operand(node, 0);
      case Kind::Derivative: assert(false && "expand derivatives before evaluating");
    }
    return out;
  }

  const Graph& graph_;
  const SiteReader& read_;
  std::unordered_map<NodeId, Elements> values_;
};

}  // namespace

std::vector<Elements> evaluate(const Graph& graph, std::span<const NodeId> roots, const SiteReader& read) {
  return Evaluator(graph, read).run(roots);
}

}  // namespace netc
