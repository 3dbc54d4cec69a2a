// The network under construction: its sites, and what each of its nodes depends on.
#pragma once

#include <deque>
#include <unordered_set>

#include "compiler/elaborate/frame.hpp"
#include "compiler/elaborate/network.hpp"

namespace netc {

class NetworkBuilder {
 public:
  struct Dependence {
    std::vector<size_t> targets;   // as fields, in order; or none,
    bool on_many_targets = false;  // if there are too many to list at each node
    uint32_t nested_derivatives = 0;
  };

  NetworkBuilder() = default;
  NetworkBuilder(const NetworkBuilder&) = delete;  // the frame points into the network
  NetworkBuilder& operator=(const NetworkBuilder&) = delete;

  Graph& graph() { return network.graph; }
  std::vector<Field>& fields() { return network.signature.fields; }

  // A field's cells, or one of its scaling figures.
  Value site(Role role, size_t field);
  // 1 for each cell that is not empty.
  Value known(size_t field);
  // An output's target, in the output's shape. It is 0 where the cell is empty.
  Value target(size_t field);
  // Uniform in (0, 1), and independent of all other noise.
  Value noise(Shape shape);

  // The Link that holds the value one step ago.
  Value previous(Value value);
  // The same for a value that is still to come, and the call that supplies it.
  Value await(Shape shape);
  void supply(Value link, Value value);

  // Within one time step.
  const Dependence& dependence(Value value);
  // The outputs whose targets the value is computed from, as fields, in order.
  std::vector<size_t> targets_read_by(Value value);

  // The fields whose cells these nodes are computed from, at any step.
  std::vector<size_t> fields_read_by(std::span<const NodeId> roots);

  Network network;
  Frame frame{network.graph};
  uint32_t noise_streams = 0;
  std::unordered_set<NodeId> class_values;
  std::vector<NodeId> folded_away;                   // operands that were written, but that their results do not read
  std::vector<std::pair<NodeId, Span>> derivatives;  // each `deriv`, once for each call of what holds it

 private:
  std::unordered_map<NodeId, Value> previous_;
  std::deque<Dependence> dependences_;  // by node, as far as has been asked
};

}  // namespace netc
