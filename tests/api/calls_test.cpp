// Each call on a model, against figures that can be worked out by hand.
#include <fstream>

#include "tests/api/models.hpp"

namespace netc::test {

TEST_CASE("a model describes itself") {
  const Result shapes = Model::compile(
                            "const n = 2\ninput x[n, 3]\ninput island: class(\"a\", \"b\")\n"
                            "output kind: class(3) = dense(concat(flatten(x), island), 3)",
                            {{"n", 4}})
                            .describe();
  CHECK(shapes.texts("inputs") == std::vector<std::string>{"x", "island"});
  CHECK(shapes.texts("outputs") == std::vector<std::string>{"kind"});
  CHECK(shapes.texts("island.labels") == std::vector<std::string>{"a", "b"});
  check_near(shapes["x.shape"], {4, 3});
  check_near(shapes["kind.shape"], {3});
  CHECK(std::ranges::count(list_settings().texts("keys"), "epochs") == 1);
  CHECK(std::string(netc_version()) == NETC_VERSION);
}

TEST_CASE("a line predicts, evaluates and differentiates as it does on paper") {
  Model model = Model::compile(line);
  check_near(model.predict({{"x", line_x}})["y"], {0, 0.5, 1, 1.5});
  for (const char* mode : {"reverse", "forward"}) {
    const Result gradient = model.gradient(line_data, {.mode = mode});
    check_near(gradient["error"], {27.25});
    check_near(gradient["a"], {-27});
    check_near(gradient["b"], {-13});
  }
  model.set_weights({{"a", 2}, {"b", 1.0F}});
  const Result figures = model.evaluate(line_data);
  check_near(figures["error"], {0.125});
  check_near(figures["patterns"], {4});
  check_near(figures["y.rmse"], {0.5});
  check_near(figures["y.r2"], {1 - 1 / 21.0});
  CHECK(has(figures.json(), "\"patterns\""));
  check_near(model.predict({{"x", line_x}})["y"], {1, 3, 5, 7});
}

TEST_CASE("arrays may have any type and strides, and NaN is an empty cell") {
  const Model model = Model::compile("input x[2]\noutput y = x[0] - 2 * x[1]");
  check_near(model.predict({{"x", std::vector<int8_t>{1, -2, 3, 4}}})["y"], {5, -5});
  check_near(model.predict({{"x", std::vector<uint64_t>{1, 2, 3, 4}, {2, 2}}})["y"], {-3, -5});
  const Numbers cells = {1, 2, 3, 4};
  check_near(model.predict({{"x", NETC_FLOAT, 8, cells.data(), {2, 2}, {8, 16}}})["y"], {-5, -6});
  check_near(model.predict({{"x", NETC_FLOAT, 8, &cells[3], {2, 2}, {-16, -8}}})["y"], {-2, 0});
  check_near(model.predict({{"x0", line_x}, {"x1", cells}})["y"], {-2, -3, -4, -5});

  const Numbers with_gap = model.predict({{"x", Numbers{1, NAN, 3, 4}}})["y"];
  CHECK(std::isnan(with_gap.at(0)));
  CHECK(with_gap.at(1) == -5);
}

TEST_CASE("labels go in as text or indices, and classes come out as probabilities") {
  Model model = Model::compile("input pet: class(2)\noutput sound: class(2) = dense(pet, 2)");
  const std::vector pets = {"dog", "cat"}, sounds = {"woof", "mew"};
  check_near(model.train({{"pet", pets}, {"sound", sounds}}, {.rate = 0.5})["sound.accuracy"], {1});
  CHECK(model.describe().texts("sound.labels") == std::vector<std::string>{"mew", "woof"});
  const Numbers probabilities = model.predict({{"pet", pets}})["sound"];
  check_near(probabilities, {0, 1, 1, 0}, 1e-2);
  Predictor predictor = model.predictor();
  check_near(run_each(predictor, Numbers{1, 0}), probabilities, 1e-6);
  CHECK_REFUSED(model.predict({{"pet", std::vector{"cow"}}}), "cow");
}

TEST_CASE("training reports its progress and its fit") {
  Model model = Model::compile(line);
  std::string report;
  std::vector<int64_t> epochs;
  const Result run = model.train(line_data, {.method = "gd",
                                             .epochs = 3,
                                             .on_progress =
                                                 [&](const Progress& now) {
                                                   if (now.epoch_ended) epochs.push_back(now.epoch);
                                                   return true;
                                                 },
                                             .on_text = [&](netc_channel, std::string_view text) { report += text; }});
  CHECK(epochs == std::vector<int64_t>{1, 2, 3});
  CHECK(has(report, "x"));
  check_near(run["epochs"], {3});
  CHECK(run["curve"].size() == 9);

  const Result fit = model.train(line_data, {.method = "lm"});
  check_near(model.weights()["a"], {2}, 1e-7);
  check_near(fit["a.standard_error"], {std::sqrt(0.1)}, 1e-7);
}

TEST_CASE("a run is cancelled with the weights so far") {
  Model model = Model::compile(line), twin = Model::compile(line);
  twin.train(line_data, {.epochs = 5});
  Settings endless = {.epochs = 1'000'000'000};
  SUBCASE("by its callback") {
    endless.on_progress = [](const Progress& now) { return now.epoch < 5; };
    CHECK(model.train(line_data, endless).texts("stopped")[0] == "cancelled");
  }
  SUBCASE("by netc_cancel") {
    endless.on_progress = [&](const Progress& now) {
      if (now.epoch == 5) model.cancel();
      return true;
    };
    CHECK(model.train(line_data, endless).texts("stopped")[0] == "cancelled");
  }
  SUBCASE("by an exception, which reaches the caller") {
    endless.on_progress = [](const Progress& now) { return now.epoch < 5 ? true : throw std::range_error("enough"); };
    CHECK_THROWS_AS(model.train(line_data, endless), std::range_error);
  }
  CHECK(model.weights()["a"] == twin.weights()["a"]);
  check_near(model.train(line_data, {.epochs = 2})["epochs"], {2});
}

TEST_CASE("a callback may read the model, and may not change it") {
  Model model = Model::compile(line);
  model.train(line_data, {.epochs = 2, .on_progress = [&](const Progress&) {
                            CHECK(model.predict(line_data)["y"].size() == 4);
                            CHECK_REFUSED(model.train(line_data), "callback");
                            CHECK_REFUSED(model.step(line_data), "callback");
                            CHECK_REFUSED(model.set_weights({{"a", 1}}), "callback");
                            return true;
                          }});
  check_near(model.predict({{"x", 0}})["y"], model.weights()["b"]);
}

TEST_CASE("a run that diverges leaves the model as it was") {
  Model model = Model::compile(line);
  CHECK_REFUSED(model.train(line_data, {.method = "gd", .rate = 1e6}), "epoch");
  check_near(model.weights()["a"], {0.5});
}

TEST_CASE("single steps are those of training") {
  const Sample sample;
  for (const char* source : {plain, scaled, recurrent}) {
    for (const char* method : {"gd", "adam", "rprop"}) {
      INFO(std::string(source), std::string(method));
      Model stepped = Model::compile(source), trained = Model::compile(source);
      const double before = stepped.evaluate(sample.data(), {.precision = "f64"})["error"][0];
      const Settings settings = {.method = method, .rate = 0.01, .precision = "f64"};
      CHECK(stepped.step(sample.data(), settings) == doctest::Approx(before));
      stepped.predict(sample.data());  // which must not disturb what the method remembers
      for (int k = 0; k < 3; ++k) stepped.step(sample.data(), settings);
      trained.train(sample.data(), {.method = method, .rate = 0.01, .batch = "all", .epochs = 4, .precision = "f64"});
      check_near(stepped.weights()["y.w"], trained.weights()["y.w"]);
    }
  }
}

TEST_CASE("a step remembers momentum when the rate, the batch or the weights change") {
  Model model = Model::compile(line);
  model.step({{"x", 0}, {"y", 1}}, {.method = "gd", .rate = 0.5, .momentum = 0.5});
  check_near(model.weights()["b"], {0.5});
  model.set_weights({{"b", 3}});
  model.step({{"x", Numbers(5, 0)}, {"y", Numbers(5, 3)}}, {.method = "gd", .rate = 0.25, .momentum = 0.5});
  check_near(model.weights()["b"], {3.125});
}

TEST_CASE("steps that carry the state are truncated backpropagation through time") {
  const Sample sample(6);
  Model stepped = Model::compile(recurrent), trained = Model::compile(recurrent);
  for (const size_t first : {0, 2, 4}) {
    stepped.step({{"x", std::span(sample.x).subspan(3 * first, 6)}, {"y", std::span(sample.y).subspan(2 * first, 4)}},
                 {.method = "gd", .precision = "f64", .options = {{"carry", true}}});
  }
  trained.train(sample.data(), {.method = "gd", .epochs = 1, .precision = "f64", .window = 2});
  check_near(stepped.weights()["h.wh"], trained.weights()["h.wh"]);
}

TEST_CASE("a step that is not finite is not taken") {
  Model model = Model::compile("input x\nweight a = 1\noutput y = log(a * x)");
  const Settings settings = {.method = "gd", .rate = 0.5};
  model.step({{"x", 1}, {"y", 1}}, settings);
  CHECK_REFUSED(model.step({{"x", -1}, {"y", 1}}, settings), "no step was taken");
  check_near(model.weights()["a"], {1.5});
  CHECK_REFUSED(model.step({{"x", 1}, {"y", 1e10}}, {.method = "gd", .rate = 1e30}), "no step was taken");
  check_near(model.weights()["a"], {1.5});
}

TEST_CASE("a model survives a file, its bytes, and the loan of its weights") {
  const Folder folder;
  const Sample sample;
  const Model model = fitted(scaled, sample);
  const Numbers expected = model.predict(sample.data())["y"];
  model.save(folder / "m.safetensors");
  CHECK(Model::load(folder / "m.safetensors").predict(sample.data())["y"] == expected);
  CHECK(Model::parse(model.serialise()).predict(sample.data())["y"] == expected);

  std::ofstream(folder / "m.net") << scaled;
  Model source = Model::load(folder / "m.net");
  SUBCASE("all of them") { source.load_weights(folder / "m.safetensors"); }
  SUBCASE("as the trained model") { source.load_trained(folder / "m.safetensors"); }
  SUBCASE("some of them") {
    const Result start = source.weights(), trained = model.weights();
    source.load_weights(folder / "m.safetensors", "h.*");
    check_near(source.weights()["y.w"], copy_of(start["y.w"]));
    source.set_weights({{"y.w", trained["y.w"]}, {"y.b", trained["y.b"]}});
  }
  check_near(source.predict(sample.data(), {.precision = "f64"})["y"], expected);
}

TEST_CASE("the command's own calls answer through the API") {
  const Folder folder;
  std::ofstream(folder / "line.csv") << "x\n2\n4\n";
  const Model model = Model::compile(line);
  std::string table;
  model.call(netc_tabulate, {}, {}, {.data = folder / "line.csv", .on_text = [&](netc_channel channel, auto text) {
                                       if (channel == NETC_TABLE) table += text;
                                     }});
  CHECK(table == "y\n1\n2\n");
  CHECK(model.call(netc_check, line_data, {}, {}).texts("faults").empty());
  check_near(model.call(netc_show, {}, {}, {})["a"], {0.5});
  CHECK(has(model.call(netc_show, {}, {}, {.options = {{"stage", "llvm"}}}).text(), "define"));
  model.call(netc_build, {}, {}, {.options = {{"save", folder / "line.o"}}});
  CHECK(std::filesystem::file_size(folder / "line.h") > 0);
}

}  // namespace netc::test
