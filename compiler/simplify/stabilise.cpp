// Works through logarithms: a value built from exponentials by sums, products and quotients has a logarithm that can
// be computed without forming it. Patterns on trees alone would miss most ways to spell the same formula.
#include <algorithm>
#include <cmath>

#include "compiler/graph/arrays.hpp"
#include "compiler/simplify/simplify.hpp"

namespace netc {
namespace {

// The greatest element, by which logsumexp shifts.
bool is_shift(Value x) {
  if (const auto guarded = operands_of(x, Op::Select); !guarded.empty()) x = guarded[2];
  return !operands_of(x, Op::Shift).empty();
}

// a − b. Where b is a logsumexp, its shift comes off first: their sum has lost the digits that matter.
Value difference(Value a, Value b) {
  auto parts = operands_of(b, Op::Add);
  if (!parts.empty() && is_shift(parts[1])) std::swap(parts[0], parts[1]);
  return !parts.empty() && is_shift(parts[0]) ? (a - parts[0]) - parts[1] : a - b;
}

// log(exp(a) + exp(b)). Both branches are the whole function, so derivatives of every order are right at a tie.
Value log_of_sum(Value a, Value b) {
  if (a->is(0.0) || b->is(0.0)) return map(Op::Softplus, a + b);
  const Value high = select(less(a, b), b, a), low = select(less(a, b), a, b);
  return high + map(Op::Softplus, select(equal(map(Op::Abs, high), INFINITY), -INFINITY, low - high));
}

class Logarithms {
 public:
  // The logarithm of a value that is provably positive; else none.
  Value of(Value x) { return form_of(x).log; }
  // The same, if that is worth having: it undoes an exponential.
  Value of_exponential(Value x) { return form_of(x).exponential ? of(x) : Value{}; }

 private:
  struct Form {
    Value log;
    bool exponential = false;
  };

  static bool passes_through(Value x) {
    using enum Op;
    return x->kind == Kind::View || x->kind == Kind::Sum || x->is(Add) || x->is(Mul) || x->is(Div) || x->is(Square) ||
           x->is(Sqrt);
  }

  Form form_of(Value root) {
    for (std::vector<Value> open = {root}; !open.empty();) {
      const Value x = open.back();
      const size_t before = open.size();
      for (size_t k = 0; !forms_.contains(x.id) && passes_through(x) && k < x->operands.size(); ++k) {
        if (!forms_.contains(x->operands[k])) open.push_back(x.operand(k));
      }
      if (open.size() > before) continue;
      if (!forms_.contains(x.id)) forms_[x.id] = passes_through(x) ? combine(x) : leaf(x);
      open.pop_back();
    }
    return forms_[root.id];
  }

  static Form leaf(Value x) {
    if (x->is(Op::Exp)) return {x.operand(0), true};
    if (x->is(Op::Sigmoid)) return {-map(Op::Softplus, -x.operand(0)), true};
    if (x->is(Op::Sub) && x.operand(0)->is(1.0)) {
      const auto z = operands_of(x.operand(1), Op::Sigmoid);
      if (!z.empty()) return {-map(Op::Softplus, z[0]), true};
    }
    const bool positive = x->rate == Rate::Constant && x->range.finite && x->range.low > 0;
    return {positive ? map(Op::Log, x) : Value{}};
  }

  Form combine(Value x) {
    std::vector<Value> logs;
    bool exponential = false;
    int64_t elements = 0;
    for (size_t k = 0; k < x->operands.size(); ++k) {
      const Form& form = forms_[x->operands[k]];
      if (!form.log) return {};
      logs.push_back(form.log);
      exponential |= form.exponential;
      elements += size_of(x.operand(k).shape());
    }
    if (x->kind == Kind::Map) return {arithmetic(x->op, logs.front(), logs.back()), exponential};
    // Before differentiation a Sum is a reduction, or only moves elements, or pads them with zeros.
    if (x->kind == Kind::View || elements == size_of(x.shape()))
      return {x.graph->copy(*x.operator->(), logs), exponential};
    const bool reduces = logs.size() == 1 && elements > size_of(x.shape());
    return {reduces ? logsumexp(x.shape(), {logs[0], x->maps[0]}) : Value{}, exponential};
  }

  static Value arithmetic(Op op, Value a, Value b) {
    switch (op) {
      case Op::Add: return log_of_sum(a, b);
      case Op::Mul: return a + b;
      case Op::Div: return difference(a, b);
      case Op::Square: return 2 * a;
      default: return a / 2;
    }
  }

  std::unordered_map<NodeId, Form> forms_;
};

Value stable_quotient(Logarithms& logs, Value a, Value b) {
  const auto terms = operands_of(b, Op::Add);
  const bool is_sum = !terms.empty() || (b->kind == Kind::View ? b.operand(0) : b)->kind == Kind::Sum;
  if (!is_sum || !logs.of_exponential(b)) return {};

  // Equal logarithms mean equal values, whichever side of a view the exponential is on.
  const auto same = [&](Value x, Value y) { return logs.of(x) == logs.of(y); };
  for (size_t k = 0; k < terms.size(); ++k) {
    const Value p = terms[k], q = terms[1 - k], odds = difference(logs.of(p), logs.of(q));
    if (same(a, p)) return map(Op::Sigmoid, odds);
    if (const auto gap = operands_of(a, Op::Sub); !gap.empty() && same(gap[0], p) && same(gap[1], q)) {
      return map(Op::Tanh, odds / 2);
    }
    if (p->kind == Kind::Constant && !logs.of_exponential(a) && !a->is(Op::Sub)) return a / p * map(Op::Sigmoid, odds);
  }
  return logs.of(a) ? map(Op::Exp, difference(logs.of(a), logs.of(b))) : Value{};
}

bool is_logarithm(const Graph& graph, NodeId id) {
  while (graph.node(id).kind == Kind::View || graph.node(id).is(Op::Neg)) id = graph.node(id).operands[0];
  return graph.node(id).is(Op::Log) || graph.node(id).is(Op::Log1p);
}

}  // namespace

Computation stabilise(const Computation& computation) {
  const Graph& from = computation.graph;
  Logarithms logs;
  return rewrite(computation, [&](Graph&, NodeId old, const std::vector<Value>& x) -> Value {
    const Node& node = from.node(old);
    if (node.is(Op::Log)) return logs.of_exponential(x[0]);
    if (node.is(Op::Log1p)) return logs.of_exponential(1 + x[0]);
    if (node.is(Op::Div)) return stable_quotient(logs, x[0], x[1]);
    if (node.is(Op::Sub)) return difference(x[0], x[1]);
    for (size_t k = 0; node.is(Op::Mul) && k < 2; ++k) {
      if (is_logarithm(from, node.operands[k])) return map(Op::Scale, {x[1 - k], x[k]});
    }
    return {};
  });
}

}  // namespace netc
