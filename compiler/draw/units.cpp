// Finds the units of a diagram, from the roots back. A unit takes in the nodes that only it uses.
#include <algorithm>
#include <array>
#include <utility>

#include "compiler/derive/derive.hpp"
#include "compiler/draw/diagram.hpp"
#include "compiler/draw/formula.hpp"
#include "compiler/draw/idioms.hpp"

namespace netc {
namespace {

constexpr int most_operations = 6;  // in one formula: its derivatives must still fit in half a node

bool is_site(Value x, Role role) { return x->kind == Kind::Site && x->site.role == role; }

// Such a value is written where it is used, and gets no unit.
bool is_literal(Value x) {
  if (x->kind == Kind::Site) return !is_site(x, Role::Cells) && !is_site(x, Role::Weight);
  return x->rate == Rate::Constant && x->kind != Kind::Mark && x->kind != Kind::Link;
}

std::string spell_literal(Value x) {
  constexpr size_t most_elements = 4;
  if (x->kind == Kind::Site) return x.graph->name(x.id);
  if (x->kind == Kind::Constant) return spell_number(x->number);
  if (x->kind == Kind::Iota) return "index";
  if (x->kind != Kind::Table || x->elements->size() > most_elements) return "const" + to_string(x.shape());
  std::vector<std::string> elements;
  std::ranges::transform(*x->elements, std::back_inserter(elements), spell_number);
  return fmt::format("[{}]", fmt::join(elements, ", "));
}

// An edge whose value is the source's name, or else the letter of that number. No name of a user's is Greek.
Edge edge_from(Value x, size_t letter = 0) {
  static constexpr std::array letters = {"α", "β", "γ", "ζ", "η", "θ", "κ", "λ"};
  const Reading reading(x);
  if (is_literal(reading.source)) return {.value = spell_literal(reading.source) + reading.subscript};
  // A link straight after another is a unit, so that each dashed edge is one step.
  const bool returns = reading.source->kind == Kind::Link;
  const Reading fed = returns ? Reading((*x.graph)[reading.source->feeds[0]]) : Reading(reading.source);
  std::string name = fed.source->kind == Kind::Link ? "" : x.graph->name(fed.source.id);
  if (returns && !name.empty() && !reading.source->settles()) name = fmt::format("prev({}{})", name, fed.subscript);
  return {.from = fed.source.id,
          .value = name.empty() ? letters[letter % letters.size()] : name + reading.subscript,
          .label = reading.windows ? "windows" : fed.subscript + reading.subscript,
          .returns = returns};
}

Edge with_partial(Edge edge, std::string partial) {
  edge.partial = std::move(partial);
  return edge;
}

Edge with_weight(Edge edge, Value weight) {
  const Reading reading(weight);
  edge.weight = weight.graph->name(reading.source.id) + reading.subscript;
  if (reading.subscript.empty() && reading.source.rank() > 0) edge.weight += " " + to_string(reading.source.shape());
  return with_partial(std::move(edge), "1");
}

class UnitFinder {
 public:
  UnitFinder(Computation& computation, const Signature& signature) : graph_(computation.graph), signature_(signature) {
    const std::vector<NodeId> nodes = ancestors(graph_, computation.roots);
    for (const NodeId id : nodes) {
      if (only_moves(graph_[id])) continue;
      for (const NodeId operand : graph_.node(id).operands) ++uses_[Reading(graph_[operand]).source.id];
      for (const NodeId feed : graph_.node(id).feeds) ++uses_[Reading(graph_[feed]).source.id];
    }
    idioms_ = find_idioms(graph_, nodes);
  }

  Unit unit_of(Value named) {
    const bool names_it = named->kind == Kind::Mark && is_private(named.operand(0));
    const Value x = names_it ? Reading(named.operand(0)).source : named;
    const std::string name = named->kind == Kind::Link ? "" : graph_.name(named.id);
    Unit unit = describe(x, name);
    unit.name = name;
    unit.shape = named.shape();
    return unit;
  }

 private:
  // A unit's function of scalars, in a graph of its own so that it can be differentiated alone.
  struct Formula {
    Graph graph;
    Spellings spellings;
    std::map<NodeId, Value> arguments;  // by the nodes that they stand for
    std::vector<std::pair<Edge, Value>> inputs;
    int operations = 0;
    size_t next_letter = 0;
  };

