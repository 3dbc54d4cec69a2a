// Array arithmetic, spelt in the graph's few kinds of node.
#pragma once

#include "compiler/graph/graph.hpp"

namespace netc {

// An operand of element-wise arithmetic: a value, or a number that takes the shape of the others.
struct Operand {
  Operand(Value value) : value(value) {}
  Operand(double number) : number(number) {}
  Value value;
  double number = 0;
};

// At least one operand is a value, and all values have one shape.
Value map(Op op, std::initializer_list<Operand> operands);
inline Value map(Op op, Value a) { return a.graph->map(op, {a}); }

inline Value operator-(Value a) { return map(Op::Neg, a); }
inline Value operator+(Operand a, Operand b) { return map(Op::Add, {a, b}); }
inline Value operator-(Operand a, Operand b) { return map(Op::Sub, {a, b}); }
inline Value operator*(Operand a, Operand b) { return map(Op::Mul, {a, b}); }
inline Value operator/(Operand a, Operand b) { return map(Op::Div, {a, b}); }
inline Value less(Operand a, Operand b) { return map(Op::Less, {a, b}); }
inline Value equal(Operand a, Operand b) { return map(Op::Equal, {a, b}); }
inline Value select(Value condition, Operand yes, Operand no) { return map(Op::Select, {condition, yes, no}); }

// Repeats x to fill `shape`, in which x's own axes start at `first`.
Value broadcast(Value x, const Shape& shape, size_t first);
// The same, with x's axes last.
inline Value broadcast(Value x, const Shape& shape) { return broadcast(x, shape, shape.size() - x.rank()); }

// Each element's index along one axis.
Value index_along(Graph& graph, const Shape& shape, size_t axis);

// Gives the axes from `first` on a new shape of the same size, in row-major order.
Value reshape(Value x, const Shape& trailing, size_t first = 0);

// Elements start … start + count − 1 of one axis.
Value slice(Value x, size_t axis, int64_t start, int64_t count);

// The operands of x, in x's shape, if x is `op` or a view of it; else none.
std::vector<Value> operands_of(Value x, Op op);

// These remove the `count` axes from `first` on.
Value sum_over(Value x, size_t first, size_t count);
Value max_over(Value x, size_t first, size_t count);
Value product_over(Value x, size_t first, size_t count);
Value logsumexp_over(Value x, size_t first, size_t count);
Value logsumexp(const Shape& shape, const Piece& piece);  // over the axes that the piece's target drops
inline Value sum_all(Value x) { return sum_over(x, 0, x.rank()); }

// x − logsumexp(x) over those axes, which stay. It keeps its digits where x is large.
Value log_softmax(Value x, size_t first, size_t count);

// Adds a last axis of `classes` elements: 1 at the index, else 0. All are 0 for a NaN.
Value one_hot(Value index, int64_t classes);

}  // namespace netc
