#include "compiler/draw/idioms.hpp"

#include <algorithm>

#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

size_t axes_in(const Affine& index) { return index.strides.size() - std::ranges::count(index.strides, 0); }

std::string spell_index(const Affine& index, const Shape& domain, int64_t extent) {
  int64_t first = index.offset, last = index.offset;
  for (size_t axis = 0; axis < domain.size(); ++axis) {
    (index.strides[axis] < 0 ? first : last) += index.strides[axis] * (domain[axis] - 1);
  }
  if (first == 0 && last == extent - 1) return ":";
  return first == last ? std::to_string(first) : fmt::format("{}:{}", first, last + 1);
}

std::string spell_subscript(Value view) {
  std::vector<std::string> indices;
  for (const Affine& index : view->maps[0]) {
    indices.push_back(spell_index(index, view.shape(), view.operand(0).shape()[indices.size()]));
  }
  while (!indices.empty() && indices.back() == ":") indices.pop_back();
  return indices.empty() ? "" : fmt::format("[{}]", fmt::join(indices, ", "));
}

// The axes of its own shape along which x varies.
std::vector<size_t> varying_axes(Value x) {
  std::vector<size_t> axes;
  for (size_t axis = 0; x->kind != Kind::Constant && axis < x.rank(); ++axis) {
    if (x.shape()[axis] > 1 && (x->kind != Kind::View || uses_axis(x->maps[0], axis))) axes.push_back(axis);
  }
  return axes;
}

// Equal nodes are merged, so building an idiom again from a likely argument gives the very node that holds it.
void add_softmaxes(Value greatest, std::map<NodeId, Idiom>& idioms) {
  const Value x = greatest.operand(0);
  const Value total = logsumexp(greatest.shape(), {x, greatest->maps[0]});
  idioms[total.id] = {"logsumexp", "softmax({0})", x.id};
  for (const Value logarithms :
       {x - x.graph->view(total, x.shape(), greatest->maps[0]), log_softmax(x, x.rank() - 1, 1)}) {
    idioms[map(Op::Exp, logarithms).id] = {"softmax", "diag({1}) − {1} ⊗ {1}", x.id};
  }
}

void add_products(Value x, std::map<NodeId, Idiom>& idioms) {
  const auto add = [&](Value product) {
    const Value result = Reading(product).source;
    if (result != x) idioms[result.id] = {"Π", "Π of the others", x.id};
  };
  for (size_t axis = 0; axis < x.rank(); ++axis) add(product_over(x, axis, 1));
  add(product_over(x, 0, x.rank()));
}

}  // namespace

Reading::Reading(Value x) : source(x) {
  for (; only_moves(source); source = source.operand(0)) {
    if (source->kind != Kind::View) continue;
    const bool splits_axes = std::ranges::any_of(source->maps[0], [](const Affine& i) { return axes_in(i) > 1; });
    const bool reshapes = source.operand(0).rank() == 1 && size_of(source.shape()) == source.operand(0).shape()[0];
    if (splits_axes && !reshapes && !only_moves(source.operand(0))) {
      windows = true;
    } else {
      subscript = spell_subscript(source) + subscript;
    }
  }
}

bool only_moves(Value x) {
  if (x->kind == Kind::View) return true;
  return x->kind == Kind::Sum && x->operands.size() == 1 && size_of(x.operand(0).shape()) == size_of(x.shape());
}

bool is_reduction(Value x) {
  return x->kind == Kind::Sum && x->operands.size() == 1 && size_of(x.operand(0).shape()) > size_of(x.shape());
}

bool is_matrix_product(Value sum, Value left, Value right) {
  const std::vector<size_t> a = varying_axes(left), b = varying_axes(right);
  if (a.empty() || b.empty() || a.back() != b.front() || uses_axis(sum->maps[0], a.back())) return false;
  return size_of(sum.shape()) * left.shape()[a.back()] == size_of(left.shape());
}

std::map<NodeId, Idiom> find_idioms(Graph& graph, std::span<const NodeId> nodes) {
  std::map<NodeId, Idiom> idioms;
  for (const NodeId id : nodes) {
    const Value x = graph[id];
    if (x->is(Op::Shift) && x.operand(0)->kind == Kind::Max) add_softmaxes(x.operand(0), idioms);
    if (!x->is(Op::Mul) || x.operand(0)->kind != Kind::View || x.operand(1)->kind != Kind::View) continue;
    if (const Value halved = x.operand(0).operand(0); halved == x.operand(1).operand(0)) add_products(halved, idioms);
  }
  return idioms;
}

}  // namespace netc
