// Inputs and outputs.
#include <numbers>

#include "compiler/elaborate/constants.hpp"
#include "compiler/elaborate/elaborator.hpp"
#include "compiler/elaborate/extension.hpp"
#include "grammar/lexer.hpp"

namespace netc {
namespace {

// None if there is a run of named columns, which only the data can count.
std::optional<int64_t> count_columns(std::span<const ColumnRun> runs) {
  int64_t count = 0;
  for (const auto& [first, last] : runs) {
    if (last && !(std::holds_alternative<int64_t>(first) && std::holds_alternative<int64_t>(*last)))
      return std::nullopt;
    count += last ? std::get<int64_t>(*last) - std::get<int64_t>(first) + 1 : 1;
  }
  return count;
}

}  // namespace

void Elaborator::input(const Statement& statement) {
  Field field = describe(statement);
  if (statement.distribution && statement.type) {
    throw Diagnostic(statement.type->span, "a drawn input cannot be scaled, or be a class");
  }
  field.shape = shape_of(statement.shape);
  field.has_else = statement.value != nullptr;
  field.drawn = statement.distribution != nullptr;
  const Shape shape = field.classes > 0 ? join(field.shape, {field.classes}) : field.shape;
  check_limits(shape, statement.name);

  const size_t index = add_field(statement, field);
  Value value = builder_.site(Role::Cells, index);
  if (field.classes > 0) value = one_hot(value, field.classes);
  if (field.has_else || field.drawn) {
    const Item otherwise = field.drawn ? Item{.value = draw(statement, shape)} : expression(*statement.value);
    if (!repeats_to(otherwise.shape(), shape)) {
      throw Diagnostic(otherwise.span, "{} has shape {}, but its `else` has shape {}", code(statement.name),
                       to_string(shape), to_string(otherwise.shape()));
    }
    value = select(broadcast(builder_.known(index), shape, 0), value, frame_.spread(otherwise, 0, shape));
  }
  define_value(statement.name, {.value = value}, index);
}

Value Elaborator::draw(const Statement& statement, const Shape& shape) {
  const auto figures = distribution(*statement.distribution);
  const Value noise = builder_.noise(shape);
  if (const auto* uniform = std::get_if<Weight::Uniform>(&figures)) {
    return uniform->low + (uniform->high - uniform->low) * noise;
  }
  // Box and Muller's transform.
  const Value radius = map(Op::Sqrt, -2 * map(Op::Log, noise));
  const Value angle = 2 * std::numbers::pi * builder_.noise(shape);
  const auto& normal = std::get<Weight::Normal>(figures);
  return normal.mean + normal.deviation * (radius * map(Op::Cos, angle));
}

void Elaborator::output(const Statement& statement) {
  Field field = describe(statement);
  field.is_target = true;
  const Item written = expression(*statement.value);
  if (const std::vector<size_t> targets = builder_.targets_read_by(written.value); !targets.empty()) {
    throw Diagnostic(statement.name, "the output {} depends on the target of {}", code(statement.name),
                     code(builder_.fields()[targets[0]].name))
        .hint("a prediction has no targets; use them in `error` statements and other values");
  }
  const bool is_class = field.classes > 0;
  Value value = (is_class ? class_scores(statement, written, field) : with_stated_shape(statement, written)).value;
  field.shape.assign(value.shape().begin(), value.shape().end() - is_class);
  const size_t index = add_field(statement, field);

  if (is_class) value = log_softmax(value, value.rank() - 1, 1);
  define_value(statement.name, {.value = is_class ? class_value(builder_, value) : value}, index);
  const Value output = builder_.graph()[builder_.network.values.back().node];
  const Value term = is_class ? cross_entropy_term(builder_, index, value) : quadratic_term(builder_, index, output);
  builder_.network.outputs.push_back({index, output.id});
  default_terms_.push_back({field.name, term.id});
  if (!first_output_) first_output_ = statement.name;
}

// The scores of a class output, in its stated shape followed by the class axis.
Item Elaborator::class_scores(const Statement& statement, const Item& scores, const Field& field) {
  const Shape shape = scores.shape();
  if (shape.empty() || shape.back() != field.classes) {
    throw Diagnostic(scores.span, "{} has {} classes, but its scores have shape {}", code(statement.name),
                     field.classes, to_string(shape))
        .hint("the last axis holds one score for each class");
  }
  if (is_softmax(builder_, scores.value)) {
    throw Diagnostic(scores.span, "these scores are a softmax already")
        .hint("a class output takes the softmax of its scores itself, so leave this one out");
  }
  if (statement.shape.empty()) return scores;
  const Shape stated = shape_of(statement.shape);
  const Shape found(shape.begin(), shape.end() - 1);
  if (stated != found && !(stated == Shape{1} && size_of(found) == 1)) {
    throw Diagnostic(statement.name, "{} is declared with shape {}, but its scores have shape {}", code(statement.name),
                     to_string(stated), to_string(shape))
        .hint("a stated shape leaves out the class axis");
  }
  return scores.with(reshape(scores.value, join(stated, {field.classes})));
}

// What inputs and outputs declare alike.
Field Elaborator::describe(const Statement& statement) {
  Field field = {.name = std::string(statement.name.text())};
  field.scaled = statement.type && statement.type->is(Expr::Kind::Name);
  if (statement.type && !field.scaled) read_classes(*statement.type, field);
  for (const auto& [first, last] : statement.from) {
    field.from.push_back({column(*first), last ? std::optional(column(*last)) : std::nullopt});
    if (count_columns({&field.from.back(), 1}).value_or(1) < 1) {
      throw Diagnostic(first->span.through(last->span), "this run of columns goes backwards");
    }
  }
  return field;
}

// class(3), class("cat", "dog") or class(word)
void Elaborator::read_classes(const Expr& type, Field& field) {
  const Exprs& arguments = type.operands;
  if (arguments.size() == 1 && !arguments[0]->is(Expr::Kind::String)) {
    const Item item = expression(*arguments[0]);
    if (!item.binding || !item.binding->field) {
      field.classes = count_of(item, "the number of classes");
      return;
    }
    const Field& other = builder_.fields()[*item.binding->field];
    if (other.classes == 0) throw Diagnostic(item.span, "{} is not a class, so it has no labels", code(item.span));
    field.classes = other.classes;
    field.labels_of = other.labels_of.value_or(*item.binding->field);
    return;
  }
  const auto misuse = [](Span where) {
    return Diagnostic(where, "`class` takes a count, labels in double quotes, or the name of another class");
  };
  if (arguments.empty()) throw misuse(type.span);
  NameSet seen;
  for (const Expr* label : arguments) {
    if (!label->is(Expr::Kind::String)) throw misuse(label->span);
    field.labels.push_back(string_value(label->token.text()));
    if (!seen.insert(label->token.text()).second) {
      throw Diagnostic(label->span, "the label {} is listed twice", quote(field.labels.back()));
    }
  }
  field.classes = std::ssize(field.labels);
}

Column Elaborator::column(const Expr& written) {
  if (written.is(Expr::Kind::String)) return string_value(written.token.text());
  if (written.is(Expr::Kind::Name) && !context_.scope->find(written.token.text())) {
    throw unknown(written.token, false).hint("the name of a column is written in double quotes");
  }
  return count_of(expression(written), "a column's number");
}

size_t Elaborator::add_field(const Statement& statement, Field field) {
  const std::optional<int64_t> columns = count_columns(field.from);
  if (!field.from.empty() && columns && *columns != size_of(field.shape)) {
    throw Diagnostic(statement.from[0].first->span, "{} has shape {}, so `from` must list {} columns, not {}",
                     code(statement.name), to_string(field.shape), size_of(field.shape), *columns);
  }
  builder_.fields().push_back(std::move(field));
  return builder_.fields().size() - 1;
}

}  // namespace netc
