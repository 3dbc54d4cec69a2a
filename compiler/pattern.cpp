#include "compiler/pattern.hpp"

#include <algorithm>

#include "compiler/graph/arrays.hpp"
#include "compiler/products.hpp"
#include "grammar/error.hpp"

namespace netc {
namespace {

// A graph with no links through time. Site {Role::Previous, k} stands for what `next[k]` was a step ago.
struct OneStep {
  Computation computation;
  std::vector<NodeId> next;
};

bool is_first_step(const Graph& graph, NodeId id) {
  const Node& node = graph.node(graph.node(id).kind == Kind::View ? graph.node(id).operands[0] : id);
  return node.kind == Kind::Site && node.site.role == Role::First;
}

OneStep cut_links(const Computation& whole) {
  const Graph& from = whole.graph;
  std::vector<NodeId> roots = whole.roots;
  std::map<NodeId, uint32_t> numbers;
  for (const NodeId id : ancestors(from, whole.roots)) {
    if (from.node(id).kind != Kind::Link || from.node(id).settles()) continue;
    numbers.emplace(id, numbers.size());
    roots.push_back(from.node(id).feeds[0]);
  }
  const Site started = {Role::Previous, static_cast<uint32_t>(numbers.size())};
  OneStep step = {rewrite(from, roots, [&](Graph& to, NodeId old, const std::vector<Value>& operands) -> Value {
    const Node& node = from.node(old);
    if (numbers.contains(old)) return to.site({Role::Previous, numbers[old]}, node.shape);
    // The state starts as zeros, so only another start needs to know the first step.
    if (node.is(Op::Select) && is_first_step(from, node.operands[0]) && operands[1]->is(0.0) &&
        numbers.contains(node.operands[2])) {
      return operands[2];
    }
    if (node.kind != Kind::Site) return {};
    if (node.site.role == Role::Key) return to.constant(0);
    return node.site.role == Role::First ? equal(to.site(started, {}), 0) : Value{};
  })};

  auto& [graph, results] = step.computation;
  for (const auto& [link, number] : numbers)
    graph.feed(graph.site({Role::Previous, number}, from.node(link).shape), {});
  const NodeId flag = graph.site(started, {}).id;
  if (std::ranges::binary_search(ancestors(graph, results), flag)) results.push_back(graph.constant(1).id);
  step.next.assign(results.begin() + whole.roots.size(), results.end());
  results.resize(whole.roots.size());
  return step;
}

class PatternPlanner {
 public:
  PatternPlanner(const Context& context, Answer answer)
      : context_(context),
        network_(context.network),
        fields_(network_.signature.fields),
        answer_(answer),
        lanes_(context.target.lanes(context.precision)),
        query_(query_for(network_, answer == Answer::Gradient ? Product::Gradient : Product::Outputs)),
        step_(cut_links(error_graph(context, query_))),
        graph_(step_.computation.graph) {}

  PatternPlan run() {
    const std::vector<Value> results = answers(), faults = class_faults();
    std::vector<NodeId>& roots = step_.computation.roots;
    roots.clear();
    for (const Value result : results) roots.push_back(result.id);
    for (const Value fault : faults) roots.push_back(fault.id);
    if (answer_ == Answer::Outputs) roots.insert(roots.end(), step_.next.begin(), step_.next.end());

    Job job = job_of(context_, step_.computation);
    place_state(job);
    Schedule scheduled = schedule(job, Tile{.prepared_on_tape = true});
    plan_.module = std::move(scheduled.module);
    plan_.tape_size = round_up(scheduled.tape_size, 2);
    plan_.scratch_size = scheduled.scratch_size + context_.row.width + lanes_;

    Border& border = plan_.border;
    auto layout = scheduled.results.begin();
    for (const Value result : results) border.outputs.push_back({place(*layout++), size_of(result.shape())});
    for (size_t k = 0; k < faults.size(); ++k) border.faults.push_back(place(*layout++));
    for (auto memory = plan_.state.begin(); layout != scheduled.results.end(); ++layout, ++memory)
      border.state.push_back({place(*layout), memory->offset, memory->size});
    for (const Settling& settling : scheduled.settlings) {
      border.faults.push_back(place(settling.moving));
      plan_.faults.push_back(fmt::format("error: {}`{}` did not settle within `settle_limit` rounds",
                                         settling.is_slope ? "the derivative through " : "", settling.name));
    }
    place_inputs(false, scheduled.scratch_size);
    if (answer_ == Answer::Gradient) place_inputs(true, scheduled.scratch_size + border.inputs[0].count);
    if (answer_ == Answer::Outputs) place_figures(border.outputs[0], fields_of(true), false);
    plan_.tape_size += lanes_;
    return std::move(plan_);
  }

 private:
  static Border::Place place(const Layout& layout) { return {layout.region, layout.offset}; }

  std::vector<Value> answers() {
    const std::vector<NodeId>& roots = step_.computation.roots;
    const std::vector<Value> values = values_of(graph_, roots);
    if (answer_ == Answer::Outputs) return {end_to_end(graph_, values)};
    if (answer_ == Answer::Jacobian)
      return {end_to_end(graph_, std::array{input_jacobian(network_, graph_, roots, Reach::Links)})};
    Value error = graph_.constant(0);
    for (const Value term : values) error = error + term;
    const std::vector<Value> weights = weight_sites(network_.signature, graph_);
    return {error, end_to_end(graph_, pull_back({error, graph_.constant(1)}, weights, Reach::Links, Over::Pattern))};
  }

