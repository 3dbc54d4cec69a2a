// Statements: constants, named values, error terms and training settings.
#include <algorithm>
#include <array>

#include "compiler/elaborate/constants.hpp"
#include "compiler/elaborate/elaborator.hpp"
#include "compiler/elaborate/extension.hpp"
#include "grammar/lexer.hpp"
#include "grammar/limits.hpp"
#include "grammar/parser.hpp"

namespace netc {

void Elaborator::top_level(const Statement& statement) {
  if (context_.file != main_ && !statement.is_function() && !statement.is(Statement::Kind::Const) &&
      !statement.is(Statement::Kind::Import)) {
    throw Diagnostic(statement.start, "an imported file holds only constants, nodes, layers and imports");
  }
  top_statement_ = context_.statement = &statement;
  if (statement.is_function()) return define_function(statement);

  const size_t operations = survey(statement).operations;
  if (operations_ + operations > limits::operations) {
    throw Diagnostic(statement.start, "with its calls inlined, this takes the model past the limit of {} operations",
                     limits::operations);
  }
  operations_ += operations;
  begin(statement);
  switch (statement.kind) {
    case Statement::Kind::Input: return input(statement);
    case Statement::Kind::Output: return output(statement);
    case Statement::Kind::Error: return error_term(statement);
    case Statement::Kind::Import: return import(statement);
    case Statement::Kind::Train: return train(statement);
    default: return local(statement);
  }
}

// Checks what need not wait for the statement's expressions, and prepares the names of the weights of its calls.
void Elaborator::begin(const Statement& statement) {
  context_.statement = &statement;
  const std::string_view name =
      statement.is(Statement::Kind::Error) && statement.name.empty() ? "error" : statement.name.text();
  if (!statement.name.empty() && !statement.is(Statement::Kind::Derivative)) {
    (statement.is(Statement::Kind::Error) ? term_names_ : *context_.scope).check_unused(name, statement.name);
  }
  const bool both = !context_.call_name.empty() && !name.empty();
  context_.statement_name = fmt::format("{}{}{}", context_.call_name, both ? "." : "", name);
  context_.owning_calls = survey(statement).owning_calls.size();
  context_.closed_calls = 0;
}

// A statement that may also stand in a body.
void Elaborator::local(const Statement& statement) {
  if (statement.is(Statement::Kind::Const)) return constant(statement);
  if (statement.is(Statement::Kind::Weight)) return weight(statement);
  if (statement.is(Statement::Kind::Settle)) return settle(statement);
  const Item item = with_stated_shape(statement, expression(*statement.value));
  // A named value is never a constant, nor an index.
  define_value(statement.name,
               {item.value, item.depth, std::min(item.level, frame_.level()), std::nullopt, item.span, item.binding});
}

void Elaborator::constant(const Statement& statement) {
  const Expr* replaced = replacement(statement);
  const Item item = folded(expression(replaced ? *replaced : *statement.value), "the value of a `const`");
  supply(statement.name, item);
  context_.scope->define({.kind = Binding::Kind::Constant, .name = statement.name, .item = item});
}

// The expression that -D gives for this constant, if any.
const Expr* Elaborator::replacement(const Statement& constant) {
  if (context_.definition || context_.file == library_) return nullptr;
  const auto define = sources_.defines.find(constants_.emplace_back(constant.name.text()));
  if (define == sources_.defines.end()) return nullptr;
  File& file = files_.emplace_back(std::make_shared<SourceFile>("-D " + define->first, define->second));
  return &parse_expression(*file.source, file.tree);
}

Item Elaborator::with_stated_shape(const Statement& statement, const Item& item) {
  if (statement.shape.empty()) return item;
  const Shape stated = shape_of(statement.shape);
  if (auto fitted = as_declared(item, stated)) return *fitted;
  throw Diagnostic(statement.name, "{} is declared with shape {}, but its value has shape {}", code(statement.name),
                   to_string(stated), to_string(item.shape()))
      .label(item.span, to_string(item.shape()));
}

Shape Elaborator::shape_of(const Exprs& sizes) {
  Shape shape;
  for (const Expr* size : sizes) shape.push_back(count_of(expression(*size), "a size"));
  if (!sizes.empty()) check_limits(shape, sizes.front()->span.through(sizes.back()->span));
  return shape;
}

// A Mark hides a value from some rewrites, so a local one gets it only if `deriv` needs it.
void Elaborator::define_value(Span name, Item item, std::optional<size_t> field) {
  if (!context_.definition || context_.definition->differentiated.contains(name.text())) {
    item = marked(item, name.text());
  }
  supply(name, item);
  if (!context_.definition) builder_.network.values.push_back({std::string(name.text()), item.value.id});
  context_.scope->define({.kind = Binding::Kind::Value, .name = name, .item = std::move(item), .field = field});
}

Item Elaborator::marked(const Item& item, std::string_view name) {
  return {.value = builder_.graph().mark(frame_.filled(item).value, std::string(name)), .depth = frame_.rank()};
}

void Elaborator::error_term(const Statement& statement) {
  const Value term = stated_term(builder_, expression(*statement.value).value);
  if (!statement.name.empty()) term_names_.define({.kind = Binding::Kind::Value, .name = statement.name});
  builder_.network.terms.push_back({std::string(statement.name.text()), term.id});
  if (!first_error_) first_error_ = statement.start;
}

void Elaborator::train(const Statement& block) {
  std::vector<Setting> settings;
  std::map<std::string_view, Span> keys;
  for (const Statement& setting : block.body) {
    attempt(setting, [&] {
      const auto [first, fresh] = keys.emplace(setting.name.text(), setting.name);
      if (!fresh)
        throw Diagnostic(setting.name, "{} is set twice", code(setting.name)).label(first->second, "first here");
      // The span points into the source, which the function therefore keeps alive.
      const auto blame = [source = main_->source, where = setting.name.through(setting.value->span)](
                             const std::string& problem, const std::string& hint) {
        return Diagnostic(where, "{}", problem).hint(hint).render();
      };
      settings.push_back({std::string(setting.name.text()), setting_value(setting), blame});
    });
  }
  builder_.network.signature.train_blocks.push_back(std::move(settings));
}

std::variant<double, std::string> Elaborator::setting_value(const Statement& setting) {
  const Expr& value = *setting.value;
  if (value.is(Expr::Kind::String)) return string_value(value.token.text());
  // These never take a number, so `reduce = mean` keeps its meaning beside `const mean = 0`.
  constexpr std::array word_keys = {"data", "freeze", "method", "mode", "precision", "reduce", "schedule", "sequence"};
  const bool takes_words = std::ranges::count(word_keys, setting.name.text()) > 0;
  if (value.is(Expr::Kind::Name)) {
    const Binding* binding = context_.scope->find(value.token.text());
    if (takes_words || !binding || binding->kind != Binding::Kind::Constant) return std::string(value.token.text());
  }
  if (takes_words && value.is(Expr::Kind::Binary)) {
    throw Diagnostic(value.span, "{} takes a word or a string", code(setting.name)).hint("put this in double quotes");
  }
  return number_of(expression(value), "a setting");
}

}  // namespace netc
