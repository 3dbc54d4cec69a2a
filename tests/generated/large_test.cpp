// Networks larger than the random ones, for which the scheduler cuts products into blocks and shares code.
#include "tests/generated/agreement.hpp"
#include "tests/generated/checks.hpp"

namespace netc {
namespace {

void check(const std::string& source, int items, int longest = 1) {
  Trial trial(source);
  Random random(1, Random::Use::Weights);
  trial.draw_weights(random);
  for (int item = 0; item < items; ++item) {
    trial.draw_rows(random, longest - item * 7 % longest);
    trial.end_sequence();
  }
  Agreement agreement(trial, random);
  CHECK_NOTHROW(agreement.check_differences());
  CHECK_NOTHROW(agreement.check_gradient(agreement.any_build(LanesAre::Patterns)));
  CHECK_NOTHROW(agreement.check_gradient(agreement.any_build(LanesAre::Units)));
  CHECK_NOTHROW(agreement.check_gradient({.precision = Precision::F32}));
  CHECK_NOTHROW(agreement.check_gradient({.crew = {.threads = 2, .meeting = 100}}));
  CHECK_NOTHROW(agreement.check_shared_gradient(3, agreement.any_build({})));
  CHECK_NOTHROW(agreement.check_values(agreement.any_build({})));
  if (!trial.network.recurrent)
    CHECK_NOTHROW(agreement.check_step(UpdateRule::Method::Adam, {.precision = Precision::F32}));
}

TEST_CASE("weights that do not fit in the cache") {
  check("input x[701]\noutput y: class(10) = dense(relu(dense(x, 259)), 10)", 37);
}

TEST_CASE("a convolutional classifier") {
  check(R"(
    input image[16, 16, 1]
    first = max_pool(relu(conv2d(pad(image, 1, 1, 0), 6, 5)), 2)
    second = max_pool(tanh(conv2d(first, 16, 3)), 2)
    output y: class(10) = dense(flatten(second), 10))",
        35);
}

TEST_CASE("images that do not fit in the cache") {
  check("input image[70, 70, 3]\noutput y = mean(conv2d(image, 2, 2)^2)", 16);
}

TEST_CASE("two recurrent layers on embedded words") {
  check("input word: class(90)\noutput y: class(word) = dense(gru(lstm(embed(word, 12), 20), 17), 90)", 19, 10);
}

TEST_CASE("one long sequence") { check("input x[2]\noutput y = dense(rnn(x, 19), 1)", 1, 700); }

TEST_CASE("one sequence through a matrix that does not fit in the cache") {
  check("input x[2]\noutput y = dense(gru(x, 70), 1)", 1, 75);
}

TEST_CASE("hundreds of units wired by hand") {
  std::string source = "input x[8]\n";
  for (int unit = 0; unit < 8; ++unit) source += fmt::format("u{0} = x[{0}]\n", unit);
  for (int unit = 8; unit < 400; ++unit) {
    source += fmt::format("weight w{0}[3]\nu{0} = {1}(w{0}[0] * u{2} + w{0}[1] * u{3} + w{0}[2] + 1 / {0})\n", unit,
                          unit % 3 == 0 ? "sigmoid" : "tanh", unit - 1 - unit % 2, unit * 37 % 101 * unit / 101);
  }
  check(source + "output y = [u399, u398, u300, u200, u100, u50]", 21);
}

}  // namespace
}  // namespace netc
