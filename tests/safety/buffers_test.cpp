// Nothing reads or writes past a caller's buffer. Sanitizers cannot see into generated code, but a guard page can.
#include <csignal>
#include <cstdlib>
#include <fstream>

#include <dlfcn.h>
#include <sys/wait.h>

#include "tests/api/models.hpp"
#include "tests/safety/guarded.hpp"

namespace netc::test {
namespace {

// Each has the input x[n], and an output y that gives m numbers.
constexpr std::array sources = {
    "input x[n]\noutput y[m] = dense(x, m)",
    "input x[n]: scaled\noutput y[m]: scaled = dense(rnn(x, 3), m)",
    "input x[n]: class(3)\noutput y[m] = dense(flatten(x), m)",
    "input x[n]\nweight w\noutput y[m] = [w * x[n - 1] + sum(pad(x, 1)[2 : n + 2] * i) for i < m]",
};
constexpr std::array<std::pair<size_t, size_t>, 4> sizes = {{{1, 1}, {3, 7}, {17, 5}, {33, 31}}};
constexpr std::array sides = {Against::Start, Against::End};

template <class Real>
constexpr const char* precision_of = sizeof(Real) == 4 ? "f32" : "f64";

Model trained(const std::string& source, size_t n, size_t m, const char* precision) {
  Model model = Model::compile("const n = 1; const m = 1\n" + source, {{"n", n}, {"m", m}});
  const Guarded<double> x(5 * n, Against::End), y(5 * m, Against::End);
  model.train({{"x", x.numbers}, {"y", y.numbers}}, {.epochs = 1, .precision = precision});
  return model;
}

template <class Visit>
void for_each_model(const char* precision, Visit visit) {
  for (const char* source : sources) {
    for (const auto& [n, m] : sizes) {
      INFO(std::string(source), "\nn = ", n, ", m = ", m);
      visit(trained(source, n, m, precision), n, m);
    }
  }
}

template <class Real>
void check_answer(const Model& model, const Guarded<Real>& x, const Guarded<Real>& y) {
  check_near(Numbers(y.numbers.begin(), y.numbers.end()), model.predict({{"x", x.numbers}})["y"], 1e-4);
}

template <class Real>
void check_predictor(const Model& model, Predictor& predictor, Against side) {
  const Guarded<Real> x(predictor.inputs(), side), y(predictor.outputs(), side);
  predictor.reset();
  predictor(x.numbers, y.numbers);
  check_answer(model, x, y);
}

TEST_CASE("a step outside a guarded buffer is caught") {
  for (const Against side : sides) {
    const Guarded<float> buffer(3, side);
    const pid_t child = fork();
    if (child == 0) {
      std::signal(SIGSEGV, [](int signal) { _exit(signal); });
      const volatile float* numbers = buffer.numbers.data();
      _exit(static_cast<int>(numbers[side == Against::Start ? -1 : 3]));
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(WEXITSTATUS(status) == SIGSEGV);
  }
}

TEST_CASE_TEMPLATE("a predictor's inputs, outputs and state", Real, float, double) {
  for_each_model(precision_of<Real>, [](const Model& model, size_t, size_t) {
    Predictor predictor = model.predictor();
    for (const Against side : sides) {
      check_predictor<float>(model, predictor, side);
      check_predictor<double>(model, predictor, side);
      const Guarded<double> state(predictor.state_size(), side);
      predictor.set_state(state.numbers);
      CHECK(netc_predictor_get_state(predictor.handle(), state.numbers.data(), state.numbers.size()) == NETC_OK);
    }
  });
}

template <class Real>
void check_batch(const Model& model, size_t rows, size_t n, size_t m) {
  for (const Against side : sides) {
    const Guarded<Real> x(rows * n, side), y(rows * m, side);
    const Arrays data = {{"x", x.numbers}, {"y", y.numbers}};
    const double error = model.gradient(data)["error"][0];
    CHECK(model.evaluate(data)["error"][0] == doctest::Approx(error / rows).epsilon(1e-4));
    CHECK(model.predict(data)["y"].size() == rows * m);
    Model copy = Model::parse(model.serialise());
    CHECK(std::isfinite(copy.train(data, {.batch = rows / 2 + 1, .epochs = 1})["error"][0]));
  }
}

TEST_CASE_TEMPLATE("a host's arrays", Real, float, double) {
  for (const char* source : sources) check_batch<Real>(trained(source, 3, 7, precision_of<Real>), 13, 3, 7);
}

TEST_CASE("arrays so large that they are read where they lie") {
  constexpr size_t n = 1023, rows = (size_t{64} << 20) / (n * sizeof(float)) + 17;
  check_batch<float>(trained(sources[0], n, 3, "f32"), rows, n, 3);
}

size_t declared_state_size(const std::string& header) {
  std::ifstream file(header);
  std::string word;
  while (file >> word && !word.starts_with("values[")) {
  }
  return std::stoul(word.substr(word.find('[') + 1));
}

TEST_CASE_TEMPLATE("a built object", Real, float, double) {
  const Folder folder;
  for_each_model(precision_of<Real>, [&](const Model& model, size_t n, size_t m) {
    const bool has_state = model.predictor().state_size() > 0;
    const Options options = {{"save", folder / "m.o"}, {"with", has_state ? "jacobian" : "jacobian,gradient"}};
    model.call(netc_build, {}, {}, {.cpu = n > 3 ? "native" : "", .options = options});
    REQUIRE(std::system(("cd " + folder / "" + " && cc -shared m.o -lm -o m.so").c_str()) == 0);
    const std::unique_ptr<void, int (*)(void*)> library(dlopen((folder / "m.so").c_str(), RTLD_NOW), dlclose);
    REQUIRE(library);

    const Result weights = model.weights();
    size_t weight_count = 0;
    for (const netc_array& array : weights.arrays()) weight_count += weights[array.name].size();
    for (const Against side : sides) {
      const auto call = [&](const std::string& name, const auto&... buffers) {
        void* function = dlsym(library.get(), (name + (sizeof(Real) == 8 ? "_f64" : "")).c_str());
        REQUIRE(function);
        if (!has_state)
          return reinterpret_cast<void (*)(decltype(buffers.numbers.data())...)>(function)(buffers.numbers.data()...);
        const Guarded<Real> state(declared_state_size(folder / "m.h"), side);
        std::ranges::fill(state.numbers, 0);
        reinterpret_cast<void (*)(Real*, decltype(buffers.numbers.data())...)>(function)(state.numbers.data(),
                                                                                         buffers.numbers.data()...);
      };
      const Guarded<Real> x(n, side), y(m, side), jacobian(m * n, side), error(1, side), gradient(weight_count, side);
      call("m_predict", x, y);
      check_answer(model, x, y);
      call("m_jacobian", x, jacobian);
      if (has_state) continue;
      call("m_gradient", x, y, error, gradient);
      CHECK(error.numbers[0] == doctest::Approx(0));
    }
  });
}

}  // namespace
}  // namespace netc::test
