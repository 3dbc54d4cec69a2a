// The library as a guest in another program. tests/embedding has what needs a process of its own: the exported
// symbols, and a second LLVM.
#include <cfenv>
#include <clocale>
#include <csignal>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "tests/api/allocations.hpp"
#include "tests/api/models.hpp"

namespace netc::test {
namespace {

// Says whether `work` returned true in a child process. One that hangs is ended by its alarm.
bool holds_in_child(const std::function<bool()>& work) {
  constexpr int passed = 42;  // not what a stray exit() would give
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    [&]() noexcept { _exit(work() ? passed : 1); }();
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == passed;
}

// Compiles, trains, saves, builds, warns and fails. Gives all that came of it.
std::string tour(const Settings& settings = {.rate = 0.25, .epochs = 3, .threads = 2}) {
  const Folder folder;
  std::ofstream(folder / "data.csv") << "a,b\n0.5,1234.5\n1.5,-2.25\n2.5,7\n";
  Model model = Model::compile("const c = 0\ninput x: scaled\noutput y = dense([x / 3 + exp(c)], 1)", {{"c", 0.1}});
  Settings from_file = settings;
  from_file.data = folder / "data.csv";
  model.train({}, from_file);
  model.step(line_data);
  model.call(netc_build, {}, {}, {.options = {{"save", folder / "m.o"}}});
  std::ostringstream seen;
  seen << std::ifstream(folder / "m.o").rdbuf() << std::ifstream(folder / "m.h").rdbuf() << model.serialise()
       << model.evaluate(line_data).text() << model.gradient(line_data).json();
  Predictor predictor = Model::parse(model.serialise()).predictor();
  for (const double answer : run_each(predictor, line_x)) seen << OptionValue(answer).text;
  for (const char* faulty : {"output y = z", "input x\noutput y = x\ntrain { cpu = \"abacus\" }"}) {
    try {
      Model::compile(faulty).predictor();
    } catch (const Error& problem) {
      seen << problem.what();
    }
  }
  return seen.str();
}

std::vector<void (*)(int)> signal_handlers() {
  std::vector<void (*)(int)> handlers;
  for (int signal = 1; signal < SIGSYS; ++signal) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  REQUIRE(pthread_attr_setstacksize(&attributes, size_t{64} << 10) == 0);
  pthread_t thread;
  const auto start = [](void* given) -> void* { return (*static_cast<decltype(work)*>(given))(), nullptr; };
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

// From here on, any system call but the last ends the process.
bool forbid_system_calls() {
  std::array<sock_filter, 4> filter = {{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
                                        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
                                        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)}};
  const sock_fprog program = {filter.size(), filter.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

int64_t executable_bytes() {
  int64_t total = 0;
  std::ifstream maps("/proc/self/maps");
  for (std::string row; std::getline(maps, row);) {
    uint64_t first = 0, last = 0;
    char dash = 0;
    std::string access;
    std::istringstream(row) >> std::hex >> first >> dash >> last >> access;
    if (access[2] == 'x') total += static_cast<int64_t>(last - first);
  }
  return total;
}

int64_t heap_bytes() { return static_cast<int64_t>(mallinfo2().uordblks + mallinfo2().hblkhd); }

int64_t resident_bytes() {
  int64_t size = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * getpagesize();
}

}  // namespace

TEST_CASE("it never prints or exits") {
  const Folder folder;
  const std::string printed = folder / "printed";
  CHECK(holds_in_child([&] {
    const int file = creat(printed.c_str(), 0600);
    return dup2(file, STDOUT_FILENO) > 0 && dup2(file, STDERR_FILENO) > 0 && !tour().empty() && !std::fflush(nullptr);
  }));
  CHECK(std::filesystem::file_size(printed) == 0);
}

TEST_CASE("no exception crosses the C API") {
  const Model model = Model::compile(line);
  const std::array data = {line_data[0].view(), line_data[1].view()};
  const netc_call call = {
      .data = data.data(), .data_count = 2, .on_progress = [](void*, const netc_progress*) -> int { throw 7; }};
  CHECK(netc_train(model.handle(), &call, nullptr) == NETC_FAILED);
  CHECK(has(netc_last_error(), "threw"));
}

TEST_CASE("it leaves signal handlers alone") {
  const auto before = signal_handlers();
  tour({.epochs = 1, .on_progress = [&](const Progress&) {
          CHECK(signal_handlers() == before);
          return true;
        }});
  CHECK(signal_handlers() == before);
}

TEST_CASE("a German locale changes nothing, and stays") {
  const std::string expected = tour();
  setenv("LOCPATH", NETC_LOCALES, 1);
  std::locale::global(std::locale("de_DE.UTF-8"));
  const std::string found = tour(), comma = std::to_string(0.5);
  std::locale::global(std::locale::classic());
  CHECK(comma == "0,500000");
  CHECK((found == expected));
}

TEST_CASE("callers and callbacks keep their floating-point mode, and it changes no answer") {
  const auto is_callers_mode = [] {
    volatile float tiny = 1e-40F, one = 1;
    return std::fegetround() == FE_UPWARD && fegetexcept() == (FE_INVALID | FE_DIVBYZERO) && tiny * one > 0 &&
           one + tiny > one;
  };
  const std::string expected = tour({.epochs = 3});
  CHECK(holds_in_child([&] {
    std::fesetround(FE_UPWARD);
    feenableexcept(FE_INVALID | FE_DIVBYZERO);
    int calls = 0, right = 0;
    const auto look = [&](auto...) { return ++calls, right += is_callers_mode(), true; };
    const bool same = tour({.epochs = 3, .on_progress = look, .on_text = look}) == expected;
    Predictor predictor = Model::compile("input x\noutput y = 1 / x + log(x - 1)").predictor();
    return same && std::isnan(run_each(predictor, Numbers{0})[0]) && calls > 3 && right == calls && is_callers_mode();
  }));
}

TEST_CASE("the floating-point flags are those that the caller and its callbacks raised") {
  std::feclearexcept(FE_ALL_EXCEPT);
  Model model = Model::compile(line);
  model.train(line_data, {.epochs = 3});
  const int after_netc = std::fetestexcept(FE_ALL_EXCEPT);
  const auto divide = [](const Progress& progress) {
    volatile float zero = 0;
    return progress.epoch > 1 || 1 / zero > 0;
  };
  model.train(line_data, {.epochs = 3, .on_progress = divide});
  const int after_callback = std::fetestexcept(FE_ALL_EXCEPT);
  CHECK(after_netc == 0);
  CHECK(after_callback == FE_DIVBYZERO);
}

TEST_CASE("denormals are flushed, so they cannot slow prediction") {
  const Model model = Model::compile("input x\nweight a = 1e-20\noutput y = a * x");
  Predictor predictor = model.predictor();
  CHECK(run_each(predictor, Numbers{1e-20})[0] == 0);
  CHECK(model.predict({{"x", 1e-20}})["y"][0] == 0);
}

TEST_CASE("prediction fits a stack of 64 KiB, however large the model" * doctest::skip(sanitized)) {
  const Model model = Model::compile(
      "input x[40, 40, 3]\nh = lstm(flatten(max_pool(relu(conv2d(x, 32, 3)), 8)), 200)\noutput y = dense(h, 30000)");
  const Numbers x = noise(4800, 4), expected = model.predict({{"x", x}})["y"];
  Predictor predictor = model.predictor();
  Numbers one, batch;
  on_small_stack([&] {
    one = run_each(predictor, x);
    batch = model.predict({{"x", x}})["y"];
  });
  check_near(one, expected, 1e-5);
  CHECK(batch == expected);
}

TEST_CASE("a predictor neither allocates nor calls the system, even when it fails" * doctest::skip(sanitized)) {
  const int64_t at_start = allocations();
  const Sample sample;
  for (const char* source : {scaled, recurrent, settling}) {
    const Predictor owner = fitted(source, sample).predictor();
    netc_predictor* predictor = owner.handle();
    Numbers state = owner.state();
    CHECK(holds_in_child([&] {
      std::array<float, 3> floats = {};
      std::array<double, 2> doubles = {};
      const int64_t before = allocations();
      return forbid_system_calls() && netc_predictor_run(predictor, floats.data(), 3, floats.data(), 2) == NETC_OK &&
             netc_predictor_run_f64(predictor, sample.x.data(), 3, doubles.data(), 2) == NETC_OK &&
             netc_predictor_get_state(predictor, state.data(), state.size()) == NETC_OK &&
             netc_predictor_set_state(predictor, state.data(), state.size()) == NETC_OK &&
             netc_predictor_reset(predictor) == NETC_OK &&
             netc_predictor_run(predictor, floats.data(), 1, floats.data(), 2) == NETC_MISUSED &&
             allocations() == before;
    }));
  }
  CHECK(allocations() > at_start + 1000);  // so the count does see the library
}

TEST_CASE("a forked child goes on with its parent's models, without its threads") {
  const Sample sample(500);
  const Settings threads = {.threads = 2};
  std::optional model = fitted(plain, sample);
  model->step(sample.data(), threads);
  const Numbers expected = model->predict(sample.data(), threads)["y"];
  const std::string toured = tour();
  CHECK(holds_in_child([&] {
    const bool same = model->predict(sample.data(), threads)["y"] == expected;
    const double before = model->step(sample.data(), threads);
    return same && model->train(sample.data(), threads)["error"][0] < before && tour() == toured;
  }));
  CHECK(holds_in_child([&] { return model.reset(), true; }));
}

TEST_CASE("freeing a model frees its code, and memory stays level" * doctest::skip(sanitized)) {
  const int64_t total = std::getenv("NETC_TEST_ALL") ? 10'000 : 2000;
  const auto rounds = [](int64_t count) {
    for (int k = 0; k < count; ++k) {
      Model model = Model::compile(line);
      model.set_weights({{"b", k}});
      Predictor predictor = model.predictor();
      REQUIRE(run_each(predictor, Numbers{2})[0] == k + 1);
      if (k % 100 > 0) continue;
      model.train(line_data, {.epochs = 1});
      model.step(line_data);
      model.gradient(line_data);
    }
  };
  rounds(200);
  const int64_t code = executable_bytes(), heap = heap_bytes(), resident = resident_bytes();
  {
    const Predictor kept = Model::compile(line).predictor();
    CHECK(executable_bytes() > code);
  }
  rounds(total);
  CHECK(executable_bytes() == code);
  CHECK(heap_bytes() - heap < 16 * total);  // half of the smallest block, each round
  CHECK(resident_bytes() - resident < 4 << 20);
}

}  // namespace netc::test
