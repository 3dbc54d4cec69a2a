// The values of expressions, against numbers worked out by hand.
#include "tests/elaborate/model.hpp"

namespace netc {
namespace {

// With x = [1, 2, 3] and m = [[1, 2, 3], [4, 5, 6]].
void check(const std::string& expression, const Shape& shape, const Elements& elements, const std::string& above = "") {
  CAPTURE(expression);
  Model model("input x[3]\ninput m[2, 3]\noutput y = x\n" + above + "\nresult = " + expression);
  model.given = {{"x", {1, 2, 3}}, {"m", {1, 2, 3, 4, 5, 6}}};
  CHECK(to_string(model["result"].shape()) == to_string(shape));
  CHECK(model.value("result") == Near{elements});
}

TEST_CASE("arithmetic and logic") {
  check("[-2^2, 2^-1, 2^3^2, -7 // 2, -7 % 2, 0^0]", {6}, {-4, 0.5, 512, -4, 1, 1});
  check("x % 2 + x // 2", {3}, {1, 1, 2});
  check("[x < 2, x <= 2, x > 2, x >= 2, x == 2, x != 2]", {6, 3},
        {1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 1, 1, 0, 1, 0, 1, 0, 1});
  check("[x - 1 and 5, x - 1 or 0, not x - 1]", {3, 3}, {0, 1, 1, 0, 1, 1, 1, 0, 0});
  check("if x < 2 then 10 else if x < 3 then m else -x", {2, 3}, {10, 2, -3, 10, 5, -3});
  check("[max(x, 2), min(x, 2)]", {2, 3}, {2, 2, 3, 1, 2, 2});
  check("atan2(x[0], 0) / pi", {}, {0.5});
}

TEST_CASE("shapes agree by their trailing part, or by a single element") {
  check("m * x", {2, 3}, {1, 4, 9, 4, 10, 18});
  check("reshape(2, 1, 1) * x", {3}, {2, 4, 6});
  check("reshape(2, 1, 1) * x[2:]", {1, 1}, {6});
  check("one", {1}, {6}, "one[1] = sum(x)");
}

TEST_CASE("products") {
  check("x @ x", {}, {14});
  check("m @ x", {2}, {14, 32});
  check("m @ transpose(m)", {2, 2}, {14, 32, 32, 77});
  check("[1, -1] @ [m, 2 * m]", {2, 3}, {-1, -2, -3, -4, -5, -6});
  check("[m[i] @ x for i < 2]", {2}, {14, 32});
}

TEST_CASE("subscripts and slices") {
  check("[m[1, 0], m[-1][-1], x[1]]", {3}, {4, 6, 2});
  check("m[:, 1]", {2}, {2, 5});
  check("m[1:, :-1]", {1, 2}, {4, 5});
  check("[x[2 - i] for i < 3]", {3}, {3, 2, 1});
  check("[x[-(i - 1) * 2] for i < 2]", {2}, {3, 1});
  check("[m[:, i : i + 2] for i < 2]", {2, 2, 2}, {1, 2, 4, 5, 2, 3, 5, 6});
  check("[(i * x)[j] for i < 2, j < 2]", {2, 2}, {0, 0, 1, 2});
  check("[after(x, i) for i < 2]", {2}, {2, 3}, "layer after(v, k) = v[k + 1]");
}

TEST_CASE("reductions") {
  check("[sum(m), mean(m), prod(m), max(m), min(m)]", {5}, {21, 3.5, 720, 6, 1});
  check("sum(m, axis = 0)", {3}, {5, 7, 9});
  check("min(m, axis = -1)", {2}, {1, 4});
  check("logsumexp(log(m), axis = 1)", {2}, {std::log(6), std::log(15)});
  check("sum(i * j * x for i < 2, j < 3)", {3}, {3, 6, 9});
  check("[mean(m[i]) for i < 2]", {2}, {2, 5});
  check("sum(2 for i < 5)", {}, {10});
}

TEST_CASE("rearrangements, also under a loop") {
  check("concat(x, 9, m[1, :2])", {6}, {1, 2, 3, 9, 4, 5});
  check("concat(m, [x])", {3, 3}, {1, 2, 3, 4, 5, 6, 1, 2, 3});
  check("[x[0:1], 7]", {2}, {1, 7});
  check("flatten(transpose(m))", {6}, {1, 4, 2, 5, 3, 6});
  check("reshape(m, 3, 2)[1]", {2}, {3, 4});
  check("pad(m[:, :1], 0, 1)", {2, 3}, {0, 1, 0, 0, 4, 0});
  check("[concat(i, pad(m[i, :1], 1)) for i < 2]", {2, 4}, {0, 0, 1, 0, 1, 0, 4, 0});
  check("[flatten(transpose([m[i, :2], x[:2]])) for i < 2]", {2, 4}, {1, 1, 2, 2, 4, 1, 5, 2});
}

TEST_CASE("constants may use loops and calls, wherever they stand") {
  check("x[:squares[2] - 2]", {2}, {1, 2}, "const squares = [i^2 for i < 3]");
  check("c", {}, {std::numbers::ln2}, "const c = lgamma(3)");
  check("[x[sum(k for k < 2) + i] for i < 2]", {2}, {2, 3});
  check("ramped(m)", {2, 3}, {0, 2, 6, 0, 5, 12},
        "layer ramped(v[n]) { const steps = relu([k for k < n]); return steps * v }");
}

TEST_CASE("a node applies element by element") {
  const std::string node = "node f(a, b, c = 10 * b) { both = a * b; return both + c }";
  check("f(m, x, 0)", {2, 3}, {1, 4, 9, 4, 10, 18}, node);
  check("f(b = x, a = 2)", {3}, {12, 24, 36}, node);
  check("[f(x, i, c = m[i, 0]) for i < 2]", {2, 3}, {1, 1, 1, 5, 6, 7}, node);
  check("series(x)", {3}, {3, 7, 13}, "node series(t) = sum(t^k for k < 3)");
}

TEST_CASE("a layer takes sizes from its arguments, and applies along leading axes") {
  check("size(m)", {2}, {3, 3}, "const n = 7\nlayer size(v[n]) = n");
  check("size(5)", {}, {1}, "layer size(v[n]) = n");
  check("dot(m, x)", {2}, {14, 32}, "layer dot(u[n], v[n]) = u @ v");
  check("softmax(log(m))[1]", {3}, {4. / 15, 5. / 15, 6. / 15});
  check("max_pool(reshape(m, 2, 3, 1), 2)", {1, 1, 1}, {5});
}

TEST_CASE("a model's own name wins after its statement, and not in the library") {
  check("[before, sigmoid(0), silu(2) / 2 * (1 + exp(-2))]", {3}, {0.5, 1.5, 1},
        "before = sigmoid(0)\nnode sigmoid(t) = 3 * sigmoid(t)");
  check("centred(x) + mean", {3}, {1, 2, 3}, "mean = mean(x)\nlayer centred(v) = v - mean(v)");
}

}  // namespace
}  // namespace netc
