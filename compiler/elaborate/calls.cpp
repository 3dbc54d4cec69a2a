// Nodes and layers: their definitions, and the inlining of their calls.
#include <algorithm>
#include <utility>

#include "compiler/elaborate/builtins.hpp"
#include "compiler/elaborate/constants.hpp"
#include "compiler/elaborate/elaborator.hpp"
#include "grammar/limits.hpp"

namespace netc {
namespace {

bool is_derivative(const Statement& statement) { return statement.is(Statement::Kind::Derivative); }

bool states_derivatives(const Statement& definition) { return is_derivative(definition.body.back()); }

void check_stated_derivatives(const Statement& node) {
  NameSet stated;
  for (const Statement& statement : node.body) {
    if (!is_derivative(statement)) continue;
    const auto is_named = [&](const Parameter& parameter) { return parameter.name.text() == statement.name.text(); };
    if (std::ranges::none_of(node.parameters, is_named)) {
      throw Diagnostic(statement.name, "{} is not a parameter of {}", code(statement.name), code(node.name));
    }
    if (!stated.insert(statement.name.text()).second) {
      throw Diagnostic(statement.name, "the derivative by {} is stated twice", code(statement.name));
    }
  }
}

std::vector<Formal> formals_of(const Statement& definition) {
  std::vector<Formal> formals;
  Scope names;
  for (const Parameter& parameter : definition.parameters) {
    names.define({.name = parameter.name});
    formals.push_back({parameter.name.text(), parameter.fallback ? Formal::Use::Optional : Formal::Use::Required});
  }
  return formals;
}

Item as_scalar(const Item& item) {
  if (auto scalar = as_declared(item, {})) return *scalar;
  throw Diagnostic(item.span, "a node works on scalars, but this has shape {}", to_string(item.shape()))
      .hint("pass arrays as arguments, or make it a `layer`");
}

// "x of shape [4, 4, 1], size = 5", for a user who cannot see into the callee.
std::string describe_arguments(const Definition& callee, Items arguments) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Item& argument = arguments[i];
    if (!argument.value) continue;
    const bool is_number = argument.is_constant() && argument.rank() == 0 && argument.value->kind == Kind::Constant;
    parts.push_back(is_number ? fmt::format("{} = {}", callee.formals[i].name, argument.value->number)
                              : fmt::format("{} of shape {}", callee.formals[i].name, to_string(argument.shape())));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

void collect_differentiated(const Statement& statement, NameSet& names) {
  for (const Expr* call : statement.calls) {
    if (call->token.text() != "deriv") continue;
    for (const Expr* argument : call->operands) {
      const bool named = argument->is(Expr::Kind::Named);
      if (named ? argument->token.text() != "x" : argument == call->operands[0]) continue;
      names.insert((named ? argument->operands[0] : argument)->token.text());
    }
  }
}

void Elaborator::define_function(const Statement& statement) {
  context_.scope->check_unused(statement.name.text(), statement.name);
  check_stated_derivatives(statement);
  Scope& file = *context_.scope;
  Scope body(file, file.size());
  context_.scope = &body;
  Survey inlined = survey(statement);
  context_.scope = &file;

  if (++inlined.call_depth > limits::nesting) {
    throw Diagnostic(statement.name, "calls are nested deeper than the limit of {}", limits::nesting);
  }
  if (states_derivatives(statement)) inlined.operations *= 2;  // its body is elaborated twice
  if (statement.is(Statement::Kind::Node) && !inlined.owning_calls.empty()) {
    const Span layer = inlined.owning_calls[0]->token;
    throw Diagnostic(layer, "a node owns no weights, so it cannot call the layer {}", code(layer))
        .hint(fmt::format("make {} a `layer`", code(statement.name)));
  }
  const bool owns_weights = !inlined.owning_calls.empty() ||
                            std::ranges::count(statement.body, Statement::Kind::Weight, &Statement::kind) > 0;
  Definition& definition =
      definitions_.emplace_back(statement, file, file.size(), formals_of(statement), std::move(inlined), owns_weights);
  collect_differentiated(statement, definition.differentiated);
  file.define({.kind = Binding::Kind::Function, .name = statement.name, .definition = &definition});
}

Survey Elaborator::survey(const Statement& statement) {
  Survey result = {.operations = statement.operations + statement.body.size()};
  for (const Expr* call : statement.calls) {
    const Definition* callee = resolve(call->token, true).definition;
    if (!callee) continue;
    result.operations = std::min(result.operations + callee->survey.operations, limits::operations + 1);
    result.call_depth = std::max(result.call_depth, callee->survey.call_depth);
    if (callee->owns_weights && !callee->syntax.shared) result.owning_calls.push_back(call);
  }
  return result;
}

Item Elaborator::call(const Expr& expr, Items given) {
  const Binding& callee = resolve(expr.token, true);
  if (!given.empty() && expr.operands[0]->is(Expr::Kind::Generator) && !(callee.builtin && callee.builtin->reduces)) {
    throw Diagnostic(expr.token, "{} is not a reduction, so it does not take `for`", code(expr.token))
        .hint("in `[ ]`, the loop makes an array");
  }
  if (callee.builtin) {
    return callee.builtin->apply({builder_, frame_, expr, match_arguments(expr, given, callee.builtin->formals)});
  }

  const Definition& definition = *callee.definition;
  const std::vector<Item> arguments = match_arguments(expr, given, definition.formals);
  const bool from_top_level = !context_.definition;
  try {
    const bool is_node = definition.syntax.is(Statement::Kind::Node);
    return is_node ? call_node(definition, expr, arguments) : call_layer(definition, arguments);
  } catch (Diagnostic& fault) {
    const SourceFile* library = library_->source.get();
    if (fault.span().file == library && expr.span.file != library) {
      throw Diagnostic(expr.span, "in {}, {}", code(expr.token), fault.message())
          .label(expr.span, "with " + describe_arguments(definition, arguments))
          .note(fault.span(), "in the standard library");
    }
    if (from_top_level && !expr.span.contains(fault.span())) {
      fault.note(expr.span, "in this call, with " + describe_arguments(definition, arguments));
    }
    throw;
  }
}

// Does `work` in a new scope, that of the callee's body.
template <class Work>
Item Elaborator::inside(const Definition& callee, Work work) {
  Scope scope(callee.file, callee.visible);
  const std::string name = name_for_call(callee);
  Context inner = {.file = context_.file,
                   .scope = &scope,
                   .block = callee.syntax.body,
                   .definition = &callee,
                   .shared = callee.syntax.shared ? SharedCall{&callee, ++shared_calls_} : context_.shared,
                   .call_name = name,
                   .statement_name = name};
  Context outer = std::exchange(context_, std::move(inner));
  Item result = work();
  context_ = std::move(outer);
  return result;
}

Item Elaborator::call_node(const Definition& node, const Expr& expr, std::vector<Item> arguments) {
  std::vector<Item> given;
  std::ranges::copy_if(arguments, std::back_inserter(given), [](const Item& item) { return bool(item.value); });
  const Shape shape = given.empty() ? Shape{} : agreed_shape(given, expr.token);
  const size_t outer = frame_.rank();
  frame_.enter(Frame::Entry::Node, shape, expr.span);
  for (Item& argument : arguments) {
    if (!argument.value) continue;
    argument = argument.is_single() ? as_scalar(argument)
                                    : Item{.value = frame_.spread(argument, outer, shape),
                                           .depth = frame_.rank(),
                                           .level = std::min(argument.level, frame_.level())};
  }
  if (states_derivatives(node.syntax)) return frame_.leave(with_stated_derivatives(node, arguments));
  return frame_.leave(inside(node, [&] { return run_body(node, arguments); }));
}

// The value comes from a copy of the body that no derivative enters. A second copy supplies the partial derivatives.
Item Elaborator::with_stated_derivatives(const Definition& node, Items arguments) {
  std::vector<Item> stopped(arguments.begin(), arguments.end());
  std::vector<Item> followed = stopped;
  std::vector<size_t> varying;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!arguments[i].value || arguments[i].level != run_time) continue;
    varying.push_back(i);
    stopped[i] = arguments[i].with(map(Op::Stop, arguments[i].value));
    followed[i] = marked(arguments[i], node.formals[i].name);
  }
  const uint32_t first_stream = builder_.noise_streams;
  const Item value = inside(node, [&] { return run_body(node, stopped); });
  builder_.noise_streams = first_stream;  // both copies see the same dropout