  // A wrong number would otherwise pass for a class with no effect.
  std::vector<Value> class_faults() {
    const std::set<Site> read = sites_read(network_, query_);
    std::vector<Value> faults;
    for (uint32_t k = 0; k < fields_.size(); ++k) {
      const Field& field = fields_[k];
      if (field.classes == 0 || !read.contains({Role::Cells, k})) continue;
      const Value index = graph_.site({Role::Cells, k}, field.shape);
      const Value nearest = map(Op::Min, {map(Op::Abs, map(Op::Floor, index)), static_cast<double>(field.classes - 1)});
      const Value wrong = map(Op::NotEqual, {index, nearest});
      faults.push_back(sum_all(field.has_else || field.is_target ? wrong * equal(index, index) : wrong));
      plan_.faults.push_back(
          fmt::format("error: `{}` is a class, so it takes whole numbers from 0 to {}", field.name, field.classes - 1));
    }
    return faults;
  }

  void place_state(Job& job) {
    for (uint32_t k = 0; k < step_.next.size(); ++k) {
      Layout layout = Layout::of(join(graph_.node(step_.next[k]).shape, {1}), lanes_);
      layout.region = Region::State;
      layout.offset = std::exchange(plan_.state_size, plan_.state_size + layout.size);
      plan_.state.push_back(job.sites[{Role::Previous, k}] = layout);
    }
    if (!network_.recurrent) return;
    if (answer_ == Answer::Outputs) job.turn = {Region::State, plan_.state_size};
    plan_.state_size += lanes_;
  }

  std::vector<size_t> fields_of(bool targets) const {
    std::vector<size_t> found;
    for (size_t k = 0; k < fields_.size(); ++k) {
      if (fields_[k].is_target == targets) found.push_back(k);
    }
    return found;
  }

  void place_inputs(bool targets, int64_t offset) {
    Border::Buffer& buffer = plan_.border.inputs.emplace_back(Border::Buffer{{Region::Scratch, offset}});
    for (const size_t k : fields_of(targets)) buffer.count += size_of(fields_[k].shape);
    place_figures(buffer, fields_of(targets), true);
  }

  void place_figures(Border::Buffer& buffer, const std::vector<size_t>& fields, bool inwards) {
    if (std::ranges::none_of(fields, [&](size_t k) { return fields_[k].scaled; })) return;
    const int64_t elements_in_double = 8 / bytes_of(context_.precision);
    buffer.figures = plan_.tape_size / elements_in_double;
    plan_.tape_size += 2 * buffer.count * elements_in_double;
    for (int64_t at = *buffer.figures; const size_t k : fields) {
      const int64_t count = size_of(fields_[k].shape) * (inwards ? 1 : std::max<int64_t>(fields_[k].classes, 1));
      plan_.scalings.push_back({k, inwards, at, at + buffer.count, count});
      at += count;
    }
  }

  const Context& context_;
  const Network& network_;
  const std::vector<Field>& fields_;
  Answer answer_;
  int lanes_;
  Query query_;
  OneStep step_;
  Graph& graph_;
  PatternPlan plan_;
};

}  // namespace

RowLayout pattern_row(const Signature& signature) {
  RowLayout row;
  row.offsets.resize(signature.fields.size());
  for (const bool targets : {false, true}) {
    for (size_t k = 0; k < signature.fields.size(); ++k) {
      if (signature.fields[k].is_target == targets)
        row.offsets[k] = std::exchange(row.width, row.width + size_of(signature.fields[k].shape));
    }
  }
  return row;
}

// The gates of a narrow recurrent layer would each be loaded from the halves of two stores, and wait for both to
// reach the cache. With 8 units, half vectors take a third off an LSTM's time.
Target pattern_target(const Network& network, Target target, Precision precision) {
  constexpr int64_t widest_vector = 64, few_weights = 1024;
  const auto is_wide_state = [&](NodeId id) {
    const Node& node = network.graph.node(id);
    return node.kind == Kind::Link && 2 * size_of(node.shape) > target.lanes(precision);
  };
  int64_t weights = 0;
  for (const Weight& weight : network.signature.weights) weights += size_of(weight.shape);
  if (network.recurrent && target.vector_bytes == widest_vector && weights <= few_weights &&
      std::ranges::none_of(ancestors(network.graph, outputs_query(network).values), is_wide_state))
    target.vector_bytes /= 2;
  return target;
}

PatternPlan plan_pattern(const Context& context, Answer answer) {
  const Network& network = context.network;
  if (network.outputs.empty()) fail("error: the model has no output to predict");
  if (answer == Answer::Gradient && network.signature.weights.empty())
    fail("error: the model has no weights, and so no gradient");
  if (answer == Answer::Gradient && network.recurrent)
    fail("error: the gradient of a recurrent model takes whole sequences, so it cannot be built for one pattern");
  return PatternPlanner(context, answer).run();
}

}  // namespace netc
