// The scalar operations, which apply element by element.
#pragma once

#include <cstdint>
#include <string_view>

namespace netc {

// clang-format off
enum class Op : uint8_t {
  // One operand.
  Neg, Square, Abs, Sign, Floor, Sqrt, Exp, Expm1, Log, Log1p, Sin, Cos, Tan, Atan, Tanh, Erf, Sigmoid, Softplus,
  Stop,    // its operand, with no derivative
  Shift,   // the same, for a value that cancels out of the result
  // Two. Comparisons give 1 or 0; Max and Min keep a NaN.
  Add, Sub, Mul, Div, Pow, Max, Min, Atan2, Less, LessEqual, Equal, NotEqual,
  Scale,   // a · b, but 0 where a is 0, even against ∞ or NaN
  Absorb,  // a · b, but 0 where either is 0
  Hash,    // scrambles two whole numbers below 2²⁴ into a third
  // Three.
  Select,  // b where a is not 0, else c
  Stated,  // a, with one more partial derivative: c, with respect to b
};
// clang-format on

constexpr int arity(Op op) { return op < Op::Add ? 1 : op < Op::Select ? 2 : 3; }
constexpr bool is_comparison(Op op) { return op >= Op::Less && op <= Op::NotEqual; }

std::string_view name_of(Op op);

// The meaning of each operation, in f64 on libm. Generated code is tested against this.
double apply(Op op, double a, double b = 0, double c = 0);

// Hash is two rounds of multiply and shift on 32 bits, of which it keeps the top 24.
inline constexpr uint32_t hash_spread = 0x9e3779b1, hash_first = 0x85ebca6b, hash_second = 0xc2b2ae35;
inline constexpr double hash_range = 1 << 24;

}  // namespace netc
