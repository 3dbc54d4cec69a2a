// Cycles: names that `prev` reads before they are defined, and fixed points.
#include <algorithm>
#include <utility>

#include "compiler/elaborate/builtins.hpp"
#include "compiler/elaborate/elaborator.hpp"

namespace netc {

const Statement* Elaborator::find_definition(std::span<const Statement> block, std::string_view name) const {
  const auto [entry, fresh] = blocks_.try_emplace(block.data());
  for (size_t k = 0; fresh && k < block.size(); ++k) {
    if (!block[k].is(Statement::Kind::Error)) entry->second.emplace(block[k].name.text(), &block[k]);
  }
  const auto found = entry->second.find(name);
  return found == entry->second.end() ? nullptr : found->second;
}

// If this argument is a name that `prev` reads and the block defines further on: the link that will be fed from it.
std::optional<Item> Elaborator::awaited(const Expr& call, size_t argument) {
  if (!call.is(Expr::Kind::Call) || call.token.text() != "prev") return {};
  const Expr* read = call.operands[argument];
  if (read->is(Expr::Kind::Named) ? read->token.text() != "x" : argument > 0) return {};
  if (read->is(Expr::Kind::Named)) read = read->operands[0];
  const Span name = read->token;
  if (!read->is(Expr::Kind::Name) || !resolve(call.token, true).builtin || context_.home->find_here(name.text()))
    return {};
  const Statement* later = find_definition(context_.block, name.text());
  if (!later || later->is_function() || later->is(Statement::Kind::Derivative)) return {};

  frame_.require_once(call.token);
  std::map<std::string_view, Item>& links = context_.home->awaited;
  if (!links.contains(name.text())) {
    const Value link = builder_.await(stated_shape(*later, name));
    links[name.text()] = {.value = link, .span = name};
  }
  Item link = links[name.text()];
  link.span = name;
  return link;
}

Shape Elaborator::stated_shape(const Statement& later, Span read) {
  try {
    Shape shape = shape_of(later.shape);
    if (const int64_t classes = describe(later).classes; classes > 0) shape.push_back(classes);
    check_limits(shape, later.name);
    return shape;
  } catch (Diagnostic& fault) {
    fault.note(read, fmt::format("`prev` needs the shape of {} here already", code(read)));
    throw;
  }
}

void Elaborator::supply(Span name, const Item& item) {
  const auto entry = context_.home->awaited.extract(name.text());
  if (!entry) return;
  const Item& link = entry.mapped();
  const auto fitted = as_declared(item, link.shape());
  if (!fitted) {
    throw Diagnostic(name, "{} has shape {}, which it must state, since `prev` reads it before this", code(name),
                     to_string(item.shape()))
        .note(link.span, "read here")
        .hint(item.is_constant() ? "move the definition up"
                                 : fmt::format("write `{}{} = …`", name.text(), to_string(item.shape())));
  }
  builder_.supply(link.value, fitted->value);
}

void Elaborator::settle(const Statement& statement) {
  frame_.require_once(statement.start);
  Graph& graph = builder_.graph();
  const Value guess = graph.link(Role::Guess, shape_of(statement.shape));
  graph.set_name(guess.id, std::string(statement.name.text()));
  builder_.network.settles = true;

  Scope inner(context_.scope);
  inner.define(
      {.kind = Binding::Kind::Value, .name = statement.name, .item = marked({.value = guess}, statement.name.text())});
  Scope* outer = std::exchange(context_.scope, &inner);
  const Item written = with_stated_shape(statement, expression(*statement.value));
  context_.scope = outer;

  const auto fitted = as_declared(written, guess.shape());
  if (!fitted) {
    throw Diagnostic(statement.name, "{} has shape {}, which `settle` must state", code(statement.name),
                     to_string(written.shape()))
        .hint(fmt::format("write `settle {}{} = …`", statement.name.text(), to_string(written.shape())));
  }
  graph.feed(guess, {fitted->value.id});
  define_value(statement.name, {.value = fitted->value});
}

// What targets do through `prev` is known only once all links are fed.
void Elaborator::check_targets_in_time() {
  if (!builder_.network.recurrent) return;
  const Graph& graph = builder_.graph();
  std::vector<NodeId> outputs, links;
  for (const Network::Output& output : builder_.network.outputs) outputs.push_back(output.node);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if (graph.node(id).kind == Kind::Link && !graph.node(id).settles()) links.push_back(id);
  }
  std::vector<Field>& fields = builder_.fields();
  for (const size_t field : builder_.fields_read_by(links)) fields[field].gapless = fields[field].is_target;
  for (const size_t field : builder_.fields_read_by(outputs)) {
    if (!fields[field].is_target) continue;
    faults_.add(
        Diagnostic(main_->scope.find(fields[field].name)->name, "an output depends on the target of {}, through `prev`",
                   code(fields[field].name))
            .hint("a prediction has no targets; to feed the data back, read the same column as an `input` too"));
  }
}

}  // namespace netc
