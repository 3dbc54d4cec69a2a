#include "compiler/graph/print.hpp"

#include <array>

namespace netc {
namespace {

std::string axis_name(size_t axis) {
  constexpr std::string_view letters = "ijklmnpq";
  return axis < letters.size() ? std::string(1, letters[axis]) : fmt::format("i{}", axis);
}

std::string to_string(const Affine& index) {
  std::string text;
  const auto add = [&](int64_t factor, const std::string& name) {
    text += factor < 0 ? "-" : text.empty() ? "" : "+";
    text += (std::abs(factor) == 1 && !name.empty() ? "" : std::to_string(std::abs(factor))) + name;
  };
  for (size_t axis = 0; axis < index.strides.size(); ++axis) {
    if (index.strides[axis] != 0) add(index.strides[axis], axis_name(axis));
  }
  if (index.offset != 0 || text.empty()) add(index.offset, "");
  return text;
}

std::string_view name_of(Role role) {
  static constexpr std::array roles = {"cells", "weight",   "mean",  "deviation", "noise",    "training",
                                       "live",  "first",    "key",   "tangent",   "gradient", "moment",
                                       "knob",  "previous", "later", "guess",     "slope"};
  static_assert(roles.size() == static_cast<size_t>(Role::Slope) + 1);
  return roles[static_cast<size_t>(role)];
}

class Printer {
 public:
  explicit Printer(const Graph& graph) : graph_(graph) {}

  std::string name(NodeId id) const {
    const Node& node = graph_.node(id);
    return node.kind == Kind::Constant ? fmt::to_string(node.number) : fmt::format("%{}", id);
  }

  std::string definition(const Node& node) const {
    std::vector<std::string> x;
    x.reserve(node.operands.size());
    for (const NodeId operand : node.operands) x.push_back(name(operand));
    switch (node.kind) {
      case Kind::Constant: return fmt::to_string(node.number);
      case Kind::Table: return fmt::format("table {}", fmt::join(*node.elements, " "));
      case Kind::Iota: return "iota";
      case Kind::Site: return netc::to_string(node.site);
      case Kind::Map: return fmt::format("{} {}", name_of(node.op), fmt::join(x, " "));
      case Kind::View:
      case Kind::Lookup: return x[0] + subscript(node, 0);
      case Kind::Sum:
      case Kind::Scatter:
      case Kind::Max:
        for (size_t k = 0; k < node.maps.size(); ++k) x[k] += " into " + subscript(node, k);
        x.resize(node.maps.size());
        return fmt::format("{} {}", node.kind == Kind::Max ? "max" : "sum", fmt::join(x, ", "));
      case Kind::Total: return "total " + x[0];
      case Kind::Mark: return x[0];
      case Kind::Link: return fmt::format("{} {}", name_of(node.site.role), name(node.feeds[0]));
      case Kind::Derivative: return fmt::format("deriv {}", fmt::join(x, " "));
    }
    __builtin_unreachable();
  }

 private:
  std::string subscript(const Node& node, size_t k) const {
    std::vector<std::string> indices;
    for (const Affine& index : node.maps[k]) indices.push_back(to_string(index));
    if (node.kind == Kind::Lookup || node.kind == Kind::Scatter) indices[node.axis] += "+" + name(node.operands[1]);
    return fmt::format("[{}]", fmt::join(indices, ", "));
  }

  const Graph& graph_;
};

}  // namespace

std::string to_string(Site site) { return fmt::format("{} {}", name_of(site.role), site.index); }

std::string to_string(const Computation& computation) {
  const Graph& graph = computation.graph;
  const Printer printer(graph);
  std::string text;
  for (const NodeId id : ancestors(graph, computation.roots)) {
    const Node& node = graph.node(id);
    if (node.kind == Kind::Constant) continue;
    const std::string line = fmt::format("{}{} = {}", printer.name(id), node.shape.empty() ? "" : to_string(node.shape),
                                         printer.definition(node));
    text += graph.name(id).empty() ? line + "\n" : fmt::format("{:48} # {}\n", line, graph.name(id));
  }
  text += "return";
  for (const NodeId root : computation.roots) text += " " + printer.name(root);
  return text + "\n";
}

}  // namespace netc
