// Expressions, and the names in them.
#include "compiler/elaborate/arrange.hpp"
#include "compiler/elaborate/constants.hpp"
#include "compiler/elaborate/elaborator.hpp"
#include "compiler/elaborate/operators.hpp"
#include "compiler/elaborate/subscripts.hpp"

namespace netc {
namespace {

bool is_loop(const Expr& expr) { return expr.is(Expr::Kind::Comprehension) || expr.is(Expr::Kind::Generator); }

// These only group their operands, which go on to the expression around them.
bool is_group(const Expr& expr) { return expr.is(Expr::Kind::Named) || expr.is(Expr::Kind::Slice); }

}  // namespace

// Visits operands first, with stacks of its own: only a call of a node or layer uses the machine's.
Item Elaborator::expression(const Expr& root) {
  struct Visit {
    const Expr& expr;
    size_t first_item;
    size_t operands_done = 0;
  };
  std::vector<Visit> visits = {{root, 0}};
  std::vector<Item> items;
  while (!visits.empty()) {
    auto& [expr, first_item, operands_done] = visits.back();
    if (operands_done < expr.operands.size()) {
      if (is_loop(expr) && operands_done == 1) enter_loop(expr, items.back());
      if (auto link = awaited(expr, operands_done)) {
        items.push_back(std::move(*link));
        ++operands_done;
        continue;
      }
      visits.push_back({*expr.operands[operands_done++], items.size()});
      continue;
    }
    if (!is_group(expr)) {
      Item result = combine(expr, Items(items).subspan(first_item));
      result.span = expr.span;
      if (!expr.is(Expr::Kind::Name)) result.binding = nullptr;
      if (result.value && !expr.is(Expr::Kind::Generator)) check_limits(result.shape(), expr.span);
      items.resize(first_item);
      items.push_back(std::move(result));
    }
    visits.pop_back();
  }
  return std::move(items[0]);
}

Item Elaborator::combine(const Expr& expr, Items operands) {
  switch (expr.kind) {
    case Expr::Kind::Number: return frame_.number(expr.number, expr.span);
    case Expr::Kind::String: throw Diagnostic(expr.span, "a string is not a value");
    case Expr::Kind::Name: return named(expr.token);
    case Expr::Kind::Unary:
    case Expr::Kind::Binary:
      if (expr.op == Operator::Power && operands[1].value->is(0.0))
        builder_.folded_away.push_back(operands[0].value.id);
      return apply_operator(frame_, expr, operands);
    case Expr::Kind::Conditional:
      if (const Value test = operands[0].value;
          test->kind == Kind::Constant || operands[1].value == operands[2].value) {
        builder_.folded_away.push_back(operands[test->is(0.0) ? 1 : test->kind == Kind::Constant ? 2 : 0].value.id);
      }
      return apply_conditional(frame_, expr, operands);
    case Expr::Kind::Call: return call(expr, operands);
    case Expr::Kind::Subscript: return apply_subscripts(frame_, expr, operands);
    case Expr::Kind::List: return stacked(frame_, operands, expr.span);
    case Expr::Kind::Comprehension:
    case Expr::Kind::Generator: return leave_loop(operands[1]);
    case Expr::Kind::Named:
    case Expr::Kind::Slice:
    case Expr::Kind::Omitted: break;
  }
  return {};
}

void Elaborator::enter_loop(const Expr& loop, const Item& bound) {
  frame_.enter(Frame::Entry::Loop, {count_of(bound, "the bound of " + code(loop.token))}, loop.token);
  outside_loops_.push_back(context_.scope);
  context_.scope = &loop_scopes_.emplace_back(context_.scope);
  context_.scope->define(
      {.kind = Binding::Kind::Index, .name = loop.token, .item = frame_.innermost_index(loop.token)});
}

Item Elaborator::leave_loop(const Item& body) {
  context_.scope = outside_loops_.back();
  outside_loops_.pop_back();
  loop_scopes_.pop_back();
  return frame_.leave(body);
}

Item Elaborator::named(Span name) {
  const Binding& binding = resolve(name, false);
  Item item = binding.item;
  item.binding = &binding;
  return item;
}

const Binding& Elaborator::resolve(Span name, bool as_function) {
  const Binding* binding = context_.scope->find(name.text());
  if (binding && binding->kind == Binding::Kind::Broken) throw Abandoned();
  if (binding && (binding->kind == Binding::Kind::Function) == as_function) return *binding;

  const std::string_view head = name.text().substr(0, name.text().find('.'));
  if (lost_import_ || excused_.contains(head)) throw Abandoned();
  if (!binding) throw unknown(name, as_function);
  if (!as_function) {
    throw Diagnostic(name, "{} is a function, not a value", code(name)).hint("call it, with its arguments in `( )`");
  }
  Diagnostic fault(name, "{} is not a function", code(name));
  if (!binding->name.empty()) fault.label(binding->name, "defined here");
  throw fault.hint("subscripts are written in `[ ]`, and a product needs its `*`");
}

Diagnostic Elaborator::unknown(Span name, bool as_function) const {
  const std::string_view text = name.text();
  const Statement* defined = find_definition(context_.block, text);
  if (!defined && context_.definition) defined = find_definition(context_.file->tree.statements, text);
  if (!defined || name.file != defined->name.file || defined->is_function() != as_function) {
    return Diagnostic(name, "unknown {} {}", as_function ? "function" : "name", code(name))
        .hint(did_you_mean(text, context_.scope->names(as_function)));
  }
  const bool is_value = defined->is(Statement::Kind::Value) || defined->is(Statement::Kind::Input) ||
                        defined->is(Statement::Kind::Output) || defined->is(Statement::Kind::Settle);
  const bool same_block = defined == find_definition(context_.block, text);
  if (is_value && !same_block) {
    return Diagnostic(name, "the top-level value {} is not visible in a node or layer", code(name))
        .hint("pass it as an argument");
  }
  if (defined == context_.statement && as_function) {
    return {name, "{} calls itself, which no node or layer may do", code(name)};
  }
  const std::string cycle = is_value ? fmt::format("a cycle must pass through `prev`, as in `prev({})`", text) : "";
  if (defined == context_.statement)
    return Diagnostic(name, "{} is used in its own definition", code(name)).hint(cycle);
  return Diagnostic(name, "{} is used before it is defined", code(name))
      .label(defined->name, "defined here")
      .hint(is_value ? "move the definition up; " + cycle : "move the definition up");
}

}  // namespace netc
