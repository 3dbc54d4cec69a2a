#include "compiler/elaborate/constants.hpp"

#include <cmath>

#include "compiler/graph/evaluate.hpp"
#include "compiler/simplify/simplify.hpp"
#include "grammar/limits.hpp"

namespace netc {
namespace {

bool is_whole(double number) { return std::abs(number) <= 0x1p53 && number == std::floor(number); }

void require_constant(const Item& item, std::string_view what) {
  if (item.is_constant()) return;
  throw Diagnostic(item.span, "{} must be a constant, but {} is not", what, code(item.span))
      .hint(item.index ? "an index is a number, but not a constant"
                       : "a constant is made of numbers and `const` names; a named value is never one");
}

}  // namespace

Item folded(const Item& item, std::string_view what) {
  require_constant(item, what);
  Graph& graph = *item.value.graph;
  const auto check_size = [&](const Shape& shape) {
    if (size_of(shape) <= limits::constant_elements) return;
    throw Diagnostic(item.span, "this constant needs an array of shape {}, which is past the limit of {} elements",
                     to_string(shape), limits::constant_elements);
  };
  if (item.value->kind == Kind::Constant || item.value->kind == Kind::Table) {
    check_size(item.value.shape());
    return item;
  }
  bool has_exponential = false;
  for (const NodeId step : ancestors_in_step(graph, {&item.value.id, 1})) {
    check_size(graph.node(step).shape);
    has_exponential |= graph.node(step).is(Op::Exp);
  }
  if (!has_exponential) return item.with(graph.table(evaluate(item.value), item.shape()));
  Computation stable = stabilise(rewrite(graph, {&item.value.id, 1}));
  return item.with(graph.table(evaluate(stable.graph[stable.roots[0]]), item.shape()));
}

double number_of(const Item& item, std::string_view what) {
  require_constant(item, what);
  if (!item.is_single()) {
    throw Diagnostic(item.span, "{} must be one number, but this has shape {}", what, to_string(item.shape()));
  }
  return folded(item, what).value->number;
}

int64_t whole_of(const Item& item, std::string_view what) {
  const double number = number_of(item, what);
  if (is_whole(number)) return static_cast<int64_t>(number);
  if (std::abs(number) > 0x1p53) {
    throw Diagnostic(item.span, "{} of {} is past the limit of {} elements", what, number, limits::array_elements);
  }
  throw Diagnostic(item.span, "{} must be a whole number, but this is {}", what, number)
      .hint(item.span.text().find('/') == std::string_view::npos ? "" : "`//` divides and rounds down");
}

int64_t count_of(const Item& item, std::string_view what, int64_t least) {
  const int64_t count = whole_of(item, what);
  if (count < least) throw Diagnostic(item.span, "{} must be at least {}, but this is {}", what, least, count);
  check_limits({count}, item.span);
  return count;
}

std::optional<Affine> affine_of(const Item& item, size_t depth) {
  if (item.index) {
    Affine index = *item.index;
    index.strides.resize(depth);
    return index;
  }
  if (!item.is_constant() || !item.is_single()) return std::nullopt;
  const double number = number_of(item, "a part of a subscript");
  if (!is_whole(number)) return std::nullopt;
  return Affine::fixed(static_cast<int64_t>(number), depth);
}

}  // namespace netc
