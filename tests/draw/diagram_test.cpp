// Which units a model is drawn as, and the derivatives that they store.
#include "compiler/draw/diagram.hpp"

#include <doctest/doctest.h>

#include "compiler/draw/draw.hpp"
#include "compiler/elaborate/elaborate.hpp"

namespace netc {
namespace {

Network network_of(std::string text) {
  Sources sources = {.main = {"test.net", std::move(text)}};
  return elaborate(sources);
}

// A line for each unit with a function: "name = function; value × weight; ∂value = partial".
std::string units_of(std::string text, bool with_error = false) {
  const Network network = network_of(std::move(text));
  std::string lines = "\n";
  for (const auto& [id, unit] : find_units(textbook_form(network, with_error), network.signature)) {
    if (unit.function.empty()) continue;
    lines += (unit.name.empty() ? "" : unit.name + " = ") + unit.function;
    for (const Edge& edge : unit.inputs) {
      lines += edge.weight.empty() ? fmt::format("; ∂{} = {}", edge.value, edge.partial.empty() ? "0" : edge.partial)
                                   : fmt::format("; {} × {}", edge.value, edge.weight);
    }
    lines += "\n";
  }
  return lines;
}

TEST_CASE("a convolution is one weighted edge, and a class output a softmax") {
  CHECK(units_of("input x[6, 6, 1]\n"
                 "c = max_pool(relu(conv2d(x, 2, 3)), 2)\n"
                 "output y: class(3) = dense(flatten(c), 3)",
                 true) == R"(
Σ; x × c.w [3, 3, 1, 2]; 1 × c.b [2]
if α ≤ 0 then 0 else α; ∂α = if α ≤ 0 then 0 else 1
c = max over [2, 2]; ∂α = 1 at the greatest, else 0
Σ; c × y.w [8, 3]; 1 × y.b [3]
y = softmax; ∂α = diag(y) − y ⊗ y
E = Σ (−target(y) · log(y)); ∂target(y) = −log(y); ∂y = −target(y) / y
)");
}

TEST_CASE("a unit written with scalars is a weighted sum too") {
  CHECK(units_of("input x[2]; weight w[2]; weight b\n"
                 "output y = tanh(w[0] * x[0] + w[1] * x[1] + b)") == R"(
Σ; x[0] × w[0]; x[1] × w[1]; 1 × b
y = tanh(α); ∂α = 1 − y²
)");
}

TEST_CASE("a node of several arguments stores a partial derivative for each") {
  CHECK(units_of("input a; input b; input c\n"
                 "output y = a / b - stop(c)") == R"(
y = a / b − stop(c); ∂a = 1 / b; ∂b = −a / b / b; ∂c = 0
)");
}

TEST_CASE("signs and brackets survive the tidying of formulas") {
  CHECK(units_of("input a; input b\n"
                 "p = a - (b - 2 * a)\n"
                 "q = a + -3 * b\n"
                 "r = (-a)^2 / (4 * b)\n"
                 "output y = -(a + b)") == R"(
p = a − (b − 2 · a); ∂a = 3; ∂b = −1
q = a − 3 · b; ∂a = 1; ∂b = −3
r = 0.25 · (−a)² / b; ∂a = ½ · a / b; ∂b = −r / b
y = −(a + b); ∂a = −1; ∂b = −1
)");
}

TEST_CASE("functions of whole arrays are single units") {
  CHECK(units_of("input m[2, 5]; input v[5]\n"
                 "p = prod(v); l = logsumexp(v); s = softmax(m)\n"
                 "output y = s @ v",
                 true) == R"(
p = Π; ∂v = Π of the others
l = logsumexp; ∂v = softmax(v)
s = softmax; ∂m = diag(s) − s ⊗ s
y = s @ v; ∂s = v; ∂v = s
E = Σ (½ · (y − target(y))²); ∂y = y − target(y); ∂target(y) = −(y − target(y))
)");
}

TEST_CASE("the terms of the error meet in one node") {
  CHECK(units_of("input x; weight w; output y = exp(w) + x\n"
                 "error fit = abs(y - target(y)); error = w^2",
                 true) == R"(
y = x + exp(w); ∂x = 1; ∂w = exp(w)
E(fit) = abs(y − target(y)); ∂y = sign(y − target(y)); ∂target(y) = −sign(y − target(y))
E(2) = w²; ∂w = 2 · w
E = E(fit) + E(2); ∂E(fit) = 1; ∂E(2) = 1
)");
}

TEST_CASE("a cycle is a dashed edge from the named unit") {
  const std::string delayed = "input x; weight w; output y = tanh(w * prev(y) + prev(prev(x), 2))";
  CHECK(units_of(delayed) == R"(
prev(x); ∂prev(x) = 1
if first step then 2 else α; ∂α = if first step then 0 else 1
Σ; prev(y) × w; ∂α = 1
y = tanh(α); ∂α = 1 − y²
)");
  const std::string settling = "input x[2]; weight w[2, 2]; settle h[2] = tanh(x + h @ w); output y = h[0]";
  CHECK(units_of(settling) == R"(
Σ; ∂x = 1; h × w [2, 2]
h = tanh(α); ∂α = 1 − h²
y = h[0]; ∂h[0] = 1
)");
  CHECK(draw(network_of(settling), Drawing::Network).find("constraint=false, style=dashed") != std::string::npos);
}

TEST_CASE("a formula cannot become markup") {
  const std::string dot = draw(network_of("input a; input b; output y = a < b"), Drawing::Network);
  CHECK(dot.find(">a &lt; b<") != std::string::npos);
}

TEST_CASE("a long chain of terms is one unit") {
  std::string text = "input x; output y = x";
  for (int k = 0; k < 20'000; ++k) text += " + x";
  const Network network = network_of(text);
  CHECK(find_units(textbook_form(network, false), network.signature).size() == 2);
}

}  // namespace
}  // namespace netc
