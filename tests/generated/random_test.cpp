// Random models. NETC_SEEDS=FIRST-LAST chooses them, and NETC_SEEDS=N just one.
#include <cstdlib>

#include <doctest/doctest.h>

#include "tests/generated/agreement.hpp"
#include "tests/generated/writer.hpp"

namespace netc {
namespace {

std::pair<uint64_t, uint64_t> seeds() {
  const char* given = std::getenv("NETC_SEEDS");
  char* rest = nullptr;
  const uint64_t first = std::strtoull(given ? given : "1-300", &rest, 10);
  return {first, *rest == '-' ? std::strtoull(rest + 1, nullptr, 10) : first};
}

void check_model(const RandomModel& model, Random& random) {
  Trial trial(model.source);
  if (trial.network.recurrent && random.bits() % 4 == 0) trial.window = 1 + random.bits() % 5;
  Agreement agreement(trial, random);

  if (model.smooth && !trial.window) agreement.check_differences();

  // Each kind of tile is used for some goal, and which for which changes with the seed.
  const std::array<std::optional<LanesAre>, 3> kinds = {LanesAre::Patterns, LanesAre::Units, std::nullopt};
  auto next_build = [&, turn = random.bits() % kinds.size()]() mutable {
    return agreement.any_build(kinds[turn++ % kinds.size()]);
  };
  agreement.check_gradient(next_build());
  agreement.check_gradient(next_build());
  agreement.check_values(next_build());
  if (trial.window) return;
  agreement.check_tangent(next_build());
  if (const uint64_t choice = random.bits(); choice % 2 == 0) {
    agreement.check_backpropagated(choice % 4 == 0 ? Mode::Forward : Mode::Reverse, next_build());
  } else if (!trial.network.recurrent && !trial.network.settles) {
    agreement.check_step(choice % 4 == 1 ? UpdateRule::Method::Adam : UpdateRule::Method::GradientDescent,
                         agreement.any_build({}));
  }
}

TEST_CASE("generated code agrees with the evaluator on random models") {
  for (auto [seed, last] = seeds(); seed <= last; ++seed) {
    Random random(seed, Random::Use::Weights);
    const RandomModel model = random_model(random);
    INFO("NETC_SEEDS=", seed, "\n", model.source);
    CHECK_NOTHROW(check_model(model, random));
  }
}

}  // namespace
}  // namespace netc
