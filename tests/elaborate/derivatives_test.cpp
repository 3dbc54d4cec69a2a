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

}  // namespace
}  // namespace netc
