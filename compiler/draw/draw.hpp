// Pictures of a model, in Graphviz's DOT language and with the user's names.
#pragma once

#include "compiler/elaborate/network.hpp"

namespace netc {

enum class Drawing {
  Network,
  Error,     // the network, extended with its targets and error nodes
  Gradient,  // the same as B-diagrams: each node's stored derivative beside its function, and the edges run backwards
};

std::string draw(const Network& network, Drawing drawing);

}  // namespace netc
