// Matches the arguments of a call to the parameters of a node, a layer or a built-in function.
#pragma once

#include "compiler/elaborate/frame.hpp"
#include "grammar/syntax.hpp"

namespace netc {

struct Formal {
  enum class Use : uint8_t {
    Required,
    Optional,
    ByName,  // optional, and never given by position
    Rest,    // all further arguments, by position
  };
  std::string_view name;
  Use use = Use::Required;
};

// One item for each formal, and any number for a Rest. That of an argument left out has no value.
std::vector<Item> match_arguments(const Expr& call, Items given, std::span<const Formal> formals);

}  // namespace netc
