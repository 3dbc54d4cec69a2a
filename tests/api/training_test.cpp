// What training costs a host.
#include <cstring>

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
  CHECK(allocations_in_training("input x[3]\nh = tanh(dense(x, 80))\noutput y = dense(h, 2)", Sample(300).data(),
                                {.method = "lm"}) == 0);
  CHECK(allocations_in_training(settling, sample.data(), {}) == 0);
  CHECK(allocations_in_training(plain, sample.data(), {.batch = 1}) == 0);
  CHECK(allocations_in_training(plain, sample.data(), {.batch = 20, .clip = 1, .threads = 2}) == 0);
  const char* wide = "input x[3]\noutput y = dense(tanh(dense(tanh(dense(x, 300)), 300)), 2)";
  for (const int batch : {1, 2})
    CHECK(allocations_in_training(wide, sample.data(), {.batch = batch, .threads = 2}) == 0);
  CHECK(allocations_in_training(recurrent, sample.data(), {.window = 7}) == 0);

  // The other process is imagined, and finds just what this one does.
  const auto sum = [](void*, void* elements, size_t count, size_t size) {
    if (count == 2)
      return static_cast<double*>(elements)[1] = static_cast<double*>(elements)[0], 1;  // a length by rank
    for (size_t k = 0; k < count; ++k)
      size == sizeof(float) ? static_cast<float*>(elements)[k] *= 2 : static_cast<double*>(elements)[k] *= 2;
    return 1;
  };
  const netc_cluster pair = {0, 2, 0, sum, [](void*, const void* own, size_t size, void* all) {
                               for (const int rank : {0, 1})
                                 std::memcpy(static_cast<char*>(all) + rank * size, own, size);
                               return 1;
                             }};
  CHECK(allocations_in_training(plain, sample.data(), {.batch = 8, .cluster = &pair}) == 0);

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

TEST_CASE("training again gives the bits that a fresh model does, whatever came between") {
  const Sample few(9), more(70);
  const std::vector<Settings> runs = {{.method = "lm"},
                                      {.method = "lm", .freeze = "h.b"},
                                      {.method = "lm", .freeze = "y.b"},
                                      {.method = "lm", .precision = "f32"},
                                      {.method = "gd", .batch = 1},
                                      {.method = "gd", .batch = 1, .momentum = 0.5},
                                      {.method = "gd", .batch = 1, .momentum = 0.25},
                                      {.batch = 8},
                                      {.batch = 8, .decay = 0.1},
                                      {.batch = 8, .mode = "forward"},
                                      {.batch = 8, .cpu = "x86-64"}};
  const Result start = Model::compile(plain).weights();
  const auto trained = [&](Model& model, const Sample& sample, Settings settings) {
    model.set_weights({{"h.w", start["h.w"]}, {"h.b", start["h.b"]}, {"y.w", start["y.w"]}, {"y.b", start["y.b"]}});
    settings.epochs = 3;
    model.train(sample.data(), settings);
    return copy_of(model.weights()["h.w"]);
  };
  Model used = Model::compile(plain);
  for (const Sample* sample : {&few, &more}) {
    for (const Settings& settings : runs) {
      Model fresh = Model::compile(plain);
      const Numbers expected = trained(fresh, *sample, settings);
      CHECK(trained(used, *sample, settings) == expected);
      CHECK(trained(used, *sample, settings) == expected);
    }
  }
}

TEST_CASE("training again compiles nothing" * doctest::skip(sanitized)) {
  Model model = Model::compile(line);
  const auto allocations_for = [&](const Numbers& x) {
    const int64_t before = allocations();
    model.train({{"x", x}, {"y", x}}, {.method = "lm", .threads = 1});
    return allocations() - before;
  };
  const int64_t first = allocations_for(noise(200, 1));
  CHECK(allocations_for(noise(200, 2)) < first / 20);
  CHECK(allocations_for(noise(201, 3)) < first / 3);  // it plans again, and comes to the same code
}

}  // namespace netc::test
