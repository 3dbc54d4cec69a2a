// Puts a graph's nodes in the order that they are computed in, with a loop around each cycle.
//
// Only what lies on a cycle goes into a loop. So in a recurrent network, the work that does not depend on the state,
// and the weights' gradients, are done for many steps at once.
#pragma once

#include "compiler/graph/rewrite.hpp"

namespace netc {

using LoopId = uint32_t;  // 0 is outside all loops
using Position = uint32_t;

struct Loop {
  enum class Kind : uint8_t { Once, Forwards, Backwards, Settling };
  Kind kind = Kind::Once;
  LoopId parent = 0;
  LoopId outermost = 0;
  LoopId in_time = 0;  // the loop over time steps that this is, or is in
  NodeId link = 0;     // that settles
  // Positions that no node has: just before the loop, at its start, at its end, and just after it.
  Position before = 0, start = 0, end = 0, after = 0;
};

struct Order {
  explicit Order(const Computation& computation);

  LoopId loop_of(NodeId id) const { return owners[positions[id]]; }
  // The first position from `earliest` on that lies directly in the loop.
  Position within(LoopId loop, Position earliest) const;

  std::vector<NodeId> nodes;
  std::vector<Position> positions;  // by node
  std::vector<LoopId> owners;       // by position: the innermost loop
  std::vector<Loop> loops = {{}};
  std::unordered_set<NodeId> backward;  // the nodes that must wait for later time steps
};

}  // namespace netc
