// Respells a model for drawing. The result is the same function, on a pattern with no empty target.
#include <algorithm>

#include "compiler/draw/diagram.hpp"
#include "compiler/draw/idioms.hpp"
#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

class Respelling {
 public:
  explicit Respelling(const Network& network) : from_(network.graph), fields_(network.signature.fields) {
    for (const Network::Output& output : network.outputs) {
      if (fields_[output.field].classes > 0) class_outputs_.push_back(output.node);
    }
  }

  Value operator()(Graph& to, NodeId old, std::vector<Value> operands) {
    const Node& node = from_.node(old);
    if (node.kind == Kind::Site) return named_site(to, node.site, node.shape);
    if (std::ranges::count(class_outputs_, old) > 0) return class_output(to, old, operands[0]);
    if (node.kind == Kind::Mark && operands[0]->settles()) return operands[0];
    if (node.kind != Kind::Map) return {};
    if (node.is(Op::Select) && operands[1]->is(0.0) && is_first_step(operands[0])) return operands[2];
    if (const Value test = node.is(Op::Equal) ? test_of_cells(operands[0], operands[1]) : Value{}) return test;
    if (const Value sigmoid = node.is(Op::Div) ? as_sigmoid(operands[0], operands[1]) : Value{}) return sigmoid;
    if (const Value sum = operands[0]; node.is(Op::Neg) && sum->kind == Kind::Sum && sum->operands.size() == 1) {
      return to.sum(sum.shape(), {{-sum.operand(0), sum->maps[0]}});
    }
    for (Value& x : operands) x = logarithms_.contains(x.id) ? logarithms_[x.id] : x;
    return to.copy(node, operands);
  }

 private:
  Value named_site(Graph& to, Site site, const Shape& shape) const {
    if (site.role == Role::Training) return to.constant(1);
    const Value value = to.site(site, shape);
    to.set_name(value.id, site_name(site));
    return value;
  }

  std::string site_name(Site site) const {
    const auto of_field = [&](const char* function) {
      return fmt::format("{}({})", function, fields_[site.index].name);
    };
    switch (site.role) {
      case Role::Cells: return fields_[site.index].is_target ? of_field("target") : fields_[site.index].name;
      case Role::Live: return of_field("known");
      case Role::Mean: return of_field("mean_of");
      case Role::Deviation: return of_field("deviation_of");
      case Role::Noise: return "noise";
      case Role::First: return "first step";
      default: return "";
    }
  }

  // The error reads a class's logarithms from before the softmax. In the picture it takes them from the output.
  Value class_output(Graph& to, NodeId old, Value probabilities) {
    const Value output = to.mark(probabilities, from_.name(old));
    if (probabilities->is(Op::Exp)) logarithms_[probabilities->operands[0]] = map(Op::Log, output);
    return output;
  }

  // Raw cells are compared only with themselves, to find the empty ones, and with each class, for a one-hot vector.
  Value test_of_cells(Value a, Value b) const {
    const Value cells = a->kind == Kind::View ? a.operand(0) : a;
    if (cells->kind != Kind::Site || cells->site.role != Role::Cells) return {};
    const Field& field = fields_[cells->site.index];
    if (a != b) return field.classes > 0 ? named_site(*a.graph, cells->site, a.shape()) : Value{};
    if (field.has_else) return named_site(*a.graph, {Role::Live, cells->site.index}, a.shape());
    return a.graph->constant(1, a.shape());
  }

  // A state that starts at 0 is drawn as a bare edge.
  static bool is_first_step(Value x) {
    const Value flag = Reading(x).source;
    return flag->kind == Kind::Site && flag->site.role == Role::First;
  }

  static Value as_sigmoid(Value a, Value b) {
    for (size_t k = 0; a->is(1.0) && b->is(Op::Add) && k < 2; ++k) {
      if (b.operand(k)->is(Op::Exp) && b.operand(1 - k)->is(1.0)) return map(Op::Sigmoid, -b.operand(k).operand(0));
    }
    return {};
  }

  const Graph& from_;
  const std::vector<Field>& fields_;
  std::vector<NodeId> class_outputs_;
  std::unordered_map<NodeId, Value> logarithms_;
};

// A cycle may be fed from just before a value's name. In the picture it leaves from the named unit.
void feed_from_names(Computation& computation) {
  Graph& graph = computation.graph;
  std::unordered_map<NodeId, NodeId> names;
  for (const NodeId root : computation.roots) {
    if (graph.node(root).kind == Kind::Mark) names.emplace(graph.node(root).operands[0], root);
  }
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Few<NodeId>& feeds = graph.node(id).feeds;
    if (feeds.empty() || graph.node(feeds[0]).kind == Kind::Mark || !names.contains(feeds[0])) continue;
    graph.feed(graph[id], {names[feeds[0]]});
  }
}

}  // namespace

Computation textbook_form(const Network& network, bool with_error) {
  std::vector<NodeId> roots;
  roots.reserve(network.values.size());
  for (const Network::Named& value : network.values) roots.push_back(value.node);
  for (size_t k = 0; with_error && k < network.terms.size(); ++k) roots.push_back(network.terms[k].node);
  Computation computation = rewrite(network.graph, roots, Respelling(network));
  feed_from_names(computation);
  if (!with_error) return computation;

  Graph& graph = computation.graph;
  Value error = graph.constant(0);
  for (size_t k = 0; k < network.terms.size(); ++k) {
    NodeId& root = computation.roots[network.values.size() + k];
    const std::string& name = network.terms[k].name;
    if (network.terms.size() > 1)
      root = graph.mark(graph[root], fmt::format("E({})", name.empty() ? std::to_string(k + 1) : name)).id;
    error = error + graph[root];
  }
  computation.roots.resize(network.values.size());
  computation.roots.push_back(graph.mark(error, "E").id);
  return computation;
}

}  // namespace netc
