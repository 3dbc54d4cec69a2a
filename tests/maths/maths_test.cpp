// The vector maths against libm in a higher precision, on every target that this machine can run.
#include "compiler/loops/maths.hpp"

#include <bit>
#include <cmath>
#include <numbers>
#include <random>
#include <span>

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "grammar/error.hpp"
#include "tests/maths/kernel.hpp"

namespace netc {
namespace {

constexpr double allowed_ulps = 4;
constexpr float infinity = std::numeric_limits<float>::infinity();

template <class Real>
using Limits = std::numeric_limits<Real>;
template <class Real>
using Wider = std::conditional_t<sizeof(Real) == 4, double, long double>;

template <class Real>
struct Subject {
  std::string name;
  typename Kernel<Real>::Writer write;
  Wider<Real> (*reference)(Wider<Real>, Wider<Real>);
  double low = -infinity, high = infinity;
  bool binary = false;
};

template <Vector (*function)(Vector)>
Vector unary(Vector x, Vector) {
  return function(x);
}

constexpr size_t main_subjects = 7;  // exp to erf

template <class Real>
std::vector<Subject<Real>> subjects() {
  return {
      {"exp", unary<maths::exp>, [](auto x, auto) { return std::exp(x); }, 0},
      {"log", unary<maths::log>, [](auto x, auto) { return std::log(x); }},
      {"tanh", unary<maths::tanh>, [](auto x, auto) { return std::tanh(x); }, -1, 1},
      {"sigmoid", unary<maths::sigmoid>, [](auto x, auto) { return 1 / (1 + std::exp(-x)); }, 0, 1},
      {"sin", unary<maths::sin>, [](auto x, auto) { return std::sin(x); }, -1, 1},
      {"cos", unary<maths::cos>, [](auto x, auto) { return std::cos(x); }, -1, 1},
      {"erf", unary<maths::erf>, [](auto x, auto) { return std::erf(x); }, -1, 1},
      {"expm1", unary<maths::expm1>, [](auto x, auto) { return std::expm1(x); }, -1},
      {"log1p", unary<maths::log1p>, [](auto x, auto) { return std::log1p(x); }},
      {"softplus", unary<maths::softplus>,
       [](auto x, auto) { return (x > 0 ? x : 0) + std::log1p(std::exp(-std::abs(x))); }, 0},
      {"tan", unary<maths::tan>, [](auto x, auto) { return std::tan(x); }},
      {"atan", unary<maths::atan>, [](auto x, auto) { return std::atan(x); }},
      {.name = "atan2",
       .write = maths::atan2,
       .reference = [](auto y, auto x) { return std::atan2(y, x); },
       .binary = true},
      {.name = "pow", .write = maths::pow, .reference = [](auto x, auto y) { return std::pow(x, y); }, .binary = true},
  };
}

std::vector<Target> targets() {
  std::vector<Target> found = {find_target()};
  for (const char* cpu : {"x86-64-v3", "x86-64-v2", "x86-64"}) {
    try {
      found.push_back(find_target(cpu));
    } catch (const Error& problem) {
      MESSAGE("skipped: ", std::string(problem.what()));
    }
  }
  return found;
}

// The error in units of the truth's last place: 0 for the nearest real, and infinite for a wrong sign or a wrong NaN.
template <class Real>
double ulps(Real result, Wider<Real> truth) {
  if (std::isnan(result) || std::isnan(truth)) return std::isnan(result) && std::isnan(truth) ? 0 : infinity;
  if (std::signbit(result) != std::signbit(truth)) return infinity;
  if (result == static_cast<Real>(truth)) return 0;
  if (truth == 0 || std::isinf(truth)) return infinity;
  const Wider<Real> least = Limits<Real>::min(), size = std::max(std::abs(truth), least);
  // A flushed result stands for any denormal.
  const Wider<Real> error = result == 0 ? size - least : std::abs(result - truth);
  return std::scalbn(error, Limits<Real>::digits - 1 - std::ilogb(size));
}

template <class Real>
struct Arguments {
  std::vector<Real> a, b;

  void add(Real first, Real second = 0) {
    if (std::fpclassify(first) == FP_SUBNORMAL || std::fpclassify(second) == FP_SUBNORMAL) return;
    a.push_back(first);
    b.push_back(second);
  }
};

// The largest error seen. That of a result outside the function's range is infinite.
template <class Real>
struct Worst {
  double error = 0;
  Real a = 0, b = 0;

  void measure(const Subject<Real>& subject, const Kernel<Real>& kernel, const Arguments<Real>& at) {
    const std::vector<Real> results = kernel(at.a, at.b);
    for (size_t i = 0; i < results.size(); ++i) {
      const bool outside = results[i] < subject.low || results[i] > subject.high;
      const double found = outside ? infinity : ulps(results[i], subject.reference(at.a[i], at.b[i]));
      if (found > error) *this = {found, at.a[i], at.b[i]};
    }
  }

