// Walks down from the terms as reverse mode would, carrying the factor with which each element counts.
#include "compiler/simplify/residuals.hpp"

#include <map>

#include "compiler/graph/arrays.hpp"

namespace netc {
namespace {

std::vector<NodeId> ids_of(std::span<const Value> values) {
  std::vector<NodeId> ids;
  for (const Value value : values) ids.push_back(value.id);
  return ids;
}

class SquareFinder {
 public:
  SquareFinder(std::span<const Value> terms, std::span<const Value> weights)
      : graph_(*weights[0].graph), moving_(descendants(graph_, ancestors(graph_, ids_of(terms)), ids_of(weights))) {
    for (; term_ < terms.size(); ++term_) reach(terms[term_], graph_.constant(1));
  }

  Squares run() {
    while (!open_.empty()) {
      const auto last = open_.extract(std::prev(open_.end()));  // all that uses it has been seen
      term_ = last.mapped().term;
      if (!split(graph_[last.key()], last.mapped().factor)) return {.unfit_term = term_};
    }
    return {std::move(found_)};
  }

 private:
  struct Part {
    Value factor;
    size_t term;
  };

  bool is_factor(Value x) const { return !moving_.contains(x.id) && x->range.low >= 0; }

  bool reach(Value x, Value factor) {
    if (x->is(0.0) || factor->is(0.0)) return true;
    const auto [entry, is_new] = open_.try_emplace(x.id, factor, term_);
    if (!is_new) entry->second.factor = entry->second.factor + factor;
    return true;
  }

  bool take(Value root, Value factor) {
    const Value counts = map(Op::NotEqual, {factor, 0});
    found_.push_back({select(counts, map(Op::Sqrt, factor) * root, 0), sum_all(counts)});
    return true;
  }

  bool split(Value y, Value factor) {
    if (y->is(Op::Square)) return take(y.operand(0), factor);
    if (is_factor(y)) return take(map(Op::Sqrt, y), factor);
    if (y->kind == Kind::Mark) return reach(y.operand(0), factor);
    if (y->kind == Kind::View) return reach(y.operand(0), graph_.sum(y.operand(0).shape(), {{factor, y->maps[0]}}));
    if (y->kind == Kind::Sum) {
      for (size_t k = 0; k < y->operands.size(); ++k)
        reach(y.operand(k), graph_.view(factor, y.operand(k).shape(), y->maps[k]));
      return true;
    }
    if (y->is(Op::Select)) {
      return reach(y.operand(1), select(y.operand(0), factor, 0)) &&
             reach(y.operand(2), select(y.operand(0), 0, factor));
    }
    if (y->is(Op::Add)) return reach(y.operand(0), factor) && reach(y.operand(1), factor);
    if (y->is(Op::Div)) return is_factor(y.operand(1)) && reach(y.operand(0), factor / y.operand(1));
    if (!y->is(Op::Mul) && !y->is(Op::Scale)) return false;
    return split_product(y.operand(0), y.operand(1), factor) || split_product(y.operand(1), y.operand(0), factor);
  }

  bool split_product(Value a, Value b, Value factor) {
    if (is_factor(a)) return reach(b, factor * a);
    // `0.5 * r * r` groups from the left, which hides its square.
    for (size_t k = 0; a->is(Op::Mul) && k < 2; ++k) {
      if (a.operand(k) == b && is_factor(a.operand(1 - k))) return take(b, factor * a.operand(1 - k));
    }
    return false;
  }

  Graph& graph_;
  std::unordered_set<NodeId> moving_;
  std::map<NodeId, Part> open_;
  size_t term_ = 0;
  std::vector<Residuals> found_;
};

}  // namespace

Squares find_squares(std::span<const Value> terms, std::span<const Value> weights) {
  return SquareFinder(terms, weights).run();
}

}  // namespace netc
