// The logarithm, and the functions that are made from it.
#include <numbers>

#include "compiler/loops/maths_parts.hpp"

namespace netc::maths {
namespace {

// x = 2^exponent · (1 + f), with 1 + f in [√½, √2).
struct Split {
  Vector exponent, f;
};

Split split_exponent(Vector x) {
  Builder& builder = *x.builder;
  const Vector least = bits_of(builder.real(std::numbers::sqrt2 / 2));
  const Vector bits = emit(Code::AddWhole, {bits_of(x), emit(Code::SubWhole, {bits_of(builder.real(1)), least})});
  const Vector fraction = bits & builder.whole((int64_t{1} << fraction_bits(x)) - 1);
  return {emit(Code::ToReal, {bits >> fraction_bits(x)}) - exponent_bias(x),
          from_bits(emit(Code::AddWhole, {fraction, least})) - 1};
}

// log(1 + f) = 2 atanh s for s = f / (2 + f), given a fit of (2 atanh s − 2s) / s³ in s². As 2s = f − s f, the
// leading term is exact.
Vector log_near_one(Vector f, const Table& fit) {
  const Vector s = f / (2 + f), z = s * s;
  return fma(s, fma(z, polynomial(z, fit), -f), f);
}

Vector log_of_normal(Vector x) {
  const auto [exponent, f] = split_exponent(x);
  // Fitted for 1 + f in [√½, √2], in the relative error of the logarithm.
  return fma(exponent, std::numbers::ln2,
             log_near_one(f, {{0.66666776, 0.3997758, 0.2987098},
                              {0.6666666666666734, 0.3999999999941652, 0.28571428742072447, 0.2222219859916913,
                               0.18183563217262108, 0.1531407403137993, 0.14795755777128372}}));
}

// log x for any x, from what it is if x is positive and finite.
Vector with_edges(Vector x, Vector logarithm) {
  return select(0 < x, select(x < infinity, logarithm, x), select(equal(x, 0), -infinity, not_a_number));
}

// A sum of two reals that has about twice the digits of one.
struct Wide {
  Vector high, low;
};

// Veltkamp's split, into halves whose products are exact.
Wide split(Vector x) {
  const Vector spread = x * (std::ldexp(1, fraction_bits(x) / 2 + 1) + 1), high = spread - (spread - x);
  return {high, x - high};
}

Wide product(Vector a, Vector b) {
  const Vector high = a * b;
  if (has_fma(a)) return {high, fma(a, b, -high)};
  const Wide x = split(a), y = split(b);
  return {high, x.high * y.high - high + x.high * y.low + x.low * y.high + x.low * y.low};
}

// The first term is 0 or the larger, here and in `+`.
Wide sum(Vector a, Vector b) {
  const Vector high = a + b;
  return {high, b - (high - a)};
}

Wide operator+(Wide a, Wide b) {
  const auto [high, low] = sum(a.high, b.high);
  return {high, low + (a.low + b.low)};
}

Wide operator*(Wide a, Wide b) {
  const auto [high, low] = product(a.high, b.high);
  return {high, fma(a.high, b.low, fma(a.low, b.high, low))};
}

Wide operator/(Vector a, Wide b) {
  const Vector high = a / b.high;
  const Wide back = product(high, b.high);
  return {high, fma(-high, b.low, a - back.high - back.low) / b.high};
}

// exponent · ln 2 + 2s + s³ (⅔ + s² P(s²)), for a positive and finite x.
Wide wide_log(Vector x) {
  Builder& builder = *x.builder;
  const auto [exponent, f] = split_exponent(x);
  const Wide s = f / sum(builder.real(2), f), z = s * s;
  // Fits (2 atanh s − 2s − ⅔ s³) / s⁵ for 1 + f in [√½, √2], in the relative error of the logarithm.
  const Vector tail =
      polynomial(z.high, {{0.40000153, 0.2854709, 0.23419574},
                          {0.40000000000002256, 0.28571428570099666, 0.22222222519897544, 0.1818178436997836,
                           0.15386757176771126, 0.13256821749611747, 0.1319628872890664}});
  const double two_thirds_low = by_precision(x, -0x1p-24 / 3, 0x1p-53 / 3);
  const Wide factor = sum(builder.real(2.0 / 3), fma(z.high, tail, two_thirds_low));
  const std::vector<double> ln2 = ln2_parts(x);
  return Wide{exponent * ln2[0], exponent * ln2[1]} + (Wide{2 * s.high, 2 * s.low} + s * z * factor);
}

// For x ≥ 0. Not by Floor, which the oldest targets leave to libm.
Vector is_whole(Vector x) {
  const double all_whole = std::ldexp(1, fraction_bits(x));
  return (all_whole <= x) | equal(x + all_whole - all_whole, x);
}

}  // namespace

Vector log(Vector x) { return with_edges(x, log_of_normal(x)); }

Vector log1p(Vector x) {
  const Vector u = 1 + x, lost = x - (u - 1);
  return select(equal(x, 0), x, with_edges(u, log_of_normal(u) + lost / u));
}

Vector softplus(Vector x) {
  // Fitted for 1 + f in [1, 2], in the relative error of the logarithm.
  return at_least(0, x) +
         log_near_one(exp(-abs(x)), {{0.6666641, 0.40021753, 0.27998385, 0.28027427},
                                     {0.6666666666666631, 0.40000000000156183, 0.28571428547963573, 0.22222223963849508,
                                      0.18181744109486206, 0.1538655634783684, 0.13301016881077138, 0.12105767182322065,
                                      0.08341409814767968, 0.17016287544684425}});
}

// e^(y log |x|). The exponential magnifies the product's relative error up to 700 times, so that is kept wide.
Vector pow(Vector base, Vector exponent) {
  // Past this even number every base but ±1 gives 0 or ∞.
  const Vector y = clamp(exponent, 0x1p64), size = abs(base);
  const Wide logarithm = wide_log(size), power = product(y, with_edges(size, logarithm.high));
  const Vector rest = select(abs(power.high) < 1000, fma(y, logarithm.low, power.low), 0);
  const Vector magnitude = exp_of_sum(power.high, rest);

  const Vector if_whole = select(is_whole(0.5 * abs(y)), magnitude, flip(magnitude, sign_of(base)));
  const Vector if_fraction = select((-infinity < base) & (base < 0), not_a_number, magnitude);
  return select(equal(y, 0) | equal(base, 1), 1, select(is_whole(abs(y)), if_whole, if_fraction));
}

}  // namespace netc::maths
