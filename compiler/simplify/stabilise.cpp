// Works through logarithms: a value built from exponentials by sums, products and quotients has a logarithm that can
// be computed without forming it. Patterns on trees alone would miss most ways to spell the same formula.
#include <algorithm>
#include <cmath>

#include "compiler/graph/arrays.hpp"
#include "compiler/simplify/simplify.hpp"

namespace netc {
namespace {

Value behind_view(Value x) { return x->kind == Kind::View ? x.operand(0) : x; }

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

// The sum inside a logsumexp, which is stable already.
bool is_shifted_sum(Value x) {
  if (x->kind != Kind::Sum || x->operands.size() != 1 || !x.operand(0)->is(Op::Exp)) return false;
  const Value exponent = x.operand(0).operand(0);
  return exponent->is(Op::Sub) && is_shift(exponent.operand(1));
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

// (p − q) / (p + q) as a tanh, if `a` is a multiple of that difference; else none.
Value as_tanh(Logarithms& logs, Value a, Value log_p, Value log_q) {
  Value factor = a.graph->constant(1, a.shape());
  if (const auto factors = operands_of(a, Op::Mul); !factors.empty()) {
    const size_t fixed = factors[0]->kind == Kind::Constant ? 0 : 1;
    if (factors[fixed]->kind != Kind::Constant) return {};
    factor = factors[fixed], a = factors[1 - fixed];
  }
  if (const auto negated = operands_of(a, Op::Neg); !negated.empty()) factor = -factor, a = negated[0];

  const auto gap = operands_of(a, Op::Sub), exponent = operands_of(a, Op::Expm1);
  if (gap.empty() && exponent.empty()) return {};
  // Equal logarithms mean equal values, whichever side of a view the exponential is on.
  const auto [plus, minus] = gap.empty() ? std::pair(exponent[0], a.graph->constant(0, a.shape()))
                                         : std::pair(logs.of(gap[0]), logs.of(gap[1]));
  const bool matches = (plus == log_p && minus == log_q) || (plus == log_q && minus == log_p);
  return matches ? factor * map(Op::Tanh, difference(plus, minus) / 2) : Value{};
}

Value stable_quotient(Logarithms& logs, Value a, Value b) {
  const auto terms = operands_of(b, Op::Add);
  const bool is_sum = !terms.empty() || behind_view(b)->kind == Kind::Sum;
  if (!is_sum || !logs.of_exponential(b)) return {};

  if (const Value tanh = terms.empty() ? Value{} : as_tanh(logs, a, logs.of(terms[0]), logs.of(terms[1]))) return tanh;
  for (size_t k = 0; k < terms.size(); ++k) {
    const Value p = terms[k], q = terms[1 - k], odds = difference(logs.of(p), logs.of(q));
    if (logs.of(a) == logs.of(p)) return map(Op::Sigmoid, odds);
    if (p->kind == Kind::Constant && !logs.of_exponential(a)) return a / p * map(Op::Sigmoid, odds);
  }
  return logs.of(a) ? map(Op::Exp, difference(logs.of(a), logs.of(b))) : Value{};
}

class Stabiliser {
 public:
  explicit Stabiliser(const Graph& from) : from_(from), is_logarithm_(from.size()) {}

  Value operator()(Graph& to, NodeId old, const std::vector<Value>& x) {
    const Node& node = from_.node(old);
    is_logarithm_[old] = is_logarithm(node);
    if (node.kind == Kind::View) return from_one_piece(to.copy(node, x));
    if (node.is(Op::Log) && is_shifted_sum(x[0])) return {};
    if (node.is(Op::Log)) return logs_.of_exponential(x[0]);
    if (node.is(Op::Log1p)) return logs_.of_exponential(1 + x[0]);
    if (node.is(Op::Div)) return quotient(x[0], x[1]);
    if (node.is(Op::Sub)) return difference(x[0], x[1]);
    for (size_t k = 0; node.is(Op::Mul) && k < 2; ++k) {
      if (is_logarithm_[node.operands[k]]) return map(Op::Scale, {x[1 - k], x[k]});
      if (const Value product = times_reciprocal(x[1 - k], x[k])) return product;
    }
    return {};
  }

 private:
  // Also a multiple of one, a difference of two, or a list that holds one.
  bool is_logarithm(const Node& node) const {
    using enum Op;
    if (node.is(Log) || node.is(Log1p)) return true;
    const size_t logarithms = std::ranges::count_if(node.operands, [&](NodeId id) { return is_logarithm_[id]; });
    const size_t constants =
        std::ranges::count_if(node.operands, [&](NodeId id) { return from_.node(id).kind == Kind::Constant; });
    if (logarithms == 0) return false;
    if (node.kind == Kind::Sum) return node.operands.size() > 1;
    if (node.is(Mul) || node.is(Div)) return constants == 1;
    return (node.kind == Kind::View || node.is(Neg) || node.is(Add) || node.is(Sub)) &&
           logarithms == node.operands.size();
  }

  Value quotient(Value a, Value b) {
    const Value stable = stable_quotient(logs_, a, b);
    if (stable && a->is(1.0) && stable->kind != Kind::View) denominators_[stable.id] = b;
    return stable;
  }

  // exp(z) · (1 / b) as exp(z) / b, since the one may overflow where the other is 0.
  Value times_reciprocal(Value a, Value reciprocal) {
    const auto found = denominators_.find(behind_view(reciprocal).id);
    if (found == denominators_.end() || !behind_view(a)->is(Op::Exp)) return {};
    const bool viewed = reciprocal->kind == Kind::View;
    return stable_quotient(logs_, a,
                           viewed ? a.graph->view(found->second, a.shape(), reciprocal->maps[0]) : found->second);
  }

  const Graph& from_;
  Logarithms logs_;
  std::vector<bool> is_logarithm_;                  // by old node
  std::unordered_map<NodeId, Value> denominators_;  // of the stable forms of 1 / b
};

}  // namespace

Computation stabilise(const Computation& computation) { return rewrite(computation, Stabiliser(computation.graph)); }

}  // namespace netc
