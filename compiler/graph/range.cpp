#include "compiler/graph/range.hpp"

#include <algorithm>
#include <cmath>

namespace netc {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
constexpr Range anything = {.finite = false};

// These hold in f32, and so in f64.
constexpr double largest = 1e38, smallest = 1e-37, largest_exponent = 87;

Range exactly(double x) { return std::abs(x) <= largest ? Range{x, x} : anything; }
Range hull(Range a, Range b) { return {std::min(a.low, b.low), std::max(a.high, b.high), a.finite && b.finite}; }
Range negated(Range a) { return {-a.high, -a.low}; }
Range magnitude(Range a) { return {std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high)}; }
Range rising(Op op, Range a) { return {apply(op, a.low), apply(op, a.high)}; }

Range product(Range a, Range b) {
  const auto times = [](double x, double y) { return apply(Op::Absorb, x, y); };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  return {low, high};
}

// Of a sum of any number of such elements, none included.
Range repeated(Range a) { return {a.low < 0 ? -unbounded : 0, a.high > 0 ? unbounded : 0, a.finite}; }

Range range_of(Op op, Range a, Range b, Range c) {
  using enum Op;
  if (is_comparison(op)) return {0, 1};
  if (op == Select) return hull(b, c);
  if (op == Stated) return a;
  if (!a.finite || !b.finite) return anything;
  switch (op) {
    case Neg: return negated(a);
    case Square: return rising(op, magnitude(a));
    case Abs: return magnitude(a);
    case Sign:
    case Floor:
    case Atan:
    case Tanh:
    case Erf:
    case Sigmoid:
    case Softplus:
    case Shift:
    case Stop: return rising(op, a);
    case Sqrt: return a.low >= 0 ? rising(op, a) : anything;
    case Exp:
    case Expm1: return a.high <= largest_exponent ? rising(op, a) : anything;
    case Log: return a.low >= smallest ? rising(op, a) : anything;
    case Log1p: return a.low > -0.999 ? rising(op, a) : anything;
    case Sin:
    case Cos: return {-1, 1};
    case Add: return {a.low + b.low, a.high + b.high};
    case Sub: return {a.low - b.high, a.high - b.low};
    case Mul:
    case Scale:
    case Absorb: return product(a, b);
    case Div: return magnitude(b).low >= smallest ? product(a, {1 / b.high, 1 / b.low}) : anything;
    case Max:
    case Min: return {apply(op, a.low, b.low), apply(op, a.high, b.high)};
    case Atan2: return {-4, 4};
    case Hash: return {0, hash_range};
    default: return anything;
  }
}

}  // namespace

Range range_of(const Graph& graph, const Node& node) {
  const auto operand = [&](size_t k) { return graph.node(node.operands[std::min(k, node.operands.size() - 1)]).range; };
  switch (node.kind) {
    case Kind::Constant: return exactly(node.number);
    case Kind::Table: {
      Range range = exactly(node.elements->front());
      for (const double element : *node.elements) range = hull(range, exactly(element));
      return range;
    }
    case Kind::Iota: return {0, static_cast<double>(node.shape[0] - 1)};
    case Kind::Site:
      // Cells may be NaN, but only until a Select or a comparison has dealt with that.
      if (node.site.role == Role::Noise) return {0.5 / hash_range, 1};
      if (node.site.role == Role::Previous) return {.finite = false};
      return node.site.role == Role::Deviation ? Range{.low = smallest} : Range{};
    case Kind::Map: return range_of(node.op, operand(0), operand(1), operand(2));
    case Kind::Sum: {
      Range range = operand(0);
      for (size_t k = 1; k < node.operands.size(); ++k) range = hull(range, operand(k));
      return repeated(range);
    }
    case Kind::Scatter:
    case Kind::Total: return repeated(operand(0));
    case Kind::View:
    case Kind::Max:
    case Kind::Lookup:
    case Kind::Mark: return operand(0);
    case Kind::Derivative: return anything;
    case Kind::Link: return node.range;
  }
  __builtin_unreachable();
}

}  // namespace netc
