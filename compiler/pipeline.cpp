#include "compiler/pipeline.hpp"

#include <cmath>

#include "compiler/derive/rows.hpp"
#include "compiler/graph/arrays.hpp"
#include "compiler/simplify/residuals.hpp"
#include "compiler/simplify/simplify.hpp"
#include "grammar/error.hpp"

namespace netc {
namespace {

using Goal = Query::Goal;

// The query's values, then the terms of the error if it needs them, then its variable.
std::vector<NodeId> roots_of(const Network& network, const Query& query) {
  std::vector<NodeId> roots = query.values;
  if (query.goal == Goal::Values) return roots;
  std::ranges::copy(network.term_nodes(), std::back_inserter(roots));
  if (query.goal == Goal::Backpropagated) roots.push_back(query.variable);
  return roots;
}

// Uniform in (0, 1), from the pattern's key, the stream and the element's place.
Value noise(Graph& graph, const Node& site) {
  const auto key = [&](uint32_t half) { return broadcast(graph.site({Role::Key, half}, {}), site.shape); };
  Value bits = map(Op::Hash, {key(0), static_cast<double>(site.site.index)});
  for (size_t axis = 0; axis < site.shape.size(); ++axis)
    bits = map(Op::Hash, {bits, index_along(graph, site.shape, axis)});
  return (map(Op::Floor, map(Op::Hash, {bits, key(1)}) / 2) + 0.5) * (2 / hash_range);
}

// Settles what the network leaves open, and drops the marks that no derivative needs, as they would hide patterns.
Computation specialise(const Context& context, const Query& query) {
  const Graph& from = context.network.graph;
  const std::vector<NodeId> roots = roots_of(context.network, query);
  std::set<NodeId> variables;
  if (query.goal == Goal::Backpropagated) variables.insert(query.variable);
  for (const NodeId id : ancestors(from, roots)) {
    if (from.node(id).kind == Kind::Derivative) variables.insert(from.node(id).operands[1]);
  }
  return rewrite(from, roots, [&](Graph& to, NodeId old, const std::vector<Value>& operands) -> Value {
    const Node& node = from.node(old);
    if (node.kind == Kind::Mark && !variables.contains(old)) return operands[0];
    if (node.kind != Kind::Site) return {};
    if (node.site.role == Role::Training) return to.constant(query.training);
    if (node.site.role == Role::Noise) return noise(to, node);
    const bool absent = node.site.role == Role::Cells && !context.row.offsets[node.site.index];
    return absent ? to.constant(NAN, node.shape) : Value{};
  });
}

// Drops the nodes that only guide differentiation.
Computation plain(Computation computation, bool one_pattern) {
  const auto idle = [&](const Node& node) {
    return node.is(Kind::Mark) || node.is(Op::Stop) || node.is(Op::Shift) || node.is(Op::Stated) ||
           (one_pattern && node.is(Kind::Total));
  };
  if (!computation.graph.has_any(idle)) return computation;
  return rewrite(computation, [&](Graph&, NodeId old, const std::vector<Value>& operands) {
    return idle(computation.graph.node(old)) ? operands[0] : Value{};
  });
}

std::vector<Value> trained_weights(const Context& context, Graph& graph) {
  std::vector<Value> weights;
  weights.reserve(context.parameters.trained.size());
  for (const uint32_t k : context.parameters.trained)
    weights.push_back(graph.site({Role::Weight, k}, context.network.signature.weights[k].shape));
  return weights;
}

std::vector<Residuals> residuals_of(const Context& context, std::span<const Value> terms,
                                    std::span<const Value> weights) {
  Squares squares = find_squares(terms, weights);
  if (!squares.unfit_term) return std::move(squares.residuals);
  const std::string& name = context.network.terms[*squares.unfit_term].name;
  fail(
      "error: `lm` needs a sum of squares, and the error{} is not one\n  hint: it takes terms `r^2` under sums, means, "
      "`if` "
      "and constant factors that are not negative; `lbfgs` takes any error",
      name.empty() ? "" : fmt::format(" of `{}`", name));
}

Value normal_matrix(Value rows) {
  Graph& graph = *rows.graph;
  const Value real = select(broadcast(graph.site({Role::Live}, {}), rows.shape()), rows, 0);
  const int64_t columns = rows.shape()[1];
  const auto along = [&](size_t axis) {
    return graph.view(real, {rows.shape()[0], columns, columns}, {Affine::along(0, 3), Affine::along(axis, 3)});
  };
  return graph.total(sum_over(along(1) * along(2), 0, 1));
}

// A penalty reads only weights, so its rows are the same for all patterns.
std::vector<Value> least_squares_rows(const Context& context, Graph& graph, std::span<const Value> terms) {
  const std::vector<Value> weights = trained_weights(context, graph);
  Value count = graph.constant(0);
  std::vector<Value> of_data, penalties;
  for (const Residuals& residuals : residuals_of(context, terms, weights)) {
    const bool is_penalty = residuals.values->rate < Rate::Pattern;
    (is_penalty ? penalties : of_data).push_back(residuals.values);
    if (!is_penalty) count = count + residuals.count;
  }
  return {count, jacobian_rows(of_data, weights, context.network.recurrent), jacobian_rows(penalties, weights, false)};
}

std::vector<Value> terms_of(const Context& context, const Query& query, Computation& computation) {
  std::vector<Value> terms;
  terms.reserve(context.network.terms.size());
  for (size_t k = 0; k < context.network.terms.size(); ++k)
    terms.push_back(computation.graph[computation.roots[query.values.size() + k]]);
  return terms;
}

std::vector<Value> differentiate(const Context& context, const Query& query, Value error, Value variable) {
  Graph& graph = *error.graph;
  if (query.goal == Goal::Backpropagated)
    return {jacobian(error, variable, 0, context.network.recurrent ? Mode::Reverse : query.mode, Reach::Links)};

  const std::vector<Value> weights = trained_weights(context, graph);
  std::vector<Value> results = {error};
  if (query.goal == Goal::Tangent) {
    std::vector<Seed> seeds;
    seeds.reserve(weights.size());
    for (const Value w : weights) seeds.push_back({w, graph.site({Role::Tangent, w->site.index}, w.shape())});
    return {error, push_forward(error, seeds, Reach::Links)};
  }

  // A pattern that only fills a tile sends back 0 where a real one sends back 1.
  const Value one = query.goal == Goal::Step ? graph.constant(1) : graph.site({Role::Live}, {});
  const std::vector<Value> gradient = pull_back({error, one}, weights, Reach::Links, Over::Batch);
  for (size_t k = 0; k < weights.size(); ++k) {
    const uint32_t index = weights[k]->site.index;
    if (query.goal == Goal::Gradient) {
      graph.set_name(gradient[k].id, "∂" + context.network.signature.weights[index].name);
      results.push_back(gradient[k]);
      continue;
    }
    std::vector<Value> moments;
    moments.reserve(query.rule.moments());
    for (int j = 0; j < query.rule.moments(); ++j) {
      moments.push_back(graph.site({Role::Moment, index * query.rule.moments() + j}, weights[k].shape()));
    }
    std::ranges::copy(update(query.rule, weights[k], gradient[k], moments), std::back_inserter(results));
  }
  return results;
}

Job as_job(const Context& context, Computation computation) {
  Job job = {std::move(computation), context.target, context.precision, context.row, context.parameters.sites};
  add_stopping_rules(job.computation,
                     context.patience.tolerance.value_or(context.precision == Precision::F32 ? 1e-6 : 1e-12));
  job.settle_limit = context.patience.rounds;
  return job;
}

// Work on one of some equal runs of the weights, and on what lies like them.
class RunJob {
 public:
  RunJob(const Context& context, const ParameterLayout& layout, int64_t shares)
      : job{.target = context.target, .precision = context.precision},
        parameters_(layout),
        length_(std::max<int64_t>(parameters_.share_length(shares), parameters_.lanes)) {}

