// What training costs a host.
#include "tests/api/allocations.hpp"
#include "tests/api/models.hpp"

namespace netc::test {
namespace {

// Those of the epochs 10 to 15, in which the error curve has no need to grow.
int64_t allocations_in_training(const std::string& source, const Arrays& data, Settings settings) {
  int64_t before = 0, during = -1;
  settings.epochs = 20;
  settings.on_progress = [&](const Progress& progress) {
    if (progress.epoch_ended && progress.epoch == 9) before = allocations();
    if (progress.epoch_ended && progress.epoch == 15) during = allocations() - before;
    return true;
  };
  Model::compile(source).train(data, settings);
  return during;
}

}  // namespace

TEST_CASE("no method allocates once it is under way" * doctest::skip(sanitized)) {
  const Sample sample(40);
  for (const char* source : {plain, recurrent}) {
    for (const char* method : {"gd", "adam", "rprop", "lbfgs", "lm"}) {
      INFO(std::string(source), std::string(method));
      CHECK(allocations_in_training(source, sample.data(), {.method = method}) == 0);
    }
  }
  CHECK(allocations_in_training(settling, sample.data(), {}) == 0);
  CHECK(allocations_in_training(plain, sample.data(), {.batch = 1}) == 0);
  CHECK(allocations_in_training(plain, sample.data(), {.batch = 20, .clip = 1, .threads = 2}) == 0);
  CHECK(allocations_in_training(recurrent, sample.data(), {.window = 7}) == 0);

  const char* hidden_markov = R"(
    input symbol: class(3)
    weight move[2, 2] ~ uniform(0.5, 1)
    weight emit[2, 3] ~ uniform(0.5, 1)
    joint = prev(ahead, 0.5) * (emit @ symbol)
    ahead[2] = joint / sum(joint) @ move
    error = -log(sum(joint)))";
  const Numbers symbols = {0, 0, 0, 1, 2, 2, 1, 2, 0, 0, 1, 2, 2, 2, 0};
  CHECK(allocations_in_training(hidden_markov, {{"symbol", symbols}}, {.method = "baum_welch"}) == 0);
}

}  // namespace netc::test
