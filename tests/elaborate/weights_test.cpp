// The names, sharing and starting values of weights.
#include "tests/elaborate/model.hpp"

namespace netc {
namespace {

std::string weights(const std::string& text) {
  return Model("input x[2]\noutput z = x\nlayer gain(t) { weight g; return g * t }\n" + text).weights();
}

TEST_CASE("weights are named after the value that their call helps to define") {
  CHECK(weights("h = tanh(dense(x, 8))") == "h.w[2, 8] h.b[8]");
  CHECK(weights("y = dense(softmax(gain(x)), 1)") == "y.1.g[] y.2.w[2, 1] y.2.b[1]");
  CHECK(weights("layer f(t) { wide = gain(t); return gain(wide) }\nr = f(x)") == "r.wide.g[] r.g[]");
  CHECK(weights("layer f(t) = gain(gain(t))\ny = f(gain(x))") == "y.1.g[] y.2.1.g[] y.2.2.g[]");
  CHECK(weights("error = gain(x)\nerror fit = gain(x)") == "error.g[] fit.g[]");
  CHECK(weights("input u else gain(1)") == "u.g[]");
}

TEST_CASE("a call under `for`, or along leading axes, has one set of weights") {
  CHECK(weights("h = [gain(x[i]) for i < 2]") == "h.g[]");
  CHECK(weights("h = embed([x, x, x], 4)") == "h.w[2, 4]");
}

TEST_CASE("the calls of a shared layer use one set, and are not numbered") {
  Model model(R"(
    layer gain(t) { weight g; return g * t }
    shared layer u(t) = gain(gain(t))
    input x
    output y = gain(u(x) + u(1))
    penalty = u.2.g^2 + y.g)");
  CHECK(model.weights() == "u.1.g[] u.2.g[] y.g[]");
  model.given = {{"x", {10}}, {"u.1.g", {2}}, {"u.2.g", {3}}, {"y.g", {0.5}}};
  CHECK(model.value("y") == Elements{33});
  CHECK(model.value("penalty") == Elements{9.5});
}

TEST_CASE("a convolution slides its weights") {
  Model model("input x[4, 1]\noutput y = conv1d(x, 1, size = 2, dilation = 2)");
  model.given = {{"x", {1, 2, 3, 4}}, {"y.w", {10, 1}}, {"y.b", {0.5}}};
  CHECK(model.value("y") == Elements{13.5, 24.5});
}

TEST_CASE("starting values") {
  const Model model(R"(
    weight plain[2, 8, 3]
    weight rows[2, 3] = [i / 2 for i < 3]
    weight drawn ~ normal(sd = 2, mean = 1)
    output y = drawn)");
  const std::vector<Weight>& all = model.network.signature.weights;
  CHECK(std::get<Weight::Uniform>(all[0].start).low == -0.25);
  CHECK(std::get<Weight::Uniform>(all[0].start).high == 0.25);
  CHECK(std::get<Weight::Fixed>(all[1].start).elements == Elements{0, 0.5, 1});
  CHECK(std::get<Weight::Normal>(all[2].start).mean == 1);
  CHECK(std::get<Weight::Normal>(all[2].start).deviation == 2);
}

}  // namespace
}  // namespace netc
