// The outputs and derivatives that host programs ask for. Derivatives are in the data's units.
#pragma once

#include "compiler/pipeline.hpp"

namespace netc {

enum class Product {
  Outputs,   // for each pattern, in the model's units
  Jacobian,  // for each pattern, as input_jacobian() has it
  Forward,   // the tangent of each output, for each pattern
  Reverse,   // what reaches each numeric input, for each pattern; then what reaches each weight, for the batch
  Gradient,  // E for each pattern; then ∂E/∂w for the batch
  Hessian,   // the slope of ∂E/∂w along a direction, for the batch
};

struct Question {
  Product product = Product::Outputs;
  // The inputs that have a tangent, or the outputs that have a traversing value. These lie in the row of data as
  // fields of their own, in this order, after the signature's. The weights' direction is in Region::State.
  std::vector<size_t> seeded;
  auto operator<=>(const Question&) const = default;
};

Query outputs_query(const Network& network);
// What the answer is derived from.
Query query_for(const Network& network, Product product);
// Results for the batch go to Region::Gradient.
Job job_for(const Context& context, const Question& question);

// The shape of an output's value, which for a class has one more axis than its target.
const Shape& output_shape(const Network& network, const Network::Output& output);

// All their elements, along one axis.
Value end_to_end(Graph& graph, std::span<const Value> values);
std::vector<Value> values_of(Graph& graph, std::span<const NodeId> nodes);
std::vector<Value> weight_sites(const Signature& signature, Graph& graph);

// A row for each element of the outputs, and a column for each cell of the inputs. A class's columns are 0.
Value input_jacobian(const Network& network, Graph& graph, std::span<const NodeId> outputs, Reach reach);

}  // namespace netc
