// Weights: their names, their sharing and their starting values.
#include <algorithm>
#include <cmath>

#include "compiler/elaborate/constants.hpp"
#include "compiler/elaborate/elaborator.hpp"

namespace netc {

void Elaborator::weight(const Statement& statement) {
  const Shape shape = shape_of(statement.shape);
  const std::string& name = context_.statement_name;
  const auto earlier = weights_.find(name);
  Item item = earlier == weights_.end() ? declare_weight(statement, name, shape) : earlier->second.item;
  if (earlier != weights_.end()) {
    const OwnedWeight& first = earlier->second;
    if (!first.shared.layer || first.shared.layer != context_.shared.layer ||
        first.shared.number == context_.shared.number) {
      throw Diagnostic(statement.name, "two weights are named {}", code(name))
          .hint("weights are named after the value that their call defines, so give one call a named value");
    }
    if (item.shape() != shape) {
      throw Diagnostic(statement.name, "the shared weight {} has shape {}, but this call needs {}", code(name),
                       to_string(item.shape()), to_string(shape))
          .note(first.owner, "it got its shape here");
    }
  }
  if (context_.definition && context_.definition->differentiated.contains(statement.name.text()))
    item = marked(item, name);
  supply(statement.name, item);
  if (context_.definition)
    context_.scope->define({.kind = Binding::Kind::Weight, .name = statement.name, .item = item});
}

// Adds a weight to the signature, and gives the top level its full name.
Item Elaborator::declare_weight(const Statement& statement, const std::string& name, const Shape& shape) {
  std::vector<Weight>& weights = builder_.network.signature.weights;
  weights.push_back({name, shape, starting_values(statement, shape)});
  Graph& graph = builder_.graph();
  const Value site = graph.site({Role::Weight, static_cast<uint32_t>(weights.size() - 1)}, shape);
  graph.set_name(site.id, name);
  Item item = {.value = differentiated_.contains(name) ? graph.mark(site, name) : site};
  weights_[name] = {item, top_statement_->start, context_.shared};
  main_->scope.define(name, {.kind = Binding::Kind::Weight, .name = statement.name, .item = item});
  return item;
}

decltype(Weight::start) Elaborator::starting_values(const Statement& statement, const Shape& shape) {
  if (statement.distribution) return distribution(*statement.distribution);
  if (!statement.value) {
    const int64_t fan_in = shape.empty() ? 1 : size_of(shape) / shape.back();
    return Weight::Uniform{-1 / std::sqrt(fan_in), 1 / std::sqrt(fan_in)};
  }
  const Item start = folded(expression(*statement.value), "the start of a weight");
  if (!repeats_to(start.shape(), shape)) {
    throw Diagnostic(start.span, "a weight of shape {} cannot start at a value of shape {}", to_string(shape),
                     to_string(start.shape()));
  }
  Weight::Fixed fixed = {start.value->elements ? *start.value->elements : std::vector{start.value->number}};
  if (std::ranges::any_of(fixed.elements, [](double element) { return !std::isfinite(element); })) {
    throw Diagnostic(start.span, "the start of a weight must be finite");
  }
  return fixed;
}

decltype(Weight::start) Elaborator::distribution(const Expr& call) {
  const bool uniform = call.token.text() == "uniform";
  std::vector<Item> given;
  given.reserve(call.operands.size());
  for (const Expr* argument : call.operands) given.push_back(expression(*argument));
  const std::vector<Item> arguments =
      match_arguments(call, given, {{{uniform ? "low" : "mean"}, {uniform ? "high" : "sd"}}});
  const double first = number_of(arguments[0], "a figure of a distribution");
  const double second = number_of(arguments[1], "a figure of a distribution");
  if (!std::isfinite(second - first)) throw Diagnostic(call.span, "the figures of a distribution must be finite");
  if (uniform && first > second)
    throw Diagnostic(call.span, "the lower bound {} is above the upper, {}", first, second);
  if (uniform) return Weight::Uniform{first, second};
  if (second < 0)
    throw Diagnostic(arguments[1].span, "a standard deviation cannot be negative, but this is {}", second);
  return Weight::Normal{first, second};
}

// The name under which a call's weights go. A call is made after its arguments, so calls are numbered as they close.
std::string Elaborator::name_for_call(const Definition& callee) {
  if (callee.syntax.shared) return std::string(callee.syntax.name.text());
  if (!callee.owns_weights) return "";
  if (context_.owning_calls <= 1) return context_.statement_name;
  return fmt::format("{}.{}", context_.statement_name, ++context_.closed_calls);
}

}  // namespace netc
