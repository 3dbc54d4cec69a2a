// What must not grow: memory with the classes, and code with the steps.
#include "tests/generated/checks.hpp"

namespace netc {
namespace {

Schedule gradient_schedule(const std::string& source, Load load) {
  Trial trial(source);
  Random random(1, Random::Use::Weights);
  trial.draw_weights(random);
  return schedule(job_for(trial.set_up({.precision = Precision::F32})->context, {.goal = Query::Goal::Gradient}), load);
}

TEST_CASE("an embedding needs no memory for its one-hot vectors") {
  constexpr int64_t weights = int64_t{50'000} * 8;
  for (const char* embedded : {"flatten(embed(word, 8))", "mean(dense(word, 8), axis = 0)",
                               "sum(embed(word[i], 8) for i < 5)", "table @ word[0]"}) {
    for (const Load load : {1, 5, 256}) {
      INFO(std::string(embedded), " for ", load.width, " patterns");
      const Schedule scheduled = gradient_schedule(
          fmt::format("input word[5]: class(50000)\nweight table[8, 50000]\noutput y = dense(tanh({}), 1)", embedded),
          load);
      CHECK(scheduled.scratch_size <= weights + 50'000);
    }
  }
}

TEST_CASE("a step changes weights of one shape where they lie") {
  Trial trial("input x[64]\noutput y = dense(tanh(dense(tanh(dense(x, 64)), 64)), 64)");
  Random random(1, Random::Use::Weights);
  trial.draw_weights(random);
  for (const auto method : {UpdateRule::Method::GradientDescent, UpdateRule::Method::Adam}) {
    const Job job = job_for(trial.set_up({})->context, {.goal = Query::Goal::Step, .rule = {method}});
    CHECK(schedule(job, Load(1)).scratch_size < 64 * 64);
  }
}

TEST_CASE("the code for a million steps is no longer than that for ten") {
  for (const int64_t sequences : {1, 64}) {
    const auto lines = [&](int64_t steps) {
      return std::ranges::count(
          llvm_text(gradient_schedule("input x[3]\noutput y = dense(lstm(x, 16), 1)", {sequences, steps}).module),
          '\n');
    };
    CHECK(lines(1'000'000) <= lines(10) * 5 / 4);  // the tiles differ a little
  }
}

TEST_CASE("a fixed point keeps nothing of its rounds") {
  Trial trial("input x[3]\nweight w[3, 3]\nsettle h[3] = tanh(x + h @ w)\nerror = h");
  trial.weights = {Elements(9)};
  const auto memory = [&](int64_t rounds) {
    trial.patience.rounds = rounds;
    const Schedule scheduled = trial.scheduled(*trial.set_up({}), {.goal = Query::Goal::Gradient}, {});
    return scheduled.scratch_size + scheduled.tape_size;
  };
  CHECK(memory(10) == memory(1'000'000));
}

}  // namespace
}  // namespace netc
