// The exponential, and the S-shaped functions that are made from it.
#include <numbers>

#include "compiler/loops/maths_parts.hpp"

namespace netc::maths {
namespace {

using std::numbers::ln2, std::numbers::log2e;

// e^x = scale · e^rest, where scale is a power of 2.
struct Reduced {
  Vector scale, rest;
};

// A rounder that leaves the biased exponent of 2^n in the low bits.
double exponent_rounder(Vector x) { return rounder(x) + exponent_bias(x); }
Vector power_of_two(Vector rounded) { return from_bits(bits_of(rounded) << fraction_bits(rounded)); }

// Where the result is finite and not 0, the rest lies in [−ln 2 / 2, ln 2]. The scale stops at the largest power of 2,
// since the next would overflow too early; past there the rest grows, until the product overflows by itself.
Reduced reduce(Vector x) {
  const double offset = exponent_rounder(x);
  x = at_least(-exponent_bias(x) * ln2, x);  // where the scale's bits are those of 0
  const Vector rounded = at_most(offset + exponent_bias(x), fma(x, log2e, offset));
  return {power_of_two(rounded), subtract_multiple(x, rounded - offset, ln2_parts(x))};
}

// Fits e^r on [−ln 2 / 2, ln 2], in relative error.
Vector exp_near_zero(Vector r) {
  return polynomial(
      r, {{1, 0.9999999, 0.50000226, 0.16667195, 0.041620124, 0.008319317, 0.0016308124},
          {1, 1.0000000000000002, 0.5000000000000004, 0.1666666666666468, 0.041666666666616815, 0.008333333333984163,
           0.0013888888899029608, 0.00019841268806448833, 2.4801584410026152e-05, 2.7558100807554514e-06,
           2.7551001965535434e-07, 2.4849351226428903e-08, 2.4551083219447874e-09}});
}

// The c for which e^(rate · r) = (c + r) / (c − r), that is r coth(rate · r / 2). It takes half the terms of e^r, and
// suits a function that divides anyway. The rate is ± a power of 2, so that the coefficients scale exactly.
Vector cayley(Vector r, double rate) {
  // Fits √z coth(√z / 2) for √z up to ln 2 / 2, in relative error.
  Table fit = {{2, 0.16666625, -0.0027667084},
               {2, 0.16666666666666602, -0.002777777777701304, 6.613756320610054e-05, -1.653390118617988e-06,
                4.138095194467136e-08}};
  for (std::vector<double>* coefficients : {&fit.f32, &fit.f64}) {
    for (int k = 0; double& coefficient : *coefficients) coefficient *= std::pow(rate, 2 * k++ - 1);
  }
  return polynomial(r * r, fit);
}

// scale − 1, but −0 for a scale of 1, which lets an odd function keep the sign of a zero.
Vector less_one(Vector scale) { return -(1 - scale); }

}  // namespace

Vector exp(Vector x) {
  const auto [scale, r] = reduce(x);
  return scale * exp_near_zero(r);
}

Vector exp_of_sum(Vector x, Vector rest) {
  const auto [scale, r] = reduce(x);
  return scale * exp_near_zero(r + rest);
}

Vector expm1(Vector x) {
  const auto [scale, r] = reduce(x);
  // Fits (e^r − 1) / r on [−ln 2 / 2, ln 2], in relative error.
  const Vector ratio =
      polynomial(r, {{1, 0.49999997, 0.16666692, 0.041667677, 0.008327573, 0.0013852041, 0.00023029812},
                     {1, 0.5000000000000004, 0.16666666666666174, 0.04166666666662068, 0.008333333333668317,
                      0.0013888888899508862, 0.00019841269088845948, 2.4801582375532966e-05, 2.7558002638956854e-06,
                      2.755222853769194e-07, 2.4853931625393022e-08, 2.446824446841158e-09}});
  return fma(scale, r * ratio, less_one(scale));
}

// 1 / (1 + e^−x), with e^−x = 2^n (c + r) / (c − r).
Vector sigmoid(Vector x) {
  const double offset = exponent_rounder(x);
  x = at_most(exponent_bias(x) * ln2, at_least(-(exponent_bias(x) + 1) * ln2, x));  // where 2^n is 0 and ∞
  const Vector rounded = fma(x, -log2e, offset), n = offset - rounded;
  // In f32 with FMA, the rounded ln 2 gives an r that is good enough for c, which then need not wait for the rest.
  const bool hurry = has_fma(x) && x.builder->precision() == Precision::F32;
  const Vector rough = hurry ? fma(n, -ln2, x) : subtract_multiple(x, n, ln2_parts(x));
  const Vector r = hurry ? fma(n, static_cast<float>(ln2) - ln2, rough) : rough;
  const Vector c = cayley(rough, -1), below = c - r;
  return below / fma(power_of_two(rounded), c + r, below);
}

// (e^2x − 1) / (e^2x + 1), with e^2x = 2^n (c + r) / (c − r).
Vector tanh(Vector x) {
  x = clamp(x, 20);  // by then the 1s are lost in rounding
  if (!has_fma(x)) {
    // With all four products rounded, the formula below would err by more than 4 ulp.
    const Vector rise = expm1(2 * abs(x));
    return flip(rise / (rise + 2), sign_of(x));
  }
  const double offset = exponent_rounder(x);
  const Vector rounded = fma(x, 2 * log2e, offset), scale = power_of_two(rounded);
  // One part of ln 2 is enough: tanh flattens faster than the error grows.
  const Vector r = fma(rounded - offset, -ln2 / 2, x);
  const Vector c = cayley(r, 2), less = less_one(scale), more = scale + 1;
  return fma(less, c, more * r) / fma(more, c, less * r);
}

// tanh(x + x · P(w)), which needs no second formula for the tails.
Vector erf(Vector x) {
  const Vector z = at_most(by_precision(x, 14, 34), x * x);
  const Vector w = z / (z + 12);  // a series in z itself converges slowly
  // Fits atanh(erf x) / x − 1 for x² up to that bound, in the relative error of erf.
  const Vector excess = polynomial(
      w, {{0.12837915, 1.2332815, 1.2023358, 0.17515436, -0.83943015, 2.6971347},
          {0.12837916709551261, 1.23327123962319,    1.2031472114507682,  0.15329053758785988, -0.5784460811840518,
           1.2138859763712413,  3.596518977239923,   -0.5395005132154912, -9.391419134746124,  -2.85613534433222,
           39.70492845449816,   -38.212858416890796, 158.66578440338424,  -796.5186277095203,  1400.1805231582628,
           311.9785577221873,   -5441.210931510969,  10286.73405177183,   -9831.802403854916,  5008.930694670021,
           -1084.7311326570023}});
  if (has_fma(x)) return tanh(fma(x, excess, x));
  const Vector lifted = 8 * x;  // or the product would be flushed for the least x
  return tanh(0.125 * fma(lifted, excess, lifted));
}

}  // namespace netc::maths
