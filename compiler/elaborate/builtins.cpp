#include "compiler/elaborate/builtins.hpp"

#include "compiler/elaborate/arrange.hpp"
#include "compiler/elaborate/constants.hpp"
#include "compiler/elaborate/scope.hpp"
#include "grammar/limits.hpp"

namespace netc {
namespace {

using Call = const BuiltinCall&;
using Reduce = Value (*)(Value x, size_t first, size_t count);

// Element by element

Item mapped(Call call, Op op, Items operands) {
  return call.frame.elementwise(operands, call.expr.token, [&](auto& x) { return call.frame.graph().map(op, x); });
}

Builtin function(std::string_view name, Op op, std::vector<Formal> formals = {{"x"}}) {
  return {name, std::move(formals), [op](Call call) { return mapped(call, op, call.arguments); }};
}

Item dropout(Call call) {
  const Item& chance = call.arguments[1];
  if (chance.is_constant() && chance.is_single()) {
    const double p = number_of(chance, "a probability");
    if (!(p >= 0 && p < 1)) throw Diagnostic(chance.span, "`p` must be at least 0 and below 1, but this is {}", p);
  }
  Item x = call.frame.filled(call.arguments[0]);  // each point of the frame has its own draws
  x.level = run_time;
  return call.frame.elementwise({{x, chance}}, call.expr.token, [&](auto& operands) {
    const Value value = operands[0];
    const Value p = operands[1];
    const Value training = broadcast(call.frame.graph().site({Role::Training}, {}), value.shape());
    return select(training, select(less(call.builder.noise(value.shape()), p), 0, value / (1 - p)), value);
  });
}

// Reductions

Value mean_over(Value x, size_t first, size_t count) {
  const Value sum = sum_over(x, first, count);
  const int64_t terms = size_of(x.shape()) / size_of(sum.shape());
  return sum / terms;
}

Value min_over(Value x, size_t first, size_t count) { return -max_over(-x, first, count); }

Item reduced(Call call, Reduce reduce) {
  const Item& x = call.arguments.front();
  const Item& axis = call.arguments.back();
  size_t indices = 0;
  for (const Expr* loop = call.expr.operands[0]; loop->is(Expr::Kind::Generator); loop = loop->operands[1]) ++indices;
  if (!axis.value) return x.with(reduce(x.value, x.depth, indices > 0 ? indices : x.rank()));

  const int64_t rank = x.rank();
  const int64_t number = whole_of(axis, "an axis");
  if (number < -rank || number >= rank) {
    throw Diagnostic(axis.span, "the shape {} has no axis {}", to_string(x.shape()), number)
        .hint("axes count from 0, or back from -1");
  }
  return x.with(reduce(x.value, x.depth + (number + rank) % rank, 1));
}

Builtin reduction(std::string_view name, Reduce reduce) {
  return {name, {{"x"}, {"axis", Formal::Use::ByName}}, [reduce](Call call) { return reduced(call, reduce); }, true};
}

// A reduction of one argument, and element by element with two.
Builtin extremum(std::string_view name, Reduce reduce, Op op) {
  const auto apply = [=](Call call) {
    if (!call.arguments[1].value) return reduced(call, reduce);
    const Item& axis = call.arguments[2];
    if (axis.value) throw Diagnostic(axis.span, "{} of two values takes no axis", code(name));
    return mapped(call, op, call.arguments.first(2));
  };
  return {name, {{"x"}, {"y", Formal::Use::Optional}, {"axis", Formal::Use::ByName}}, apply, true};
}

// Inputs and outputs

const Field* field_named(Call call, const Item& argument) {
  return argument.binding && argument.binding->field ? &call.builder.fields()[*argument.binding->field] : nullptr;
}

// A function of the name of an input or output, which `fits` accepts and `wanted` describes.
template <class Fits, class Read>
Builtin of_field(std::string_view name, std::string_view wanted, Fits fits, Read read) {
  const auto apply = [=](Call call) {
    const Item& argument = call.arguments[0];
    const Field* field = field_named(call, argument);
    if (!field || !fits(*field)) {
      throw Diagnostic(argument.span, "{} takes the name of {}, and {} is not one", code(name), wanted,
                       code(argument.span));
    }
    return Item{.value = read(call.builder, *argument.binding->field)};
  };
  return {name, {{"x"}}, apply};
}

Builtin scaling_figure(std::string_view name, Role role) {
  return of_field(name, "a scaled input or output", std::mem_fn(&Field::scaled),
                  [role](NetworkBuilder& builder, size_t field) { return builder.site(role, field); });
}

// Derivatives

Value fixed_point_between(Value x, Value u) {
  Graph& graph = *u.graph;
  for (const NodeId id : ancestors_in_step(graph, {&u.id, 1}, x.id)) {
    const Node& node = graph.node(id);
    if (node.settles() && !node.feeds.empty() && is_computed_from(graph[node.feeds[0]], x)) return graph[id];
  }
  return {};
}

Item deriv(Call call) {
  const Item& u = call.arguments[0];
  const Item& x = call.arguments[1];
  if (call.frame.in_loop()) {
    throw Diagnostic(call.expr.token, "`deriv` cannot appear under `for`, or in a layer applied along leading axes")
        .hint("take the whole derivative first, and subscript it");
  }
  if (!x.binding || (x.binding->kind != Binding::Kind::Value && x.binding->kind != Binding::Kind::Weight)) {
    throw Diagnostic(x.span, "`deriv` is taken by the name of an input, weight, parameter or value")
        .hint(x.span.text().ends_with(']') ? "for one element, subscript the result: `deriv(u, x)[0]`" : "");
  }
  for (const Item& argument : call.arguments) {
    const Field* field = field_named(call, argument);
    if (!field || !field->scaled) continue;
    throw Diagnostic(argument.span, "{} is scaled, so this derivative would not be in the data's units",
                     code(argument.span))
        .hint("declare it without `scaled`, and scale it in the model");
  }
  if (x.depth != call.frame.rank()) {
    throw Diagnostic(x.span, "inside a node, `deriv` is taken by a parameter or a local value")
        .hint(fmt::format("pass {} as an argument", code(x.span)));
  }
  // Folding leaves no trace of where an operand stood, so any that has gone may have been part of `u`.
  if (!is_computed_from(u.value, x.value) && !is_computed_from(call.builder.folded_away, x.value)) {
    throw Diagnostic(x.span, "{} is not computed from {}", code(u.span), code(x.span))
        .hint("only paths through that name count, not those through what it was made from");
  }
  if (const Value link = call.builder.network.settles ? fixed_point_between(x.value, u.value) : Value{}) {
    throw Diagnostic(call.expr.span, "`deriv` does not pass through `settle`, and {} reaches {} through {}",
                     code(x.span), code(u.span), code(call.builder.graph().name(link.id)));
  }
  if (call.builder.dependence(u.value).nested_derivatives >= limits::nested_derivatives) {
    throw Diagnostic(call.expr.token, "`deriv` is nested deeper than the limit of {}", limits::nested_derivatives);
  }
  const Item result = derivative(call.frame, u, x);
  call.builder.derivatives.emplace_back(result.value.id, call.expr.span);
  return result;
}

// Time

Item prev(Call call) {
  call.frame.require_once(call.expr.token);
  const Item& x = call.arguments[0];
  const Item start = call.arguments[1].value ? call.arguments[1] : call.frame.number(0, {});
  if (!repeats_to(start.shape(), x.shape())) {
    throw Diagnostic(start.span, "{} has shape {}, but its start has shape {}", code(x.span), to_string(x.shape()),
                     to_string(start.shape()))
        .hint(x.binding ? "" : "a name that is defined later is a scalar, unless its definition states a shape");
  }
  const bool awaited = x.value->kind == Kind::Link && !x.value->settles();
  const Value first = broadcast(call.builder.graph().site({Role::First}, {}), x.shape());
  return {.value = select(first, call.frame.spread(start, 0, x.shape()),
                          awaited ? x.value : call.builder.previous(x.value))};
}

std::vector<Builtin> make_builtins() {
  const std::vector<Formal> several = {{"x"}, {"", Formal::Use::Rest}};
  return {
      function("exp", Op::Exp),
      function("expm1", Op::Expm1),
      function("log", Op::Log),
      function("log1p", Op::Log1p),
      function("sqrt", Op::Sqrt),
      function("abs", Op::Abs),
      function("sign", Op::Sign),
      function("floor", Op::Floor),
      function("sin", Op::Sin),
      function("cos", Op::Cos),
      function("tan", Op::Tan),
      function("atan", Op::Atan),
      function("tanh", Op::Tanh),
      function("erf", Op::Erf),
      function("stop", Op::Stop),
      function("atan2", Op::Atan2, {{"y"}, {"x"}}),
      {"dropout", {{"x"}, {"p"}}, dropout},

      reduction("sum", sum_over),
      reduction("mean", mean_over),
      reduction("prod", product_over),
      reduction("logsumexp", logsumexp_over),
      extremum("max", max_over, Op::Max),
      extremum("min", min_over, Op::Min),

      {"concat", several, [](Call c) { return concatenated(c.frame, c.arguments, c.expr.span); }},
      {"reshape", several, [](Call c) { return reshaped(c.arguments[0], c.arguments.subspan(1), c.expr.span); }},
      {"pad", several, [](Call c) { return padded(c.frame, c.arguments[0], c.arguments.subspan(1), c.expr.span); }},
      {"flatten", {{"x"}}, [](Call c) { return flattened(c.arguments[0]); }},
      {"transpose", {{"x"}}, [](Call c) { return transposed(c.arguments[0]); }},

      of_field("target", "an output", std::mem_fn(&Field::is_target), std::mem_fn(&NetworkBuilder::target)),
      of_field("known", "an input", std::not_fn(&Field::is_target), std::mem_fn(&NetworkBuilder::known)),
      scaling_figure("mean_of", Role::Mean),
      scaling_figure("deviation_of", Role::Deviation),

      {"deriv", {{"u"}, {"x"}}, deriv},
      {"prev", {{"x"}, {"start", Formal::Use::Optional}}, prev},
  };
}

}  // namespace

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> table = make_builtins();
  return table;
}

Item derivative(const Frame& frame, const Item& u, const Item& x) {
  frame.box(frame.rank(), join(u.shape(), x.shape()), u.span);  // refuses a size that would overflow
  return {.value = frame.graph().derivative(frame.filled(u).value, x.value, frame.rank()), .depth = frame.rank()};
}

bool is_computed_from(std::span<const NodeId> any, Value x) {
  const std::vector<NodeId> found = ancestors_in_step(*x.graph, any, x.id);
  return !found.empty() && found.front() == x.id;
}

}  // namespace netc