  return inside(node, [&] {
    const Item body = run_body(node, followed);
    std::map<std::string_view, Item> partials;
    for (const Statement& statement : node.syntax.body) {
      if (is_derivative(statement)) partials[statement.name.text()] = scalar_result(statement);
    }
    Item result = value;
    for (const size_t i : varying) {
      Item& partial = partials[node.formals[i].name];
      if (!partial.value && is_computed_from(body.value, followed[i].value)) {
        partial = derivative(frame_, body, followed[i]);
      }
      if (!partial.value) continue;
      result = frame_.elementwise({{result, arguments[i], partial}}, body.span,
                                  [&](auto& operands) { return builder_.graph().map(Op::Stated, operands); });
    }
    return result;
  });
}

Item Elaborator::call_layer(const Definition& layer, std::vector<Item> arguments) {
  Item& first = arguments[0];
  const size_t declared = layer.syntax.parameters[0].shape.size();
  if (first.value && declared > 0 && first.rank() > declared) {
    const Shape shape = first.shape();
    first = frame_.filled(first);
    frame_.enter(Frame::Entry::Loop, {shape.begin(), shape.end() - declared}, first.span);
    first.depth = frame_.rank();
    first.level = std::min(first.level, frame_.level());
  } else {
    frame_.enter(Frame::Entry::Layer, {}, first.span);
  }
  return frame_.leave(inside(layer, [&] { return run_body(layer, arguments); }));
}