  Value array(Role role, uint32_t k, Region region) {
    job.sites[{role, k}] = {region, k * parameters_.size, {length_, 1}, {1, length_}, length_};
    return job.computation.graph.site({role, k}, {length_});
  }

  Value gradient(int64_t parts) {
    Value sum = job.computation.graph.constant(0, {length_});
    for (uint32_t k = 0; k < parts; ++k) sum = sum + array(Role::Gradient, k, Region::Gradient);
    return sum;
  }

  Job job;

 private:
  const ParameterLayout& parameters_;
  int64_t length_;
};

}  // namespace

std::set<Site> sites_read(const Network& network, const Query& query) {
  std::set<Site> read;
  for (const NodeId id : ancestors(network.graph, roots_of(network, query))) {
    if (network.graph.node(id).kind == Kind::Site) read.insert(network.graph.node(id).site);
  }
  return read;
}

Computation error_graph(const Context& context, const Query& query) {
  Computation computation = specialise(context, query);
  // Each pass copies the graph, so it runs only where it may find work.
  const auto has = [&](auto... wanted) {
    return computation.graph.has_any([&](const Node& node) { return (node.is(wanted) || ...); });
  };
  // Stable forms are found with the error attached, to see log(sigmoid(z)) whole.
  if (has(Op::Exp, Op::Log, Op::Log1p)) computation = stabilise(computation);
  if (has(Kind::Max) && has(Op::LessEqual)) computation = floor_after_maxima(computation);
  if (has(Kind::Iota)) computation = find_lookups(computation);
  if (has(Kind::Link)) computation = bound_links(computation);
  if (has(Kind::Derivative)) computation = expand_derivatives(computation);
  return computation;
}

Computation gradient_graph(const Context& context, const Query& query) {
  Computation computation = error_graph(context, query);
  if (query.goal != Goal::Values) {
    Graph& graph = computation.graph;
    std::vector<NodeId>& roots = computation.roots;
    Value error = graph.constant(0);
    const std::vector<Value> terms = terms_of(context, query, computation);
    for (const Value term : terms) error = error + term;
    graph.set_name(error.id, "E");
    std::vector<Value> results =
        query.goal >= Goal::Rows ? least_squares_rows(context, graph, terms)
                                 : differentiate(context, query, error, roots.empty() ? Value{} : graph[roots.back()]);
    if (query.goal == Goal::Normal) results[1] = normal_matrix(results[1]);
    roots.resize(query.values.size());
    for (const Value result : results) roots.push_back(result.id);
  }
  computation = plain(std::move(computation), query.goal == Goal::Step);
  if (query.goal == Goal::Gradient) return factor_totals(std::move(computation));
  return computation;
}

Job job_of(const Context& context, const Computation& computation) {
  return as_job(context, plain(computation, false));
}

Job job_for(const Context& context, const Query& query) {
  const ParameterLayout& parameters = context.parameters;
  Job job = as_job(context, gradient_graph(context, query));
  job.takes_crew = query.goal == Goal::Gradient || query.goal == Goal::Step;
  size_t root = query.values.size() + 1;
  for (const uint32_t k : parameters.trained) {
    if (query.goal == Goal::Gradient) job.results[root++] = parameters.beside_weight(k, Region::Gradient);
    if (query.goal == Goal::Tangent) job.sites[{Role::Tangent, k}] = parameters.beside_weight(k, Region::State);
    if (query.goal != Goal::Step) continue;
    job.results[root++] = parameters.weight(k);
    for (uint32_t j = 0; j < query.rule.moments(); ++j) {
      job.results[root++] = job.sites[{Role::Moment, k * query.rule.moments() + j}] =
          parameters.beside_weight(k, Region::State, j);
    }
  }
  return job;
}

Job update_job(const Context& context, const ParameterLayout& layout, const UpdateRule& rule, Division division) {
  RunJob run(context, layout, division.threads);
  const Value weights = run.array(Role::Weight, 0, Region::Parameters), gradient = run.gradient(division.shares);
  std::vector<Value> moments;
  moments.reserve(rule.moments());
  for (uint32_t j = 0; j < rule.moments(); ++j) moments.push_back(run.array(Role::Moment, j, Region::State));

  Job& job = run.job;
  for (const Value next : update(rule, weights, gradient, moments)) {
    const size_t root = job.computation.roots.size();
    job.results[root] = job.sites[(root == 0 ? weights : moments[root - 1])->site];
    job.computation.roots.push_back(next.id);
  }
  return std::move(job);
}

Job norm_job(const Context& context, Division division) {
  RunJob run(context, context.parameters, division.threads);
  run.job.computation.roots = {sum_all(map(Op::Square, run.gradient(division.shares))).id};
  return std::move(run.job);
}

void require_squares(const Context& context) {
  const Query query = {.goal = Goal::Rows, .training = true};
  Computation computation = error_graph(context, query);
  residuals_of(context, terms_of(context, query, computation), trained_weights(context, computation.graph));
}

}  // namespace netc
