// The pieces that the families of vector maths share.
#pragma once

#include <cmath>
#include <limits>

#include "compiler/loops/maths.hpp"

namespace netc::maths {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Whichever suits the precision of x.
template <class T>
T by_precision(Vector x, const T& f32, const T& f64) {
  return x.builder->precision() == Precision::F32 ? f32 : f64;
}
inline int fraction_bits(Vector x) { return by_precision(x, 23, 52); }
inline int exponent_bias(Vector x) { return by_precision(x, 127, 1023); }
inline bool has_fma(Vector x) { return x.builder->target().has_fma; }

// A list of constants for each precision.
struct Table {
  std::vector<double> f32, f64;

  std::vector<double> suiting(Vector x) const { return by_precision(x, f32, f64); }
};

// These keep a NaN in x.
inline Vector at_least(double low, Vector x) { return emit(Code::Greater, {low, x}); }
inline Vector at_most(double high, Vector x) { return emit(Code::Lesser, {high, x}); }
inline Vector clamp(Vector x, double bound) { return at_most(bound, at_least(-bound, x)); }

inline Vector abs(Vector x) { return emit(Code::Abs, {x}); }
inline Vector bits_of(Vector x) { return emit(Code::BitsOf, {x}); }
inline Vector from_bits(Vector bits) { return emit(Code::FromBits, {bits}); }

// A sign is a whole in which only the top bit may be set.
Vector sign_of(Vector x);
inline Vector flip(Vector x, Vector sign) { return from_bits(bits_of(x) ^ sign); }
inline Vector is_set(Vector sign) { return flip(sign.builder->real(1), sign) < 0; }

// Adding this to a small real rounds it to a whole number, which the low bits of the sum then hold.
inline double rounder(Vector x) { return std::ldexp(1.5, fraction_bits(x)); }

// The coefficients start with the constant. Each set is a minimax fit by Remez's exchange, in which they were rounded
// one at a time and the later ones fitted again.
Vector polynomial(Vector x, const Table& coefficients);

// x − n · Σ parts, a part at a time: the reduction of Cody and Waite.
Vector subtract_multiple(Vector x, Vector n, const std::vector<double>& parts);

// Two parts of ln 2. The first is short enough that its product with any exponent is exact.
std::vector<double> ln2_parts(Vector x);

// e^(x + rest), for a rest much smaller than 1.
Vector exp_of_sum(Vector x, Vector rest);

}  // namespace netc::maths