// Binds the parameters, and runs the statements up to the `return`.
Item Elaborator::run_body(const Definition& callee, Items arguments) {
  const bool is_node = callee.syntax.is(Statement::Kind::Node);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = callee.syntax.parameters[i];
    const Item argument = arguments[i].value ? arguments[i] : expression(*parameter.fallback);
    define_value(parameter.name, is_node ? as_scalar(argument) : with_parameter_shape(parameter, argument));
  }
  const Statement* statement = callee.syntax.body.data();
  for (; !statement->is(Statement::Kind::Return); ++statement) {
    begin(*statement);
    local(*statement);
  }
  if (is_node) return scalar_result(*statement);
  begin(*statement);
  return expression(*statement->value);
}

Item Elaborator::scalar_result(const Statement& statement) {
  begin(statement);
  return as_scalar(expression(*statement.value));
}

// Checks an argument against the brackets of its parameter. A name that is new there takes the argument's size.
Item Elaborator::with_parameter_shape(const Parameter& parameter, const Item& argument) {
  if (parameter.shape.empty()) return argument;
  const Span written = parameter.name.through(parameter.shape.back()->span);
  const auto mismatch = [&](const std::string& detail) {
    return Diagnostic(argument.span, "the parameter {} of {} cannot take shape {}: {}",
                      code(std::string(written.text()) + "]"), code(context_.definition->syntax.name),
                      to_string(argument.shape()), detail);
  };
  const Item fitted = parameter.shape.size() == 1 ? as_declared(argument, {1}).value_or(argument) : argument;
  const Shape shape = fitted.shape();
  if (shape.size() != parameter.shape.size()) {
    throw mismatch("the number of axes differs").hint("`reshape` gives it other axes");
  }
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const Expr& size = *parameter.shape[axis];
    if (size.is(Expr::Kind::Name) && !context_.scope->find_here(size.token.text())) {
      context_.scope->define(
          {.kind = Binding::Kind::Constant, .name = size.token, .item = frame_.number(shape[axis], {})});
    } else if (const int64_t wanted = count_of(expression(size), "a size"); wanted != shape[axis]) {
      throw mismatch(fmt::format("axis {} must have size {}", axis, wanted));
    }
  }
  return fitted;
}

}  // namespace netc
