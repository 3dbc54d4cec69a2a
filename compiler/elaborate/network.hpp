// A model after elaboration: its extended network as a graph, and the names of what is in it.
#pragma once

#include "compiler/graph/graph.hpp"
#include "compiler/signature.hpp"

namespace netc {

struct Network {
  struct Named {
    std::string name;
    NodeId node;
  };
  struct Output {
    size_t field;  // its name, shape and kind are there
    NodeId node;   // in the model's units; for a class, the probabilities along one more axis
  };
  struct Term {
    std::string name;  // "" if it has none; a default term has its output's
    NodeId node;       // a scalar, which is 0 where an empty target skips it
  };

  Signature signature;
  Graph graph;  // a Site's index is that of its field or weight in the signature
  std::vector<Output> outputs;
  std::vector<Term> terms;    // E is their sum
  std::vector<Named> values;  // each top-level input, value and output: a Mark, through which all its uses pass
  bool recurrent = false;     // it uses `prev`, so its data are sequences
  bool settles = false;
  std::vector<std::string> warnings;  // whole messages

  std::vector<NodeId> term_nodes() const {
    std::vector<NodeId> nodes(terms.size());
    std::ranges::transform(terms, nodes.begin(), &Term::node);
    return nodes;
  }
};

}  // namespace netc
