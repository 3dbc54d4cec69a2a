// The functions that std.net cannot define.
#pragma once

#include "compiler/elaborate/arguments.hpp"
#include "compiler/elaborate/builder.hpp"

namespace netc {

struct BuiltinCall {
  NetworkBuilder& builder;
  const Frame& frame;
  const Expr& expr;
  Items arguments;  // matched to the formals
};

struct Builtin {
  std::string_view name;
  std::vector<Formal> formals;
  std::function<Item(const BuiltinCall&)> apply;
  bool reduces = false;  // it takes `EXPR for i < n`
};

const std::vector<Builtin>& builtins();

// ∂u/∂x, separately at each point of the frame. `x` is a Mark with all of the frame's axes.
Item derivative(const Frame& frame, const Item& u, const Item& x);
bool is_computed_from(std::span<const NodeId> any, Value x);
inline bool is_computed_from(Value u, Value x) { return is_computed_from({&u.id, 1}, x); }

}  // namespace netc
