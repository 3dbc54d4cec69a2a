#include "compiler/products.hpp"

#include <algorithm>

#include "compiler/graph/arrays.hpp"
#include "grammar/error.hpp"

namespace netc {
namespace {

bool is_numeric_input(const Field& field) { return !field.is_target && field.classes == 0; }

Value cells_of(const Signature& signature, Graph& graph, size_t field) {
  return graph.site({Role::Cells, static_cast<uint32_t>(field)}, signature.fields[field].shape);
}

// The size of one of the model's units in those of the data.
Value unit_of(const Signature& signature, Graph& graph, size_t field, const Shape& shape) {
  return signature.fields[field].scaled ? graph.site({Role::Deviation, static_cast<uint32_t>(field)}, shape)
                                        : graph.constant(1, shape);
}

// The outputs in the data's units, but for a shift that no derivative sees.
std::vector<Value> stretched(const Network& network, Graph& graph, std::span<const NodeId> outputs) {
  std::vector<Value> values = values_of(graph, outputs);
  for (size_t k = 0; k < values.size(); ++k)
    values[k] = values[k] * unit_of(network.signature, graph, network.outputs[k].field, values[k].shape());
  return values;
}

class Derivation {
 public:
  Derivation(const Network& network, const Question& question, Computation& computation)
      : network_(network),
        signature_(network.signature),
        question_(question),
        graph_(computation.graph),
        roots_(computation.roots) {}

  std::vector<Value> results() {
    switch (question_.product) {
      case Product::Outputs: return values_of(graph_, roots_);
      case Product::Jacobian: return {jacobian_in_step()};
      case Product::Forward: return forward();
      case Product::Reverse: return reverse();
      case Product::Gradient: return after({error()}, send_back(error(), {}));
      case Product::Hessian: return send_back(push_forward(error(), weight_seeds(), Reach::Links), {});
    }
    __builtin_unreachable();
  }

 private:
  static std::vector<Value> after(std::vector<Value> first, const std::vector<Value>& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
  }

  Value error() {
    Value sum = graph_.constant(0);
    for (const NodeId term : roots_) sum = sum + graph_[term];
    return sum;
  }

  Value given(size_t k, const Shape& shape) {
    return graph_.site({Role::Cells, static_cast<uint32_t>(signature_.fields.size() + k)}, shape);
  }

  std::vector<Seed> weight_seeds() {
    std::vector<Seed> seeds;
    for (const Value weight : weight_sites(signature_, graph_))
      seeds.push_back({weight, graph_.site({Role::Tangent, weight->site.index}, weight.shape())});
    return seeds;
  }

  std::vector<Value> send_back(Value from, std::vector<Value> inputs) {
    return pull_back({from, graph_.site({Role::Live}, {})}, after(std::move(inputs), weight_sites(signature_, graph_)),
                     Reach::Links, Over::Batch);
  }

  Value jacobian_in_step() {
    if (network_.recurrent && network_.settles)
      fail("error: the Jacobian of a batch is not available for a model with both `prev` and `settle`");
    return input_jacobian(network_, graph_, roots_, network_.recurrent ? Reach::Step : Reach::Links);
  }

  // One pass serves all the outputs, so the tangent goes through time once.
  std::vector<Value> forward() {
    std::vector<Seed> seeds = weight_seeds();
    for (size_t k = 0; k < question_.seeded.size(); ++k) {
      const Value input = cells_of(signature_, graph_, question_.seeded[k]);
      seeds.push_back(
          {input, given(k, input.shape()) / unit_of(signature_, graph_, question_.seeded[k], input.shape())});
    }
    std::vector<Value> outputs = stretched(network_, graph_, roots_);
    const Value tangents = push_forward(end_to_end(graph_, outputs), seeds, Reach::Links);
    for (int64_t first = 0; Value & output : outputs) {
      output = reshape(slice(tangents, 0, first, size_of(output.shape())), output.shape());
      first += size_of(output.shape());
    }
    return outputs;
  }

