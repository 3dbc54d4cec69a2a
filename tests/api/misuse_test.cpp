// Misuse gives an error value and a message, and spoils nothing.
#include "tests/api/models.hpp"

namespace netc::test {
namespace {

constexpr std::array<netc_function*, 13> every_function = {
    netc_train, netc_step, netc_predict,  netc_evaluate, netc_gradient, netc_jacobian, netc_jvp,
    netc_vjp,   netc_hvp,  netc_tabulate, netc_check,    netc_show,     netc_build};

bool is_misuse(netc_status status) { return status == NETC_MISUSED && std::string(netc_last_error()).size() > 7; }

}  // namespace

TEST_CASE("a faulty model gives the whole diagnostic") {
  netc_model* model = nullptr;
  CHECK(netc_compile("input x[2]\noutput y = x @ [1, 2, 3]", nullptr, 0, &model) == NETC_FAILED);
  CHECK(model == nullptr);
  CHECK(std::string(netc_last_error()).starts_with("<source>:2:"));
  CHECK(has(netc_last_error(), "^"));
  CHECK_REFUSED(Model::compile(line, {{"n", 1}}), "`n`");
  CHECK_REFUSED(Model::compile("import \"other.net\""), "other.net");
  CHECK_REFUSED(Model::compile(std::string("a\0b", 3)), "zero byte");
  CHECK_REFUSED(Model::load("no-such.net"), "no-such.net");
  const std::string bytes = Model::compile(line).serialise();
  for (const size_t size : {size_t{0}, size_t{7}, bytes.size() / 2, bytes.size() - 1})
    CHECK_REFUSED(Model::parse(bytes.substr(0, size)), "<bytes>");
}

TEST_CASE("null pointers") {
  const Model owner = Model::compile(recurrent);
  const Predictor kept = owner.predictor();
  netc_model *model = owner.handle(), *made = nullptr;
  netc_predictor *predictor = kept.handle(), *other = nullptr;
  netc_result* result = nullptr;
  std::array<float, 3> floats = {};
  std::array<double, 10> doubles = {};
  const netc_option no_key = {nullptr, "1"}, no_value = {"seed", nullptr};

  CHECK(is_misuse(netc_compile(nullptr, nullptr, 0, &made)));
  CHECK(is_misuse(netc_compile(line, nullptr, 1, &made)));
  CHECK(is_misuse(netc_compile(line, &no_key, 1, &made)));
  CHECK(is_misuse(netc_compile(line, nullptr, 0, nullptr)));
  CHECK(is_misuse(netc_load(nullptr, nullptr, 0, &made)));
  CHECK(is_misuse(netc_parse(nullptr, 8, &made)));
  CHECK(is_misuse(netc_save(nullptr, "file")));
  CHECK(is_misuse(netc_save(model, nullptr)));
  for (const auto function : {netc_serialise, netc_describe, netc_get_weights}) {
    CHECK(is_misuse(function(nullptr, &result)));
    CHECK(is_misuse(function(model, nullptr)));
  }
  CHECK(is_misuse(netc_list_settings(nullptr)));
  CHECK(is_misuse(netc_set_weights(nullptr, nullptr, 0)));
  CHECK(is_misuse(netc_set_weights(model, nullptr, 1)));
  CHECK(is_misuse(netc_load_weights(model, nullptr, nullptr)));
  CHECK(is_misuse(netc_load_trained(model, nullptr)));
  CHECK(is_misuse(netc_cluster_agree(&static_cast<const netc_cluster&>(netc_cluster{.size = 2}), nullptr)));
  for (netc_function* function : every_function) {
    CHECK(is_misuse(function(nullptr, nullptr, &result)));
    for (const netc_call& call : {netc_call{.data_count = 1}, netc_call{.vector_count = 1},
                                  netc_call{.option_count = 1}, netc_call{.options = &no_value, .option_count = 1}})
      CHECK(is_misuse(function(model, &call, &result)));
    CHECK(result == nullptr);
  }
  CHECK(netc_predict(model, nullptr, nullptr) == NETC_FAILED);

  CHECK(is_misuse(netc_predictor_create(nullptr, nullptr, 0, &other)));
  CHECK(is_misuse(netc_predictor_create(model, nullptr, 0, nullptr)));
  CHECK(is_misuse(netc_predictor_refresh(nullptr, model)));
  CHECK(is_misuse(netc_predictor_refresh(predictor, nullptr)));
  CHECK(is_misuse(netc_predictor_run(nullptr, floats.data(), 3, floats.data(), 2)));
  CHECK(is_misuse(netc_predictor_run(predictor, nullptr, 3, floats.data(), 2)));
  CHECK(is_misuse(netc_predictor_run_f64(predictor, doubles.data(), 3, nullptr, 2)));
  CHECK(is_misuse(netc_predictor_reset(nullptr)));
  CHECK(is_misuse(netc_predictor_get_state(predictor, nullptr, 10)));
  CHECK(is_misuse(netc_predictor_set_state(nullptr, doubles.data(), 10)));
  CHECK(netc_predictor_inputs(nullptr) + netc_predictor_outputs(nullptr) + netc_predictor_state_size(nullptr) == 0);

  CHECK(netc_result_arrays(nullptr, nullptr) == nullptr);
  CHECK(netc_result_find(nullptr, "y") == nullptr);
  CHECK(std::string(netc_result_text(nullptr, nullptr)) + netc_result_json(nullptr) == "");
  netc_cancel(nullptr);
  netc_result_free(nullptr);
  netc_predictor_free(nullptr);
  netc_model_free(nullptr);
}

TEST_CASE("arrays that make no sense") {
  const Model model = Model::compile(line);
  const int64_t one = 1, negative = -1, vast = INT64_MAX;
  const double* cells = line_x.data();
  for (const netc_array& array : {netc_array{nullptr, NETC_FLOAT, 8, cells, 1, &one},
                                  {"x", NETC_FLOAT, 3, cells, 1, &one},
                                  {"x", NETC_TEXT, 1, cells, 1, &one},
                                  {"x", NETC_FLOAT, 8, nullptr, 1, &one},
                                  {"x", NETC_FLOAT, 8, cells, 1, nullptr},
                                  {"x", NETC_FLOAT, 8, cells, 1000, &one},
                                  {"x", NETC_FLOAT, 8, cells, 1, &negative},
                                  {"x", NETC_FLOAT, 8, cells, 1, &vast}}) {
    const netc_call call = {.data = &array, .data_count = 1};
    for (netc_function* function : every_function) CHECK(is_misuse(function(model.handle(), &call, nullptr)));
    CHECK(is_misuse(netc_set_weights(model.handle(), &array, 1)));
  }
  CHECK_REFUSED(Array("x", line_x, {3, 2}), "shape");
}

TEST_CASE("wrong sizes") {
  const Sample sample;
  Model model = Model::compile(recurrent);
  Predictor predictor = model.predictor();
  Numbers two(2), four(4);
  CHECK_REFUSED(predictor(four, two), "size 3, not 4");
  CHECK_REFUSED(predictor(Numbers(3), four), "size 2, not 4");
  CHECK_REFUSED(predictor.set_state(four), "size 10, not 4");
  CHECK_REFUSED(model.predict({{"x", four}}), "`x`");
  CHECK_REFUSED(model.predict({{"x", four, {1, 4}}}), "`x`");
  CHECK_REFUSED(model.gradient({{"x", sample.x}, {"y", four}}), "has 2");
  CHECK_REFUSED(model.vjp(sample.data(), {{"y", four}}), "has 2");
  CHECK_REFUSED(model.jvp(sample.data(), {{"y.b", four}}), "shape [2]");
  CHECK_THROWS_AS(model.train({{"x", Numbers()}, {"y", Numbers()}}), Error);
  CHECK_THROWS_AS(model.step({{"x", Numbers()}, {"y", Numbers()}}), Error);

  CHECK_REFUSED(model.set_weights({{"y.b", Numbers{7, 7}}, {"y.w", Numbers(10), {2, 5}}}), "shape [5, 2]");
  CHECK(model.weights()["y.b"] == two);
}

TEST_CASE("unknown names and settings") {
  Model model = Model::compile(line);
  CHECK_REFUSED(model.set_weights({{"c", 1}}), "no weight named");
  CHECK_REFUSED(model.jvp(line_data, {{"y", line_y}}), "no weight named");
  CHECK_REFUSED(model.vjp(line_data, {{"x", line_y}}), "no output named");
  CHECK_REFUSED(model.weights()["c"], "no such array");
  CHECK_REFUSED(model.gradient({{"x", line_x}}), "`y`");
  CHECK_REFUSED(model.train(line_data, {.rate = "fast"}), "rate");
  CHECK_REFUSED(model.step(line_data, {.method = "lm"}), "single step");
  CHECK_REFUSED(model.step(line_data, {.options = {{"carry", true}}}), "recurrent");
  CHECK_REFUSED(model.predictor({.cpu = "abacus"}), "abacus");
  for (netc_function* function : every_function) {
    if (function != netc_build)
      CHECK_REFUSED(model.call(function, line_data, {}, {.options = {{"epoks", 1}}}), "epoks");
    if (function != netc_jvp && function != netc_vjp && function != netc_hvp)
      CHECK_REFUSED(model.call(function, line_data, {{"a", 1}}, {}), "take vectors");
  }
  check_near(model.predict(line_data)["y"], {0, 0.5, 1, 1.5});
}

TEST_CASE("a scaled model needs figures before it answers") {
  Model model = Model::compile(scaled);
  CHECK_REFUSED(model.predictor(), "no figures");
  CHECK_REFUSED(model.predict(Sample().data()), "no figures");
  CHECK_REFUSED(model.step(Sample(1).data()), "one pattern cannot give");
  model.train(Sample().data(), {.epochs = 0});
  CHECK(std::isfinite(model.step(Sample(1).data())));
}

}  // namespace netc::test
