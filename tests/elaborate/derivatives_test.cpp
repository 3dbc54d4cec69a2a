// What `deriv` and stated derivatives leave in the graph for differentiation.
#include "tests/elaborate/model.hpp"

namespace netc {
namespace {

TEST_CASE("`deriv` follows the Mark of the name") {
  Model model("input x[3]\nu = dense(x, 2)\noutput by_x = deriv(u, x)\nby_w = deriv(x = u.w, u = u)");
  const Value by_x = model["by_x"].operand(0);
  CHECK(by_x->kind == Kind::Derivative);
  CHECK(by_x.shape() == Shape{2, 3});
  CHECK(by_x.operand(1) == model["x"]);
  const Value by_w = model["by_w"].operand(0);
  CHECK(by_w.shape() == Shape{2, 3, 2});
  CHECK(by_w.operand(1)->kind == Kind::Mark);
  CHECK(by_w.operand(1).operand(0)->site == Site{Role::Weight, 0});
}

TEST_CASE("inside a node, `deriv` is taken element by element") {
  Model model("node slope(a, b) = deriv(a * sin(b), b)\ninput x[2, 3]\noutput y = slope(x, 1)");
  const Value slope = model["y"].operand(0);
  CHECK(slope.shape() == Shape{2, 3});
  CHECK(slope->axis == 2);
  CHECK(slope.operand(1).shape() == Shape{2, 3});
}

TEST_CASE("a stated derivative wraps a body that no derivative enters") {
  Model model("node step(t) { twice = 2 * t; return floor(t); deriv t = twice }\ninput x[2]\noutput y = step(x)");
  model.given = {{"x", {1.5, 4}}};
  const Value stated = model["y"].operand(0);
  REQUIRE(stated->is(Op::Stated));
  CHECK(model.value("y") == Elements{1, 4});
  CHECK(stated.operand(0).operand(0)->is(Op::Stop));
  CHECK(stated.operand(1) == model["x"]);

  const NodeId partial = stated.operand(2).id;
  CHECK(model.value(partial) == Elements{3, 8});
  const auto is_stop = [&](NodeId id) { return model.network.graph.node(id).is(Op::Stop); };
  CHECK(std::ranges::none_of(ancestors(model.network.graph, {&partial, 1}), is_stop));
}

TEST_CASE("the other partial derivatives are left to the compiler") {
  Model model(R"(
    node f(a, b, unused, fixed) { return a * b * fixed; deriv a = 1 }
    input x[2]
    weight w
    output y = f(x, w, x, 3))");
  const Value by_b = model["y"].operand(0);
  REQUIRE(by_b->is(Op::Stated));
  CHECK(by_b.operand(2)->kind == Kind::Derivative);
  const Value by_a = by_b.operand(0);
  REQUIRE(by_a->is(Op::Stated));
  CHECK(by_a.operand(2)->is(1.0));
  CHECK_FALSE(by_a.operand(0)->is(Op::Stated));
}

std::vector<std::string> warnings_of(const std::string& statements) {
  return Model("input x[2]\nweight w[2]\n" + statements + "\nerror = x").network.warnings;
}

TEST_CASE("a derivative that is always 0 gets a warning at its place") {
  const std::vector<std::string> warnings =
      warnings_of("u = dense(relu(dense(x, 4)), 1)\nd = deriv(u, x)\ne = deriv(d, x)");
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0].starts_with("test.net:5:5: warning: this derivative is always 0"));

  for (const char* zero :
       {"floor(x)", "stop(x) * w", "x > w", "deriv(abs(x), x)", "deriv(max(x), x)", "deriv(x @ w, x)",
        "deriv(ramp(x), x)", "deriv(deriv(x^2, x), x)", "deriv(leaky_relu(x * w), x)"}) {
    CHECK_MESSAGE(warnings_of(fmt::format("d = deriv({}, x)", zero)).size() == 1, std::string(zero));
  }
  CHECK(warnings_of("node f(t) = deriv(sign(t), t)\nd = f(x) + f(w)").size() == 1);
  CHECK(warnings_of("d = deriv(deriv(tanh(x * w), x), x)\ne = deriv(deriv(relu(x)^2, x), x)").empty());
}

TEST_CASE("a path that constants cut still counts as written") {
  CHECK(warnings_of("const k = 0\nd = deriv(2 * x^k, x)").size() == 1);
  CHECK(warnings_of("const on = 0\nu = if on then x else w\nd = deriv(u, x)").size() == 1);
}

}  // namespace
}  // namespace netc
