// Whole runs: blocks and their settings, validation, and going on from a checkpoint.
#include "tests/train/bench.hpp"

namespace netc {
namespace {

std::vector<Settings> blocks_of(const std::string& blocks, const Overrides& overrides = {}) {
  return Bench(line_model + blocks, "").open().train_blocks(overrides);
}

TEST_CASE("a block keeps the earlier settings, but for those from rate to schedule") {
  const std::string source =
      "train { method = gd; rate = 2; batch = 5; epochs = 7; momentum = 0.5; clip = 1; seed = 3; freeze = \"b\" }\n"
      "train { decay = 0.1 }\ntrain { method = lbfgs; freeze = none }";
  const std::vector<Settings> blocks = blocks_of(source);
  REQUIRE(blocks.size() == 3);
  const auto second = spell_out(blocks[1]);
  for (const auto& [key, value] : Overrides{{"method", "gd"},
                                            {"rate", "0.1"},
                                            {"batch", "32"},
                                            {"epochs", "200"},
                                            {"momentum", "0"},
                                            {"clip", "none"},
                                            {"seed", "3"},
                                            {"freeze", "weight 2"},
                                            {"precision", "f64"}})
    CHECK(second.at(key) == value);
  CHECK(blocks[2].batch == Settings::all);
  CHECK(blocks[2].frozen.empty());
  for (const Settings& block : blocks_of(source, {{"epochs", "9"}})) CHECK(block.epochs == 9);
}

TEST_CASE("a setting that would be ignored is an error, unless a flag changed the method") {
  check_fails([] { blocks_of("train { momentum = 0.9 }"); }, {"model.net:5:", "`adam`", "`momentum`"});
  check_fails([] { blocks_of("train { method = lm; batch = 8 }"); }, {"`lm`", "`batch`"});
  check_fails([] { blocks_of("train { method = rprop; schedule = cosine }"); }, {"`rprop`", "`schedule`"});
  CHECK_THROWS_AS(blocks_of("", {{"method", "lbfgs"}, {"rate", "1"}}), OverrideError);
  CHECK(blocks_of("train { momentum = 0.9 }", {{"method", "gd"}})[0].momentum == 0.9);
  CHECK(blocks_of("train { method = gd; momentum = 0.9; batch = 4 }", {{"method", "lm"}})[0].batch == Settings::all);
  check_fails([] { blocks_of("train { freeze = \"a, c*\" }"); }, {"model.net:5:", "\"c*\"", "a, b"});
  check_fails([] { blocks_of("train { freeze = \"*\" }"); }, {"no weight to train"});
  check_fails([] { blocks_of("train { patience = 3 }"); }, {"`patience` needs `validation`"});
}

TEST_CASE("each block starts from the weights of the last, on its own data") {
  const Bench bench(line_model + std::string("train { data = \"data.csv\"; method = lm; freeze = \"a\" }\n"
                                             "train { data = \"more.csv\"; freeze = \"b\" }"),
                    "x,y\n0,4\n");
  bench.scratch.write("more.csv", "y,x\n10,2\n");
  Model model = bench.open();
  model.train(model.train_blocks());
  check_near(model.weights(0), {{3}, {4}});
}

// Each epoch halves the way of `b` to 8, so it is 4, 6, 7, 7.5 …
constexpr const char* halving =
    "input x\nweight b = 0\noutput y = b + 0 * x\ntrain { method = gd; rate = 0.5; validation = \"held.csv\"; patience "
    "= 3 }\n";

TEST_CASE("the best weights on a validation file are kept, and patience ends the run") {
  const Bench bench(halving, "x,y\n1,8\n");
  bench.scratch.write("held.csv", "y,x\n6.25,1\n");
  const Trained found = bench.train();
  CHECK(found.weights == Weights{{6}});
  CHECK(found.training.best_epoch == 2);
  CHECK(found.training.epochs == 5);
  CHECK(found.training.stopped == Stop::Patience);
  CHECK(found.training.training.error == 2);
  CHECK(found.training.validation->error == 0.25 * 0.25 / 2);
}

TEST_CASE("a later block that finds nothing better keeps the weights that it was handed") {
  const Bench bench(halving + std::string("train { method = lbfgs }"), "x,y\n1,8\n");
  bench.scratch.write("held.csv", "x,y\n1,6.25\n");
  const Trained found = bench.train();
  CHECK(found.weights == Weights{{6}});
  CHECK(found.training.best_epoch == 2);
}

TEST_CASE("the end of a single sequence is entered with the state before it") {
  const Bench bench("input x\nweight w = 1\noutput y = prev(y) + w * x\nerror = (y - target(y))^2\nerror = w^2\n",
                    "x,y\n1,1\n1,2\n1,3\n1,7\n");
  const Training found = bench.train({{"validation", "0.25"}, {"rate", "0"}, {"epochs", "1"}}).training;
  CHECK(found.training.patterns == 3);
  CHECK(found.training.error == 1);
  CHECK(found.validation->patterns == 1);
  CHECK(found.validation->error == 9);  // without the penalty
}

TEST_CASE("a long curve is thinned evenly, and keeps its ends") {
  Curve curve;
  constexpr int64_t epochs = 3 * Curve::most_points + 2;
  for (int64_t epoch = 1; epoch <= epochs; ++epoch) curve.add({epoch, 0, 0});
  CHECK(curve.points().size() == 3 * Curve::most_points / 4 + 2);
  CHECK(curve.points()[0].epoch == 1);
  CHECK(curve.points()[1000].epoch == 4001);
  CHECK(curve.points().back().epoch == epochs);
}

// Stops after each so many calls of the callback, of which the first few come within an epoch.
void check_resumes(const Bench& bench, const Overrides& overrides, int calls_per_run) {
  const Trained whole = bench.train(overrides);
  int calls = 0, runs = 0;
  Supervision supervision = {.on_progress = [&](const Progress&) { return ++calls % calls_per_run != 0; },
                             .checkpoint = bench.scratch.path("checkpoint")};
  Trained parts;
  do {
    supervision.resume = runs++ > 0;
    parts = bench.train(overrides, supervision);
  } while (parts.training.stopped == Stop::Cancelled);
  CHECK(runs > 1);
  CHECK(parts.weights == whole.weights);
  CHECK(parts.training.stopped == whole.training.stopped);
  CHECK(parts.training.best_epoch == whole.training.best_epoch);
  CHECK(std::ranges::equal(parts.training.curve.points(), whole.training.curve.points(), {}, &Curve::Point::error,
                           &Curve::Point::error));
}

TEST_CASE("an interrupted and resumed run has the bits of an unbroken one") {
  const std::string data = csv("x,y", line_points(21)),
                    network = "input x\noutput y = dense(dropout(tanh(dense([x], 3)), 0.1), 1)\n";
  for (const char* blocks :
       {"train { batch = 1; epochs = 2; decay = 0.1; schedule = cosine }",
        "train { method = gd; momentum = 0.9; clip = 1; batch = 4; epochs = 3; validation = 0.3; threads = 2 }",
        "train { method = rprop; epochs = 4; freeze = \"y.1.b\" }\ntrain { method = lbfgs; epochs = 5 }",
        "train { method = rprop; until = 1000 }\ntrain { method = lm; epochs = 6; until = none; validation = 0.3 }"}) {
    INFO(std::string(blocks));
    check_resumes(Bench(network + blocks, data), {}, 2);
  }
  check_resumes(
      Bench(network + "train { method = rprop; until = 1000 }\ntrain { method = gd; epochs = 3; until = none }", data),
      {}, 1);
  check_resumes(Bench("input x\noutput y = dense(rnn([x], 2), 1)\n", data),
                {{"window", "4"}, {"epochs", "2"}, {"precision", "f32"}}, 2);
  check_resumes(
      Bench("input s: class(2)\nweight p[3] ~ uniform(1, 2)\nweight q[3, 2] ~ uniform(1, 2)\nerror = -log(p @ q @ s)",
            "s\n0\n1\n1\n"),
      {{"method", "baum_welch"}}, 1);
}

TEST_CASE("the flag cancels, and no other run goes on from its checkpoint") {
  Bench bench(line_model, csv("x,y", line_points(9)));
  CancelFlag cancel = false;
  Supervision supervision = {
      .on_progress = [&](const Progress& progress) { return (cancel = progress.epoch == 3), true; },
      .cancel = &cancel,
      .checkpoint = bench.scratch.path("checkpoint")};
  const Trained stopped = bench.train({}, supervision);
  CHECK(stopped.training.stopped == Stop::Cancelled);
  CHECK(stopped.weights == bench.train({{"epochs", "3"}}).weights);
  CHECK(Model::open(supervision.checkpoint).weights(0) == stopped.weights);

  supervision = {.checkpoint = supervision.checkpoint, .resume = true};
  check_fails([&] { bench.train({{"rate", "0.5"}}, supervision); }, {"`rate = 0.001`", "`rate = 0.5`"});
  bench.scratch.write("data.csv", csv("x,y", line_points(9, 2)));
  check_fails([&] { bench.train({}, supervision); }, {"different data"});
  bench.source += "error = (y - target(y))^4";
  check_fails([&] { bench.train({}, supervision); }, {"a different model"});
}

TEST_CASE("an iteration that is cancelled within leaves no trace") {
  const Bench bench(line_model, csv("x,y", line_points(9)));
  const Model model = bench.open();
  for (const char* name : {"lbfgs", "lm"}) {
    const Settings settings = model.train_blocks({{"method", name}})[0];
    Setup setup(model.network(), find_target(), {}, model.weights(0),
                load_dataset({bench.scratch.path("data.csv"),
                              model.signature().fields,
                              {Need::Needed, Need::Needed},
                              true,
                              Precision::F64}));
    CancelFlag cancel = false;
    const auto method = make_method(setup, settings, 9, &cancel);
    method->epoch(setup.all_patterns(0));
    cancel = true;
    CHECK_THROWS_AS(method->epoch(setup.all_patterns(0)), Cancelled);
    cancel = false;
    method->epoch(setup.all_patterns(0));
    CHECK(setup.unpack(setup.parameters) == bench.train({{"method", name}, {"epochs", "2"}}).weights);
  }
}

}  // namespace
}  // namespace netc
