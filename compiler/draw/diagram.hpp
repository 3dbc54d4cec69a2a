// A network as a textbook draws it: units joined by edges, some of which have weights.
#pragma once

#include <map>

#include "compiler/elaborate/network.hpp"
#include "compiler/graph/rewrite.hpp"

namespace netc {

struct Edge {
  std::optional<NodeId> from;  // none for a constant
  std::string value;           // what the receiving unit calls it; or the constant
  std::string label;           // what the picture would not show otherwise, such as a subscript
  std::string weight;          // its name and shape, if the edge has one
  std::string partial;         // the unit's derivative by this value; "" if that is always 0
  bool returns = false;        // it brings a value from the step or the round before
};

struct Unit {
  enum class Form { Input, Target, Weight, WeightedSum, Function };

  Form form = Form::Function;
  std::string name;  // the user's, or ""
  Shape shape;
  std::string function;
  std::vector<Edge> inputs;
  bool learns = false;  // it is computed from a weight
};

using Diagram = std::map<NodeId, Unit>;

// The model without what only guards its arithmetic, such as the masks for empty cells. Its roots are the named
// values; with the error, the last is E.
Computation textbook_form(const Network& network, bool with_error);

// Gathers the nodes of a textbook form into units.
Diagram find_units(Computation computation, const Signature& signature);

}  // namespace netc