  // Whether the one user of x may take it in.
  bool is_private(Value x) {
    const Reading reading(x);
    if (reading.source->kind == Kind::Mark || reading.source->kind == Kind::Link) return false;
    if (!reading.subscript.empty() || reading.windows) return false;
    return uses_[reading.source.id] == 1 && !is_literal(reading.source) && !is_site(reading.source, Role::Weight);
  }

  Unit describe(Value x, const std::string& result) {
    if (is_site(x, Role::Weight)) return {.form = Unit::Form::Weight};
    if (is_site(x, Role::Cells)) {
      return {.form = signature_.fields[x->site.index].is_target ? Unit::Form::Target : Unit::Form::Input};
    }
    if (const auto found = idioms_.find(x.id); found != idioms_.end()) {
      const auto& [function, partial, argument] = found->second;
      const Edge edge = edge_from(graph_[argument]);
      return {.function = function,
              .inputs = {with_partial(
                  edge, fmt::format(fmt::runtime(partial), edge.value, result.empty() ? function : result))}};
    }
    if (std::optional<Unit> sum = weighted_sum(x)) return *sum;
    if (x->kind == Kind::Map) return formula(x, result);
    if (x->kind == Kind::Mark) return formula(x.operand(0), result, true);
    if (x->kind == Kind::Link || is_literal(x)) return formula(x, result, true);
    if (is_reduction(x)) return reduction(x);
    if (x->kind == Kind::Derivative) return derivative(x);
    if (x->kind == Kind::Max) return of_operands(x, "max over " + dropped_axes(x), "1 at the greatest, else 0");
    return of_operands(x, x->operands.size() > 1 ? "join" : "pad", "1");
  }

  static std::string dropped_axes(Value x) {
    return to_string(Subspace(x.operand(0).shape(), [&](size_t axis) { return !uses_axis(x->maps[0], axis); }).shape);
  }

  static Unit of_operands(Value x, std::string function, const std::string& partial) {
    Unit unit = {.function = std::move(function)};
    for (size_t k = 0; k < x->operands.size(); ++k)
      unit.inputs.push_back(with_partial(edge_from(x.operand(k)), partial));
    return unit;
  }

  // Its gradient runs back through the nodes that compute the derivative, which the picture leaves out.
  static Unit derivative(Value x) {
    const Edge of = edge_from(x.operand(0));
    return {.function = fmt::format("∂{} / ∂{}", of.value, edge_from(x.operand(1)).value),
            .inputs = {with_partial(of, "higher derivatives")}};
  }

  // Weighted sums

  // The edge for a term that is a weight times a value, perhaps summed.
  std::optional<Edge> weighted_term(Value x) {
    while (is_reduction(x) && is_private(x.operand(0))) x = Reading(x.operand(0)).source;
    for (size_t k = 0; x->is(Op::Mul) && k < 2; ++k) {
      const Value other = Reading(x.operand(1 - k)).source;
      if (!is_site(Reading(x.operand(k)).source, Role::Weight) ||
          (other->rate != Rate::Pattern && other->kind != Kind::Link))
        continue;
      return with_weight(edge_from(x.operand(1 - k)), x.operand(k));
    }
    return std::nullopt;
  }

  std::optional<Unit> weighted_sum(Value x) {
    if (!x->is(Op::Add) && !is_reduction(x)) return std::nullopt;
    Unit unit = {.form = Unit::Form::WeightedSum, .function = "Σ"};
    bool weighted = false;
    for (std::vector<Value> open = {x}; !open.empty();) {
      const Value term = open.back(), source = Reading(term).source;
      open.pop_back();
      const bool inside = (term == x || is_private(term)) && !idioms_.contains(source.id);
      if (inside && source->is(Op::Add)) {
        open.insert(open.end(), {source.operand(1), source.operand(0)});
      } else if (is_site(source, Role::Weight)) {
        unit.inputs.push_back(with_weight({.value = "1"}, term));  // a threshold is a weight on a constant 1
      } else {
        const std::optional<Edge> edge = inside ? weighted_term(source) : std::nullopt;
        unit.inputs.push_back(edge ? *edge : with_partial(edge_from(term), "1"));
        weighted |= edge.has_value();
      }
    }
    std::ranges::stable_partition(unit.inputs, [](const Edge& edge) { return edge.from.has_value(); });
    return weighted || unit.inputs.size() > most_operations ? std::optional(unit) : std::nullopt;
  }

