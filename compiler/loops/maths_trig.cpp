// The circular functions and their inverses.
#include <numbers>

#include "compiler/loops/maths_parts.hpp"

namespace netc::maths {
namespace {

using std::numbers::inv_pi, std::numbers::pi;

// x − n π, where 2n is whole. The parts are all positive, so that −0 stays −0.
Vector subtract_pis(Vector x, Vector n) {
  // NOLINTBEGIN(modernize-use-std-numbers): cut short on purpose
  const Table full = {{0x1.921fb4p1, 0x1.4442dp-23, 0x1.846988p-47},
                      {0x1.921fb54442d18p1, 0x1.1a62633145c06p-53, 0x1.c1cd129024e08p-106}};
  // Without FMA, all but the last are short enough for exact products.
  const Table brief = {{0x1.92p1, 0x1.fb4p-11, 0x1.444p-23, 0x1.68cp-38, 0x1.1a6262p-53},
                       {0x1.921fb54p1, 0x1.10b4611p-29, 0x1.4c4c662p-58, 0x1.1701b839a252p-87}};
  // NOLINTEND(modernize-use-std-numbers)
  return subtract_multiple(x, n, (has_fma(x) ? full : brief).suiting(x));
}

// Leaves to libm the finite x that are too large for those parts.
Vector unless_huge(Vector x, Vector result, const char* function) {
  const Vector huge = (by_precision(x, 0x1p13, 0x1p24) < abs(x)) & (abs(x) < infinity);
  return x.builder->add({.code = Code::Libm, .operands = {huge.id, result.id, x.id}, .function = function});
}

// The lowest bit of a rounded real, as a sign.
Vector parity(Vector rounded) { return bits_of(rounded) << by_precision(rounded, 31, 63); }

// sin(r + n π), from n + rounder.
Vector shifted_sin(Vector r, Vector rounded) {
  // Fits sin √z / √z for √z up to π / 2, in relative error.
  const Vector ratio = polynomial(
      r * r, {{1, -0.1666666, 0.008333069, -0.00019809768, 2.6060538e-06},
              {1, -0.16666666666666666, 0.008333333333333207, -0.00019841269841212476, 2.75573192115684e-06,
               -2.5052106904265904e-08, 1.6058940991692632e-10, -7.643019028224878e-13, 2.7214152313560496e-15}});
  return clamp(flip(r, parity(rounded)) * ratio, 1);
}

// The angle of the point (x, y), for x, y ≥ 0, from `steep` = x < y and the lesser of y / x and x / y.
Vector first_quadrant(Vector steep, Vector slope) {
  // Fits atan √z / √z on [0, 1], in relative error.
  const Vector ratio = polynomial(slope * slope, {{1, -0.33333153, 0.19993767, -0.14211003, 0.106657885, -0.07551747,
                                                   0.04320645, -0.016364751, 0.00291995},
                                                  {1,
                                                   -0.3333333333333186,
                                                   0.19999999999755194,
                                                   -0.1428571427134249,
                                                   0.11111110678933091,
                                                   -0.09090901238138477,
                                                   0.07692212958035961,
                                                   -0.0666586055786907,
                                                   0.05877308780097277,
                                                   -0.05239236913891828,
                                                   0.04673961137312426,
                                                   -0.04092664266554728,
                                                   0.034068263456567084,
                                                   -0.02582740015894413,
                                                   0.01697864745798701,
                                                   -0.00918502180789995,
                                                   0.003856227634099634,
                                                   -0.0011641659315877898,
                                                   0.00022304381042462297,
                                                   -2.026079325315255e-05}});
  return select(steep, fma(-slope, ratio, pi / 2), slope * ratio);
}

}  // namespace

Vector sin(Vector x) {
  const Vector rounded = fma(x, inv_pi, rounder(x));
  return unless_huge(x, shifted_sin(subtract_pis(x, rounded - rounder(x)), rounded), "sin");
}

// sin(|x| + π / 2), where the shift is part of the reduction.
Vector cos(Vector x) {
  const Vector size = abs(x), rounded = fma(size, inv_pi, 0.5) + rounder(x);
  return unless_huge(x, shifted_sin(subtract_pis(size, rounded - rounder(x) - 0.5), rounded), "cos");
}

// tan r after an even number of quarter turns, and −cot r after an odd one.
Vector tan(Vector x) {
  const double to_halves = rounder(x) / 2;
  const Vector rounded = fma(x, inv_pi, to_halves), odd = is_set(parity(rounded));
  const Vector r = subtract_pis(x, rounded - to_halves);
  // Fits √z cot √z for √z up to π / 4, in relative error.
  const Vector r_cot = polynomial(r * r, {{1, -0.33333305, -0.022226539, -0.0020962695, -0.0002482082},
                                          {1, -0.33333333333333454, -0.022222222222145614, -0.0021164021180799415,
                                           -0.00021164019363368772, -2.1377908363057772e-05, -2.1640052069614578e-06,
                                           -2.2015334282125474e-07, -2.1021624783978396e-08, -3.105005581308943e-09}});
  return unless_huge(x, select(odd, -r_cot, r) / select(odd, r, r_cot), "tan");
}

Vector atan(Vector x) {
  const Vector size = abs(x), steep = 1 < size;
  return flip(first_quadrant(steep, select(steep, 1 / size, size)), sign_of(x));
}

Vector atan2(Vector y, Vector x) {
  const Vector rise = abs(y), run = abs(x), steep = run < rise;
  const Vector slope = select(steep, run, rise) / select(steep, rise, run);
  const Vector tie = select(0 < rise, 1, 0);  // in place of 0 / 0 and ∞ / ∞
  const Vector angle = first_quadrant(steep, select(equal(rise, run), tie, slope));
  return flip(select(is_set(sign_of(x)), pi - angle, angle), sign_of(y));
}

}  // namespace netc::maths
