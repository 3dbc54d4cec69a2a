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

// The part of 20 seconds that is spent alone.
double part_alone(Pace& pace, Way together, Way alone) {
  Pace::Time all = {}, lonely = {}, slice = {};
  while (all < 20s) {
    const Way way = pace.alone() ? alone : together;
    slice += way.round;
    const Pace::Time taken = way.round + (slice >= 3ms ? way.wait : 0ms);
    slice %= 3ms;
    all += taken;
    if (pace.alone()) lonely += taken;
    pace.count_round(taken);
  }
  return std::chrono::duration<double>(lonely) / all;
}

TEST_CASE("threads are used while they pay, as a machine turns busy and idle again") {
  Pace pace;
  CHECK(part_alone(pace, {50us}, {95us}) < 0.005);
  // One long stay is under way, and the next is the first to be all busy.
  CHECK(part_alone(pace, {50us, 12ms}, {95us, 3ms}) > 0.7);
  CHECK(part_alone(pace, {50us, 12ms}, {95us, 3ms}) > 0.97);
  CHECK(part_alone(pace, {50us}, {95us}) < 0.15);
}

TEST_CASE("threads that are slower even on an idle machine are soon dropped") {
  Pace pace;
  CHECK(part_alone(pace, {12us}, {10us}) > 0.99);
}

}  // namespace
}  // namespace netc
