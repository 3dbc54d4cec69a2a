// Expands the `deriv` of the language.
#include "compiler/derive/derive.hpp"
#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

// Seeds each element of `at` after its leading axes in a direction of its own.
Seed unit_directions(Value at, const Shape& directions) {
  const Shape shape = join(directions, at.shape());
  Value unit = at.graph->constant(1, shape);
  for (size_t axis = 0; axis < directions.size(); ++axis) {
    const size_t own_axis = shape.size() - directions.size() + axis;
    unit = unit * equal(index_along(*at.graph, shape, axis), index_along(*at.graph, shape, own_axis));
  }
  return {at, unit};
}

}  // namespace

Value jacobian(Value u, Value x, size_t leading, Mode mode, Reach reach) {
  const Shape of_u(u.shape().begin() + leading, u.shape().end()), of_x(x.shape().begin() + leading, x.shape().end());
  const Shape shape = join(u.shape(), of_x);
  const IndexMap shared = axes_map(0, leading, shape.size()), u_axes = axes_map(leading, of_u.size(), shape.size()),
                 x_axes = axes_map(u.rank(), of_x.size(), shape.size());

  const bool forward = mode == Mode::Forward;
  const Seed seed = forward ? unit_directions(x, of_x) : unit_directions(u, of_u);
  const Value result =
      forward ? push_forward(u, {&seed, 1}, reach, of_x) : pull_back(seed, {&x, 1}, reach, Over::Pattern)[0];
  IndexMap index = forward ? x_axes : u_axes;
  for (const IndexMap& more : {shared, forward ? u_axes : x_axes}) index.insert(index.end(), more.begin(), more.end());
  return u.graph->view(result, shape, std::move(index));
}

Computation expand_derivatives(const Computation& computation) {
  return rewrite(computation, [&](Graph&, NodeId old, const std::vector<Value>& operands) {
    const Node& node = computation.graph.node(old);
    if (node.kind != Kind::Derivative) return Value{};
    const Value u = operands[0], x = operands[1];
    return jacobian(u, x, node.axis, size_of(x.shape()) <= size_of(u.shape()) ? Mode::Forward : Mode::Reverse,
                    Reach::Step);
  });
}

}  // namespace netc