  std::string text() const { return fmt::format("{:.2f} ulp at {}, {}", error, a, b); }
};

// Special values, and the points where a formula changes or a result overflows, with their neighbours.
template <class Real>
std::vector<Real> edges() {
  const Real least = Limits<Real>::min(), most = Limits<Real>::max(), last_odd = 2 / Limits<Real>::epsilon() - 1;
  std::vector<Real> all = {Limits<Real>::quiet_NaN()};
  for (const Real x : std::initializer_list<Real>{0,
                                                  least,
                                                  1e-20,
                                                  0.5,
                                                  1,
                                                  std::numbers::sqrt2,
                                                  2,
                                                  2.5,
                                                  3,
                                                  20,
                                                  80,
                                                  -std::log(least),
                                                  std::log(most),
                                                  1000,
                                                  0x1p13,
                                                  0x1p24,
                                                  last_odd / 2,
                                                  last_odd,
                                                  0x1p64,
                                                  most,
                                                  infinity}) {
    for (const Real near : {std::nextafter(x, Real{0}), x, std::nextafter(x, most)})
      all.insert(all.end(), {near, -near});
  }
  return all;
}

template <class Real>
Arguments<Real> sample(bool binary, int rounds) {
  Arguments<Real> at;
  for (const Real a : edges<Real>()) {
    for (const Real b : binary ? edges<Real>() : std::vector<Real>{0}) at.add(a, b);
  }
  std::mt19937_64 random(1);
  const auto within = [&](double bound) { return std::uniform_real_distribution(-bound, bound)(random); };
  const auto scattered = [&](int octaves) { return std::ldexp(within(1), static_cast<int>(within(octaves))); };
  const int all_octaves = Limits<Real>::max_exponent;
  const double overflow = std::log(Limits<Real>::max());
  for (int round = 0; round < rounds; ++round) {
    at.add(scattered(all_octaves), scattered(all_octaves));
    at.add(scattered(26), scattered(4));
    for (const double bound : {0.5, 2.0, 20.0}) at.add(within(bound), within(bound));
    at.add(within(overflow), std::round(within(20)));
    if (binary) {  // powers of every size, where the logarithm's error counts most
      for (const Real base : {std::exp(within(0.5)), std::exp(scattered(6))})
        at.add(base, within(overflow) / std::log(base));
    } else {  // the zeros of sin and cos, where the reduction's error does
      at.add(std::round(scattered(24)) * std::numbers::pi / 2);
    }
  }
  return at;
}

template <class Real>
void check_sample(int rounds) {
  const Arguments<Real> singles = sample<Real>(false, rounds), pairs = sample<Real>(true, rounds);
  for (const Target& target : targets()) {
    for (const Subject<Real>& subject : subjects<Real>()) {
      Worst<Real> worst;
      worst.measure(subject, {subject.write, target}, subject.binary ? pairs : singles);
      CHECK_MESSAGE(worst.error <= allowed_ulps, subject.name, " on ", target.cpu, ": ", worst.text());
    }
  }
}

TEST_CASE_TEMPLATE("a sample is accurate and in range", Real, float, double) { check_sample<Real>(5'000); }

TEST_CASE_TEMPLATE("a large sample is accurate and in range" * doctest::skip(), Real, float, double) {
  check_sample<Real>(500'000);
}

TEST_CASE_TEMPLATE("round values and limits are exact", Real, float, double) {
  const auto check = [](typename Kernel<Real>::Writer write, const std::vector<Real>& at,
                        const std::vector<Real>& expected) {
    for (const Target& target : targets()) {
      CAPTURE(target.cpu);
      CHECK(fmt::to_string(fmt::join(Kernel<Real>(write, target)(at, {}), " ")) ==
            fmt::to_string(fmt::join(expected, " ")));
    }
  };
  check(unary<maths::exp>, {-infinity, -1000, 0, 1000}, {0, 0, 1, infinity});
  check(unary<maths::expm1>, {-infinity, -1000, 1000}, {-1, -1, infinity});
  check(unary<maths::sigmoid>, {-infinity, -1000, 0, 1000, infinity}, {0, 0, 0.5, 1, 1});
  check(unary<maths::softplus>, {-1000, 1000}, {0, 1000});
  check(unary<maths::tanh>, {-infinity, -1000, 1000, infinity}, {-1, -1, 1, 1});
  check(unary<maths::erf>, {-infinity, -1000, 1000, infinity}, {-1, -1, 1, 1});
  check(unary<maths::cos>, {0}, {1});
  check(maths::pow, {0, -3, infinity}, {1, 1, 1});  // to the power 0
  check([](Vector y, Vector) { return maths::pow(y.builder->real(-1), y); }, {-3, 2, infinity}, {-1, 1, 1});
}

TEST_CASE("every float is accurate and in range" * doctest::skip()) {
  const std::vector<Subject<float>> all = subjects<float>();
  for (const Subject<float>& subject : std::span(all).first(main_subjects)) {
    const Kernel<float> kernel(subject.write, find_target());
    Worst<float> worst;
    for (uint32_t high = 0; high < 1 << 20; ++high) {
      Arguments<float> at;
      for (uint32_t low = 0; low < 1 << 12; ++low) at.add(std::bit_cast<float>(high << 12 | low));
      worst.measure(subject, kernel, at);
    }
    CHECK_MESSAGE(worst.error <= allowed_ulps, subject.name, ": ", worst.text());
  }
}

}  // namespace
}  // namespace netc
