// The promises under "Derivatives that stay right": in both modes and precisions, under `deriv` and through `prev`.
#include <numbers>

#include "tests/generated/checks.hpp"

namespace netc {
namespace {

// What a formula u of `a` and `b`, the elements of `x`, must give at one point.
struct Point {
  double a, b;
  double u, by_a, by_b, twice_by_a;
};

using Spellings = std::initializer_list<std::string_view>;
using Points = std::initializer_list<Point>;

template <class Take>
Elements gathered(Points points, Take take) {
  Elements all;
  for (const Point& point : points) std::ranges::copy(take(point), std::back_inserter(all));
  return all;
}

void check_in(Precision precision, const std::string& formula, Points points) {
  const Build build = {.precision = precision};
  const auto close = [&](auto take) { return Close(gathered(points, take), precision); };
  const std::string start = "input given[2]\nweight w[2]\nx = given + w\na = x[0]\nb = x[1]\n" + formula;

  // By `x`, which is larger than `u`, `deriv` takes reverse mode; and by a scalar, forward mode.
  Trial trial(start + R"(
    slopes = deriv(u, x)
    bend = deriv(slopes, x)[0, 0]
    bend_in_reverse = deriv(slopes[0], x)[0]
    error = u)");
  trial.weights = {{0, 0}};
  for (const Point& point : points) trial.rows.push_back({point.a, point.b});
  const Results found = trial.run(
      {.values = {trial.node("u"), trial.node("slopes"), trial.node("bend"), trial.node("bend_in_reverse")}}, build);
  const Close slopes = close([](auto& p) { return Elements{p.by_a, p.by_b}; });
  CHECK(close([](auto& p) { return Elements{p.u}; }) == found.values[0]);
  CHECK(slopes == found.values[1]);
  for (const size_t k : {2, 3}) CHECK(close([](auto& p) { return Elements{p.twice_by_a}; }) == found.values[k]);
  CHECK(slopes ==
        trial.run({.goal = Query::Goal::Backpropagated, .variable = trial.node("x"), .mode = Mode::Forward}, build)
            .values[0]);

  // Each point is followed by a step that nothing reads, and at which most formulas are not finite.
  Trial delayed(start + "\nerror = prev(u)");
  delayed.weights = trial.weights;
  for (const Elements& row : trial.rows) {
    delayed.rows.insert(delayed.rows.end(), {row, {-1000, 0}});
    delayed.end_sequence();
  }
  CHECK(close([](auto& p) { return Elements{p.by_a, p.by_b, 0, 0}; }) ==
        delayed.run({.goal = Query::Goal::Backpropagated, .variable = delayed.node("x")}, build).values[0]);
  CHECK(close([](auto& p) { return Elements{0, p.by_a}; }) ==
        delayed.run({.goal = Query::Goal::Tangent}, build, {{1, 0}}).values[1]);
}

// A spelling is an expression, or statements that define `u`.
void check(Spellings spellings, Points points) {
  for (const std::string_view spelling : spellings) {
    const std::string formula = (spelling.find("u = ") == std::string::npos ? "u = " : "") + std::string(spelling);
    for (const Precision precision : precisions) {
      INFO(formula, " in f", 8 * bytes_of(precision));
      check_in(precision, formula, points);
    }
  }
}

constexpr double ln2 = std::numbers::ln2, infinity = std::numeric_limits<double>::infinity();
const double s = 1 / (1 + std::exp(-0.5)), ds = s * (1 - s), dds = ds * (1 - 2 * s);  // the sigmoid at a half

TEST_CASE("1: the branch not taken adds nothing") {
  check({"if a > 0 then b * log(a) else 0", "if a <= 0 then 0 else [b, b] @ log([a, a]) / 2",
         "node f(t, c) = if t > 0 then c * log(t) else 0; u = f(x, b)[0]",
         "l = b * log(x); u = (if x > 0 then l else 0)[0]"},
        {{0, 3, 0, 0, 0, 0}, {-1, 3, 0, 0, 0, 0}, {2, 3, 3 * ln2, 1.5, ln2, -0.75}});
  check({"if a == 0 then 1 else sin(a) / a * b"}, {{0, 3, 1, 0, 0, 0}});
  check({"if a < 5 then exp(a) * b else a"}, {{1000, 3, 1000, 1, 0, 0}, {0, 3, 3, 3, 1, 3}});
  check({"if a > 0 then tanh(sqrt(a) * b) else b"}, {{-4, 3, 3, 0, 1, 0}});
  check({"min(exp(a), b)", "min([b, exp(a)])"}, {{1000, 3, 3, 0, 1, 0}});
}

TEST_CASE("2: slope 0 at a cusp") {
  check({"abs(a)", "sqrt(a)", "a^0.3", "a^(b + 0.25)", "sqrt(sum(x^2))", "sum(x^2)^0.5", "sqrt(x @ x)",
         "(x^[0.5, 0.25])[0]"},
        {{0, 0, 0, 0, 0, 0}});
}

TEST_CASE("3: sigmoids") {
  check({"1 / (1 + exp(-a))", "exp(a) / (exp(a) + 1)", "(1 + exp(-a))^-1", "1 - 1 / (1 + exp(a))",
         "2 / (2 + 2 * exp(-a))", "1 / (1 + 1 / exp(a))", "exp(a) * (1 / (1 + exp(a)))",
         "e = exp(-x); d = 1 + e; u = 1 / d[0]", "e = exp(x); u = e[0] / (1 + e)[0]",
         "node over(p, q) = p / q; node grown(t) = 1 + exp(t); u = over(exp(x), grown(x))[0]",
         "exp(a / 2) / (exp(a / 2) + exp(-a / 2))", "softmax([a, 0])[0]", "e = exp([a, 0]); u = e[0] / sum(e)",
         "e = [exp(a), 1]; u = (e / sum(e))[0]", "both = [b, 1 + exp(-a)]; u = 1 / both[1]",
         "both = concat(x, exp(-x)); u = 1 / (1 + both[2])", "z = [a, 0]; u = exp(z[0]) / sum(exp(z[i]) for i < 2)",
         "e = exp([a, 0]); u = (e * (1 / sum(e)))[0]"},
        {{1000, 0, 1, 0, 0, 0}, {-1000, 0, 0, 0, 0, 0}, {0.5, 0, s, ds, 0, dds}});
  check({"(1 - exp(-a)) / (1 + exp(-a))", "(exp(a) - 1) / (exp(a) + 1)", "e = exp(-x); u = (1 - e)[0] / (1 + e[0])",
         "(-exp(-a) + 1) / (exp(-a) + 1)", "-(exp(-a) - 1) / (1 + exp(-a))", "-((1 - exp(a)) / (1 + exp(a)))",
         "(exp(a / 2) - exp(-a / 2)) / (exp(a / 2) + exp(-a / 2))", "2 * (1 - exp(-a)) / (1 + exp(-a)) / 2",
         "expm1(a) / (exp(a) + 1)"},
        {{1000, 0, 1, 0, 0, 0}, {-1000, 0, -1, 0, 0, 0}, {0.5, 0, 2 * s - 1, 2 * ds, 0, 2 * dds}});
}

TEST_CASE("3: logarithms of exponentials") {
  check({"log(1 + exp(a))",
         "log1p(exp(a))",
         "softplus(x)[0]",
         "log(sum(exp([a, 0])))",
         "log(sum([1, exp(a)]))",
         "logsumexp([0, a])",
         "-log(sigmoid(-a))",
         "-log(1 - sigmoid(a))",
         "o = sigmoid(x); u = -log(1 - o[0])",
         "o = 1 - sigmoid(x); u = -log(o[0])",
         "-log(-sigmoid(a) + 1)",
         "-log1p(-sigmoid(a))",
         "-log(1 - exp(a) / (1 + exp(a)))",
         "-log(softmax([a, 0])[1])",
         "e = exp([0, a]); p = e / sum(e); u = -log(p)[0]",
         "-log(1 - (1 + exp(-a))^-1)",
         "binary_cross_entropy(sigmoid(a), b * 0)",
         "both = [b, sigmoid(a)]; u = -log(1 - both[1])",
         "p = softmax([[a, 0], [b, 1]]); u = -log(transpose(p)[1, 0])",
         "p = softmax([[a, 0], [b, 1]]); u = -log(flatten(p)[1])"},
        {{1000, 0, 1000, 1, 0, 0}, {-1000, 0, 0, 0, 0, 0}, {0.5, 0, -std::log(1 - s), s, 0, ds}});
}

TEST_CASE("3: constants") {
  check({"a * softplus(1000)", "const c = softplus(1000); u = a * c", "const c = log(sum(exp([1000, 0]))); u = a * c",
         "z = -1000; u = -a * log(sigmoid(z))"},
        {{2, 0, 2000, 1000, 0, 0}});
  check({"exp(a) / (exp(a) + exp(1000))"}, {{1000, 0, 0.5, 0.25, 0, 0}});
}

TEST_CASE("4: nothing times the logarithm of nothing") {
  check({"(b > 0) * log(a)", "log(a) * (b > 0)", "-((b > 0) * -log(a))", "l = log(x); u = (b > 0) * l[0]",
         "[b > 0, 0] @ log([a, a])", "[b > 0, 0] @ [log(a), log(a / 2)]", "(b > 0) * (log(a) / 2) * 2",
         "(b > 0) * (log(a) - log(b > 0))", "(b > 0) * log(a) + 0 * log1p(a - 1)"},
        {{0, 0, 0, 0, 0, 0}, {2, 1, ln2, 0.5, 0, -0.25}});
  check({"logsumexp(x - inf)", "logsumexp(x[i] - inf for i < 2)"}, {{1, 2, -infinity, 0, 0, 0}});
  check({"logsumexp([a, b - inf])"}, {{1, 2, 1, 1, 0, 0}});
}

TEST_CASE("5: whole powers and products") {
  check({"a^3", "(x^[3, 1])[0]", "a^floor(b)", "prod([a, a, a])"}, {{-2, 3.5, -8, 12, 0, -12}, {0, 3.5, 0, 0, 0, 0}});
  check({"a^21", "a^floor(b)"}, {{-2, 21, -0x1p21, 21 * 0x1p20, 0, -420 * 0x1p19}, {0, 21, 0, 0, 0, 0}});
  check({"a^-20"}, {{-2, 0, 0x1p-20, 20 * 0x1p-21, 0, 420 * 0x1p-22}});
  check({"a^1001"}, {{-1, 0, -1, 1001, 0, -1001000}});
  check({"a^floor(b)"}, {{0, 0, 1, 0, 0, 0}, {0, 1, 0, 1, 0, 0}, {0, 2, 0, 0, 0, 2}, {-3, 0, 1, 0, 0, 0}});
  check({"a^16777217"}, {{-1, 0, -1, 0x1p24 + 1, 0, -(0x1p48 + 0x1p24)}});
  check({"a^0 + b"}, {{0, 0, 1, 0, 1, 0}});
  check({"a^b"}, {{0, 2, 0, 0, 0, 2}, {0, 3.5, 0, 0, 0, 0}});
  check({"prod([a, b, 3])", "3 * prod(x)", "prod(x[i] for i < 2) * 3"}, {{0, 2, 0, 6, 0, 0}, {0, 0, 0, 0, 0, 0}});
}

TEST_CASE("6: ties") {
  check({"max(a, b)", "min(a, b)"}, {{1, 1, 1, 0.5, 0.5, 0}});
  check({"max(x)", "min(x)", "max(x[i] for i < 2)", "max([[0, a], [b, b]])"}, {{1, 1, 1, 1, 0, 0}});
  check({"max(relu(x))", "r = relu(x); u = max(r[i] for i < 2)", "max(if x <= 0 then 0 else x)"},
        {{1, 1, 1, 1, 0, 0}, {-1, 3, 3, 0, 1, 0}, {-1, 0, 0, 0, 0, 0}, {-3, -1, 0, 0, 0, 0}});
  check({"max(x[1 - i] for i < 2)"}, {{1, 1, 1, 0, 1, 0}});
  check({"max(a, 0) - a * b + log(1 + exp(-abs(a)))"}, {{0, 1, ln2, -0.5, 0, 0}});
}

TEST_CASE("a NaN is not hidden") {
  for (const char* formula :
       {"max(n, 0)", "max(0, n)", "min(n, 0)", "min(0, n)", "max([1, n, 2])", "max(relu([1, n, 2]))", "min([1, n, 2])",
        "sign(n)", "relu(n)", "ramp(n)", "logsumexp([n, 0])", "log(exp(n) + exp(x))"}) {
    Trial trial(fmt::format("input x\nn = log(x)\noutput y = {}", formula));
    trial.rows = {{-1, 0}};
    INFO(std::string(formula));
    for (const Precision precision : precisions)
      CHECK(std::isnan(trial.run({.values = {trial.node("y")}}, {.precision = precision}).values[0][0]));
  }
}

}  // namespace
}  // namespace netc
