// Predictors: their answers, their state, their weights and their threads.
#include <atomic>
#include <thread>

#include "tests/api/models.hpp"

namespace netc::test {

TEST_CASE("a predictor gives a batch call's answers, in either precision and from either type") {
  const Sample sample;
  for (const char* source : {plain, scaled, recurrent, settling}) {
    const Model model = fitted(source, sample);
    const Numbers expected = model.predict(sample.data())["y"];
    for (const auto& [precision, tolerance] : {std::pair("f32", 1e-5), std::pair("f64", 1e-10)}) {
      INFO(std::string(source), std::string(precision));
      Predictor predictor = model.predictor({.precision = precision});
      check_near(run_each(predictor, sample.x), expected, tolerance);
      predictor.reset();
      std::vector<float> shared(sample.x.begin(), sample.x.begin() + 3);
      predictor(shared, std::span(shared).first(2));
      check_near(Numbers{shared[0], shared[1]}, {expected[0], expected[1]}, 1e-5);
    }
  }
}

TEST_CASE("sizes that do not fill a vector, on each width of vector") {
  for (const char* cpu : {"native", "x86-64"}) {
    for (const int n : {1, 7, 17, 150}) {
      INFO(std::string(cpu), " ", n);
      const Model model = Model::compile(
          "const n = 1\ninput x[n]\ninput gain\nh = gru(x, n)\noutput y = gain * dense(h, n)\noutput z = sum(h)",
          {{"n", n}});
      const Numbers x = noise(2 * static_cast<size_t>(n), 3), gains = {2, -1};
      const Result batch = model.predict({{"x", x}, {"gain", gains}});
      Predictor predictor = model.predictor({.cpu = cpu});
      for (const size_t step : {0, 1}) {
        Numbers inputs = copy_of(std::span(x).subspan(step * n, n)),
                expected = copy_of(batch["y"].subspan(step * n, n));
        inputs.push_back(gains[step]);
        expected.push_back(batch["z"][step]);
        check_near(run_each(predictor, inputs), expected, 1e-5);
      }
    }
  }
}

TEST_CASE("a large layer gives the same bits however often it has been called") {
  const Model model = Model::compile("input x[3]\noutput y = dense(lstm(x, 67), 2)");
  const Sample sample;
  Predictor predictor = model.predictor();
  const Numbers start = predictor.state(), first = run_each(predictor, sample.x);
  check_near(first, copy_of(model.predict(sample.data())["y"]), 1e-5);
  predictor.set_state(start);
  CHECK(run_each(predictor, sample.x) == first);
}

TEST_CASE("the state can be read, set and reset") {
  Predictor predictor = Model::compile("input x\ntotal = prev(total, 10) + x\noutput y = total").predictor();
  check_near(run_each(predictor, Numbers{1, 2}), {11, 13});
  CHECK(predictor.state() == Numbers{13, 1});
  predictor.set_state(Numbers{100, 1});
  check_near(run_each(predictor, Numbers{1}), {101});
  predictor.reset();
  check_near(run_each(predictor, Numbers{1}), {11});
}

TEST_CASE("an empty input closes the loop") {
  Predictor predictor = Model::compile("output next = 2 * prev(seen)\ninput x else next\nseen = x").predictor();
  check_near(run_each(predictor, Numbers{3, NAN, NAN, 1, NAN}), {0, 6, 12, 24, 2});
}

TEST_CASE("a wrong class fails, and leaves the state") {
  Predictor predictor = Model::compile("input k: class(3)\ns = prev(s) + k @ [1, 2, 4]\noutput y = s").predictor();
  check_near(run_each(predictor, Numbers{2}), {4});
  for (const double wrong : Numbers{-1, 3, 0.5, NAN, INFINITY, 1e30}) {
    Numbers output(1);
    CHECK_REFUSED(predictor(Numbers{wrong}, output), "from 0 to 2");
    CHECK(std::isnan(output[0]));
  }
  check_near(run_each(predictor, Numbers{1}), {6});
}

TEST_CASE("a value that does not settle fails") {
  Predictor predictor = Model::compile("input x\nsettle h = x * h + 1\noutput y = h").predictor();
  CHECK_REFUSED(run_each(predictor, Numbers{-1}), "did not settle");
  check_near(run_each(predictor, Numbers{0.5}), {2}, 1e-5);
}

TEST_CASE("a predictor keeps its weights until it is refreshed") {
  Model model = Model::compile("input x\nweight a = 1\ns = prev(s) + a^2 * x\noutput y = s");
  Predictor predictor = model.predictor();
  model.set_weights({{"a", 3}});
  check_near(run_each(predictor, Numbers{1}), {1});
  predictor.refresh(model);
  check_near(run_each(predictor, Numbers{1}), {10});
  CHECK_REFUSED(predictor.refresh(Model::compile(line)), "another model");
}

TEST_CASE("predictors run on threads while their model and another one train") {
  const Sample sample(64);
  Model model = fitted(recurrent, sample), other = Model::compile(plain);
  std::vector<Predictor> predictors;
  predictors.reserve(3);
  for (int k = 0; k < 3; ++k) predictors.push_back(model.predictor());
  const Numbers expected = run_each(predictors[0], sample.x);

  std::atomic<int> rounds = 0, wrong = 0;
  const Settings until_done = {
      .epochs = 1'000'000'000, .threads = 2, .on_progress = [&](const Progress&) { return rounds < 3000; }};
  {
    std::vector<std::jthread> threads;
    threads.emplace_back([&] { other.train(sample.data(), until_done); });
    for (Predictor& predictor : predictors) {
      threads.emplace_back([&](const std::stop_token& stop) {
        for (; !stop.stop_requested(); ++rounds) {
          predictor.reset();
          wrong += run_each(predictor, sample.x) != expected;
        }
      });
    }
    model.train(sample.data(), until_done);
  }
  CHECK(wrong == 0);
  CHECK(model.predict(sample.data())["y"] != expected);
}

TEST_CASE("threads compile side by side, and take turns on one model") {
  Model shared = Model::compile(line), alone = Model::compile(line);
  const auto steps = [](Model& model, int count) {
    for (int k = 0; k < count; ++k) model.step(line_data);
  };
  std::array<Numbers, 4> answers;
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (Numbers& answer : answers) {
      threads.emplace_back([&] {
        answer = Model::compile(line).predict(line_data)["y"];
        steps(shared, 50);
      });
    }
  }
  steps(alone, 200);
  for (const Numbers& answer : answers) check_near(answer, {0, 0.5, 1, 1.5});
  CHECK(shared.weights()["a"] == alone.weights()["a"]);
}

}  // namespace netc::test