  std::vector<Value> reverse() {
    const std::vector<Value> outputs = stretched(network_, graph_, roots_);
    Value weighted = graph_.constant(0);
    for (size_t k = 0; k < question_.seeded.size(); ++k) {
      const auto place = std::ranges::find(network_.outputs, question_.seeded[k], &Network::Output::field);
      const Value output = outputs[place - network_.outputs.begin()];
      weighted = weighted + sum_all(given(k, output.shape()) * output);
    }
    std::vector<Value> inputs;
    for (size_t k = 0; k < signature_.fields.size(); ++k) {
      if (is_numeric_input(signature_.fields[k])) inputs.push_back(cells_of(signature_, graph_, k));
    }
    std::vector<Value> results = send_back(weighted, inputs);
    for (size_t k = 0; k < inputs.size(); ++k)
      results[k] = results[k] / unit_of(signature_, graph_, inputs[k]->site.index, inputs[k].shape());
    return results;
  }

  const Network& network_;
  const Signature& signature_;
  const Question& question_;
  Graph& graph_;
  const std::vector<NodeId>& roots_;
};

}  // namespace

Query outputs_query(const Network& network) {
  Query query;
  for (const Network::Output& output : network.outputs) query.values.push_back(output.node);
  return query;
}

Query query_for(const Network& network, Product product) {
  return product >= Product::Gradient ? Query{.goal = Query::Goal::Gradient} : outputs_query(network);
}

Job job_for(const Context& context, const Question& question) {
  Computation computation = error_graph(context, query_for(context.network, question.product));
  const std::vector<Value> results = Derivation(context.network, question, computation).results();
  computation.roots.clear();
  for (const Value result : results) computation.roots.push_back(result.id);

  Job job = job_of(context, computation);
  const size_t weights = context.network.signature.weights.size();
  for (uint32_t k = 0; k < weights; ++k) {
    job.sites[{Role::Tangent, k}] = context.parameters.beside_weight(k, Region::State);
    if (question.product >= Product::Reverse)
      job.results[results.size() - weights + k] = context.parameters.beside_weight(k, Region::Gradient);
  }
  return job;
}

const Shape& output_shape(const Network& network, const Network::Output& output) {
  return network.graph.node(output.node).shape;
}

Value end_to_end(Graph& graph, std::span<const Value> values) {
  std::vector<Piece> pieces;
  int64_t size = 0;
  for (const Value value : values) {
    pieces.push_back({value, {{size, row_major_strides(value.shape())}}});
    size += size_of(value.shape());
  }
  return graph.sum({size}, std::move(pieces));
}

std::vector<Value> values_of(Graph& graph, std::span<const NodeId> nodes) {
  std::vector<Value> values;
  for (const NodeId node : nodes) values.push_back(graph[node]);
  return values;
}

std::vector<Value> weight_sites(const Signature& signature, Graph& graph) {
  std::vector<Value> sites;
  sites.reserve(signature.weights.size());
  for (const Weight& weight : signature.weights)
    sites.push_back(graph.site({Role::Weight, static_cast<uint32_t>(sites.size())}, weight.shape));
  return sites;
}

Value input_jacobian(const Network& network, Graph& graph, std::span<const NodeId> outputs, Reach reach) {
  const Signature& signature = network.signature;
  const Value flat = end_to_end(graph, stretched(network, graph, outputs));
  const int64_t rows = flat.shape()[0];
  int64_t columns = 0, first = 0;
  for (const Field& field : signature.fields) columns += field.is_target ? 0 : size_of(field.shape);
  if (columns == 0) fail("error: a model without inputs has no Jacobian");

  std::vector<Piece> blocks;
  for (size_t k = 0; k < signature.fields.size(); ++k) {
    const Field& field = signature.fields[k];
    if (is_numeric_input(field)) {
      const Value block =
          jacobian(flat, cells_of(signature, graph, k), 0, columns <= rows ? Mode::Forward : Mode::Reverse, reach);
      blocks.push_back({block / broadcast(unit_of(signature, graph, k, field.shape), block.shape()),
                        with_leading({{first, row_major_strides(field.shape)}}, 1, field.shape.size())});
    }
    first += field.is_target ? 0 : size_of(field.shape);
  }
  return graph.sum({rows, columns}, std::move(blocks));
}

}  // namespace netc
