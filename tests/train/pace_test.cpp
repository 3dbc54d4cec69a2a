// The choice between a team and one thread, on machines that are only simulated.
#include "runtime/run/pace.hpp"

#include <doctest/doctest.h>

namespace netc {
namespace {

using namespace std::chrono_literals;

// A round takes so long, and after each 3 ms of rounds the machine keeps the caller waiting.
struct Way {
  Pace::Time round, wait = {};
};

// The rounds that fit into so long a time, as a multiple of those that the caller would do alone.
double gain(Pace& pace, Way together, Way alone, Pace::Time length) {
  Pace::Time slice = {};
  double rounds = 0;
  for (Pace::Time all = {}; all < length; ++rounds) {
    const Way way = pace.alone() ? alone : together;
    slice += way.round;
    const Pace::Time taken = way.round + (slice >= 3ms ? way.wait : 0ms);
    slice %= 3ms;
    all += taken;
    if (!pace.skips_round()) pace.count_round(taken);
  }
  return rounds * (std::chrono::duration<double>(alone.round) / length) *
         (1 + std::chrono::duration<double>(alone.wait) / 3ms);
}

TEST_CASE("threads are used while they pay, as a machine turns busy and idle again") {
  Pace pace;
  CHECK(gain(pace, {50us}, {95us}, 20s) > 1.89);
  CHECK(gain(pace, {50us, 12ms}, {95us, 3ms}, 20s) > 0.95);  // it first spends what it gained in its last stay
  CHECK(gain(pace, {50us, 12ms}, {95us, 3ms}, 20s) > 0.99);
  CHECK(gain(pace, {50us}, {95us}, 20s) > 1.75);
}

TEST_CASE("even a short run gains nearly all that it can, and loses next to nothing") {
  for (const auto& [together, least] : {std::pair(Way{5us}, 1.95), {{12us}, 0.99}, {{5us, 4ms}, 0.97}}) {
    Pace pace;
    CHECK(gain(pace, together, {10us}, 300ms) > least);
  }
}

}  // namespace
}  // namespace netc
