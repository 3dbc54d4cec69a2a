// Signs, polynomials and range reduction, for all the vector maths.
#include "compiler/loops/maths_parts.hpp"

namespace netc::maths {
namespace {

// c[first] + c[first + step] · x + …
Vector horner(Vector x, const std::vector<double>& c, size_t first, size_t step) {
  return first + step < c.size() ? fma(horner(x, c, first + step, step), x, c[first]) : x.builder->real(c[first]);
}

}  // namespace

Vector sign_of(Vector x) { return bits_of(x) & bits_of(x.builder->real(-0.0)); }

Vector polynomial(Vector x, const Table& coefficients) {
  const std::vector<double> c = coefficients.suiting(x);
  if (c.size() < 8) return horner(x, c, 0, 1);
  // Two chains halve the wait, for one more product. The largest terms still come last, to round least.
  const Vector square = x * x, even = horner(square, c, 2, 2), odd = horner(square, c, 3, 2);
  return fma(fma(fma(odd, x, even), x, c[1]), x, c[0]);
}

Vector subtract_multiple(Vector x, Vector n, const std::vector<double>& parts) {
  for (const double part : parts) x = fma(n, -part, x);
  return x;
}

std::vector<double> ln2_parts(Vector x) {
  // NOLINTNEXTLINE(modernize-use-std-numbers): cut short on purpose
  return Table{{0x1.62e4p-1, 0x1.7f7d1cp-20}, {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45}}.suiting(x);
}

}  // namespace netc::maths