  // Formulas

  Unit reduction(Value sum) {
    const Value x = sum.operand(0);
    for (size_t k = 0; x->is(Op::Mul) && is_private(x) && k < 2; ++k) {
      if (!is_matrix_product(sum, x.operand(k), x.operand(1 - k))) continue;
      const Edge left = edge_from(x.operand(k)), right = edge_from(x.operand(1 - k), 1);
      return {.function = left.value + " @ " + right.value,
              .inputs = {with_partial(left, right.value), with_partial(right, left.value)}};
    }
    Unit unit = formula(x, "", true);
    unit.function = "Σ " + (unit.function.find(' ') == std::string::npos ? unit.function : "(" + unit.function + ")");
    return unit;
  }

  // A `shared` x is taken in only if it is private. The derivatives may use the result, if that has a name.
  Unit formula(Value x, const std::string& result, bool shared = false) {
    Formula formula;
    const Value y = shared ? as_operand(x, formula) : as_operation(x, formula);
    Unit unit = {.function = formula_of(y, formula.spellings)};
    if (!result.empty() && y->kind == Kind::Map) formula.spellings[y.id] = result;
    for (auto& [edge, argument] : formula.inputs) {
      const Seed one = {argument, formula.graph.constant(1)};
      const Value partial = push_forward(y, {&one, 1}, Reach::Step);
      unit.inputs.push_back(with_partial(edge, partial->is(0.0) ? "" : formula_of(partial, formula.spellings)));
    }
    return unit;
  }

  Value as_operation(Value x, Formula& formula) {
    ++formula.operations;
    std::vector<Value> operands;
    operands.reserve(x->operands.size());
    for (size_t k = 0; k < x->operands.size(); ++k) operands.push_back(as_operand(x.operand(k), formula));
    return formula.graph.map(x->op, operands);
  }

  Value as_operand(Value x, Formula& formula) {
    if (x->kind == Kind::Constant) return formula.graph.constant(x->number);
    if (formula.arguments.contains(x.id)) return formula.arguments[x.id];
    const Value source = Reading(x).source;
    if (source->kind == Kind::Map && formula.operations < most_operations && is_private(x) &&
        !idioms_.contains(source.id) && !weighted_sum(source)) {
      return as_operation(source, formula);
    }
    Edge edge = edge_from(x, formula.next_letter);
    formula.next_letter += edge.from && graph_.name(*edge.from).empty();
    const auto is_taken = [&](const auto& spelling) { return spelling.second == edge.value; };
    while (std::ranges::any_of(formula.spellings, is_taken)) edge.value += "′";  // another element of the same array

    const Value argument = formula.graph.site({Role::Cells, static_cast<uint32_t>(formula.arguments.size())}, {});
    formula.spellings[argument.id] = edge.value;
    if (edge.from) formula.inputs.emplace_back(std::move(edge), argument);
    return formula.arguments[x.id] = argument;
  }

  Graph& graph_;
  const Signature& signature_;
  std::unordered_map<NodeId, int> uses_;
  std::map<NodeId, Idiom> idioms_;
};

void find_learning_units(Diagram& diagram) {
  for (bool changed = true; std::exchange(changed, false);) {
    for (auto& [id, unit] : diagram) {
      const auto teaches = [&](const Edge& edge) {
        return !edge.weight.empty() || (edge.from && !edge.partial.empty() && diagram.at(*edge.from).learns);
      };
      const bool learns = unit.form == Unit::Form::Weight || std::ranges::any_of(unit.inputs, teaches);
      changed |= std::exchange(unit.learns, learns) != learns;
    }
  }
}

}  // namespace

Diagram find_units(Computation computation, const Signature& signature) {
  UnitFinder finder(computation, signature);
  Diagram diagram;
  for (std::vector<NodeId> open = computation.roots; !open.empty();) {
    const NodeId id = open.back();
    open.pop_back();
    if (diagram.contains(id)) continue;
    for (const Edge& edge : (diagram[id] = finder.unit_of(computation.graph[id])).inputs) {
      if (edge.from) open.push_back(*edge.from);
    }
  }
  find_learning_units(diagram);
  return diagram;
}

}  // namespace netc
