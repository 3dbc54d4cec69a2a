// lbfgs, lm and baum_welch, against closed forms and plain algorithms.
#include "runtime/train/least_squares.hpp"
#include "runtime/train/line_search.hpp"
#include "tests/train/bench.hpp"

namespace netc {
namespace {

struct LineFit {
  Weights weights, errors;
};

// `ridge` adds ridge · a² for each row.
LineFit closed_form(const Table& rows, double ridge = 0) {
  const auto n = static_cast<double>(rows.size());
  double sx = 0, sy = 0, sxx = ridge * n, sxy = 0, squares = 0;
  for (const Elements& row : rows) sx += row[0], sy += row[1], sxx += row[0] * row[0], sxy += row[0] * row[1];
  const double determinant = n * sxx - sx * sx, a = (n * sxy - sx * sy) / determinant, b = (sy - a * sx) / n;
  for (const Elements& row : rows) squares += std::pow(a * row[0] + b - row[1], 2);
  const double spread = squares / (n - 2);
  return {{{a}, {b}}, {{std::sqrt(spread * n / determinant)}, {std::sqrt(spread * sxx / determinant)}}};
}

TEST_CASE("lm fits a line, with the textbook's standard errors") {
  const Table rows = line_points(700);
  const LineFit expected = closed_form(rows);
  for (const char* error : {"", "error = 0.5 * (y - target(y)) * (y - target(y))",
                            "r = [y - target(y)]\nerror = mean(r^2) / 3 + 2 * r[0]^2",
                            "error = if x > 0 then (y - target(y))^2 else (target(y) - y)^2"}) {
    INFO(std::string(error));
    const Trained found = Bench(line_model + std::string(error), csv("x,y", rows) + "3,\n")
                              .train({{"method", "lm"}, {"threads", *error ? "1" : "3"}});
    CHECK(found.training.stopped == Stop::Converged);
    check_near(found.weights, expected.weights);
    check_near(found.training.standard_errors, expected.errors);
  }
}

TEST_CASE("lm counts a penalty once for each pattern, and leaves frozen weights out") {
  const Table rows = line_points(50);
  const Bench ridge(line_model + std::string("weight c = 0.2\nerror = (y - target(y))^2\nerror = (sqrt(c) * a)^2"),
                    csv("x,y", rows));
  const Trained found = ridge.train({{"method", "lm"}, {"freeze", "c"}});
  const Weights expected = closed_form(rows, 0.2).weights;
  check_near(found.weights, {expected[0], expected[1], {0.2}});
  CHECK(found.training.standard_errors[2].empty());
}

TEST_CASE("lm says which weights the data do not determine") {
  const Table rows = line_points(50);
  const Trained found =
      Bench("input x\nweight a = 1\nweight b[2] = [1, 2]\nweight idle = 1\noutput y = a * x + sum(b)\n",
            csv("x,y", rows))
          .train({{"method", "lm"}});
  const LineFit expected = closed_form(rows);
  check_near({found.weights[0], {found.weights[1][0] + found.weights[1][1]}}, expected.weights, 1e-8);
  CHECK(found.training.standard_errors[0][0] / expected.errors[0][0] == doctest::Approx(1).epsilon(0.03));
  CHECK(std::isinf(found.training.standard_errors[1][0]));
  CHECK(std::isinf(found.training.standard_errors[2][0]));
}

TEST_CASE("lm and lbfgs find the weights that made the data") {
  Table rows;
  double state = 0;
  for (const Elements& row : line_points(60)) {
    state = rows.size() % 25 == 0 ? 1.5 * row[0] : 0.8 * state + 1.5 * row[0];
    double fixed = 0;
    for (int round = 0; round < 200; ++round) fixed = 0.6 * std::tanh(fixed) + row[0];
    rows.push_back(
        {std::floor(static_cast<double>(rows.size()) / 25), row[0], state, fixed, 2 * row[0] + 1, 3 - row[0]});
  }
  const std::string data = csv("id,x,h,f,v0,v1", rows);
  for (const char* method : {"lm", "lbfgs"}) {
    INFO(std::string(method));
    check_near(Bench("input x\nweight w[2] = 0.1\noutput h = w[0] * prev(h) + w[1] * x\n", data)
                   .train({{"method", method}, {"sequence", "id"}})
                   .weights,
               {{0.8, 1.5}}, 1e-9);
    check_near(Bench("input x\nweight w = 0.1\nweight u = 0.5\nsettle s = w * tanh(s) + u * x\noutput f = s\n", data)
                   .train({{"method", method}})
                   .weights,
               {{0.6}, {1}}, 1e-9);
    check_near(Bench("input x\noutput v = dense([x], 2)\n", data).train({{"method", method}}).weights,
               {{2, -1}, {1, 3}}, 1e-9);
  }
}

TEST_CASE("lm and lbfgs follow Rosenbrock's valley") {
  const Bench bench("input x\nweight p[2] = [-1.2, 1]\nerror = 100 * (p[1] - p[0]^2)^2 + (x - p[0])^2\n", "x\n1\n");
  for (const char* method : {"lm", "lbfgs"}) {
    const Trained found = bench.train({{"method", method}});
    check_near(found.weights, {{1, 1}}, 1e-9);
    CHECK(found.training.stopped == Stop::Converged);
    CHECK(found.training.epochs < 60);
  }
}

TEST_CASE("lm keeps to weights at which the derivative settles too") {
  // The small input lets the value settle sooner than its derivative, and the best weight is beyond both.
  const Trained trained = Bench("input x\nweight w = 0.5\nsettle s = w * s + x\noutput y = s\n", "x,y\n0.001,0.1\n")
                              .train({{"method", "lm"}, {"settle_limit", "200"}});
  CHECK(trained.weights[0][0] == doctest::Approx(std::pow(1e-12, 1 / 200.0)).epsilon(0.02));
}

TEST_CASE("a trial step is shortened if its error is not finite, or does not settle") {
  for (const char* method : {"lm", "lbfgs"}) {
    INFO(std::string(method));
    check_near(
        Bench("input x\nweight w = 0.5\noutput y = log(w * x)\n", "x,y\n1,-7\n").train({{"method", method}}).weights,
        {{std::exp(-7)}});
    check_near(Bench("input x\nweight w = 0.6\nsettle s = w * s + x\noutput y = s\n", "x,y\n1,10\n")
                   .train({{"method", method}})
                   .weights,
               {{0.9}}, 1e-9);
  }
}

TEST_CASE("the line search meets both Wolfe conditions from any first step") {
  const auto at = [](double t) { return LinePoint{t, -t / (t * t + 2), (t * t - 2) / std::pow(t * t + 2, 2)}; };
  for (const double first : {1e-6, 0.1, 10.0, 1e5}) {
    const LinePoint found = search_line(at(0), first, at, [] {});
    CHECK(found.value <= 1e-4 * found.step * at(0).slope);
    CHECK(std::abs(found.slope) <= -0.9 * at(0).slope);
  }
}

TEST_CASE("lm refuses an error that is not a sum of squares, before any block runs") {
  for (const char* error :
       {"abs(r)", "-(r^2)", "r^2 - 1", "a * r^2", "x * r^2", "r^2 / b^2", "sqrt(r^2)", "huber(y, target(y))"}) {
    INFO(std::string(error));
    const Bench bench(
        fmt::format("{}r = y - target(y)\nerror fine = r^2\nerror odd = {}\ntrain {{}}\ntrain {{ method = lm }}",
                    line_model, error),
        "");
    check_fails([&] { bench.open().train_blocks(); }, {"sum of squares", "`odd`"});
  }
}

constexpr const char* markov_model = R"(
input symbol: class(3)
weight start[2] = [3, 1]
weight transition[2, 2] = [[7, 3], [2, 8]]
weight emission[2, 3] = [[5, 3, 2], [1, 3, 6]]
joint = prev(ahead, start) * (emission @ symbol)
ahead[2] = joint / sum(joint) @ transition
)";

// Rabiner's re-estimation, from unscaled forward and backward variables.
Weights forward_backward(const Weights& weights, const std::vector<std::vector<int>>& sequences) {
  const Elements &start = weights[0], &move = weights[1], &emit = weights[2];
  Weights counts = {Elements(2), Elements(4), Elements(6)};
  for (const std::vector<int>& seen : sequences) {
    const size_t steps = seen.size();
    Table alpha(steps, Elements(2)), beta(steps, {1, 1});
    for (size_t t = 0; t < steps; ++t) {
      for (const int j : {0, 1})
        alpha[t][j] =
            emit[3 * j + seen[t]] * (t == 0 ? start[j] : alpha[t - 1][0] * move[j] + alpha[t - 1][1] * move[2 + j]);
    }
    const double likelihood = alpha.back()[0] + alpha.back()[1];
    for (size_t t = steps; t-- > 0;) {
      for (const int i : {0, 1}) {
        if (t + 1 < steps) beta[t][i] = 0;
        for (int j = 0; t + 1 < steps && j < 2; ++j) {
          const double onward = move[2 * i + j] * emit[3 * j + seen[t + 1]] * beta[t + 1][j];
          beta[t][i] += onward;
          counts[1][2 * i + j] += alpha[t][i] * onward / likelihood;
        }
        counts[2][3 * i + seen[t]] += alpha[t][i] * beta[t][i] / likelihood;
        if (t == 0) counts[0][i] += alpha[t][i] * beta[t][i] / likelihood;
      }
    }
  }
  for (size_t k = 0; k < counts.size(); ++k) {
    const int width = k == 2 ? 3 : 2;
    for (auto row = counts[k].begin(); row != counts[k].end(); row += width)
      std::for_each(row, row + width, [total = std::reduce(row, row + width)](double& count) { count /= total; });
  }
  return counts;
}

TEST_CASE("baum_welch takes the steps of the forward-backward algorithm") {
  const std::vector<std::vector<int>> sequences = {{0, 0, 1, 2, 2, 2, 0, 1, 0}, {2, 2, 1, 2}, {1}, {0, 1, 0, 0, 2, 2}};
  std::string data = "id,symbol\n";
  for (size_t id = 0; id < sequences.size(); ++id) {
    for (const int symbol : sequences[id]) data += fmt::format("{},{}\n", id, symbol);
  }
  Weights expected = {{0.75, 0.25}, {0.7, 0.3, 0.2, 0.8}, {0.5, 0.3, 0.2, 0.1, 0.3, 0.6}};
  for (int step = 0; step < 5; ++step) expected = forward_backward(expected, sequences);
  const Bench bench(markov_model + std::string("error = -log(sum(joint))"), data);
  check_near(bench.train({{"method", "baum_welch"}, {"sequence", "id"}, {"epochs", "5"}, {"threads", "2"}}).weights,
             expected);
  CHECK(bench.train({{"method", "baum_welch"}, {"sequence", "id"}, {"epochs", "100000"}}).training.stopped ==
        Stop::Converged);
}

TEST_CASE("baum_welch keeps a row that is never visited") {
  const Bench bench("input a: class(2)\ninput b: class(2)\nweight p[2, 2] = [1, 3]\nerror = -log(a @ p @ b)",
                    "a,b\n0,0\n0,0\n0,1\n");
  check_near(bench.train({{"method", "baum_welch"}}).weights, {{2.0 / 3, 1.0 / 3, 0.25, 0.75}});
}

TEST_CASE("baum_welch refuses what is no likelihood of probabilities") {
  const auto refuses = [](const std::string& rest, Words words) {
    Bench(markov_model + rest, "symbol\n0\n1\n").refuses({{"method", "baum_welch"}}, words);
  };
  refuses("weight w[2] = 1\nerror = -log(sum(joint * tanh(w)))", {"`w`", "`tanh`"});
  refuses("weight w[2] = 1\nerror = -log(sum(joint * (2 - w)))", {"`w`", "a difference"});
  refuses("weight w = 1\nerror = -log(sum(joint * w))", {"`w`", "no axis"});
  refuses("weight w[2] = [2, -1]\nerror = -log(sum(joint * w))", {"`w`", "negative"});
  refuses("error = sum(joint)", {"no `log`"});
  refuses("error = log(sum(joint))^2", {"not the last"});
  refuses("error = log(sum(joint))", {"epoch 1", "likelihood"});
}

TEST_CASE("the normal equations give the step that the rows do, with several tiles of unknowns") {
  constexpr size_t unknowns = 200, columns = unknowns + 1;
  Random random(1, Random::Use::Noise);
  LeastSquares by_rows(unknowns), by_normal(unknowns);
  const std::span<double> normal = by_normal.clear_to_normal();
  Elements row(columns);
  for (size_t count = 0; count < 2 * unknowns; ++count) {
    for (double& element : row) element = random.normal();
    by_rows.add(row);
    for (size_t k = 0; k < normal.size(); ++k) normal[k] += row[k / columns] * row[k % columns];
  }
  by_rows.fold();
  const auto move = [](LeastSquares& problem) {
    const std::span<const double> found = problem.step(Elements(unknowns, 20), 1e9, 0, 1e-16).move;
    return Weights{{found.begin(), found.end()}};
  };
  check_near(move(by_normal), move(by_rows), 1e-10);
}

TEST_CASE("lm solves a problem that is large enough for the normal equations") {
  constexpr int count = 6001, terms = 60;
  Table rows;
  for (int k = 0; k < count; ++k) {
    const double t = (k + 0.5) / count;
    rows.push_back({t, 3 * std::cos(std::numbers::pi * 7 * t)});
  }
  const Bench bench(
      "input t\nweight w[60] = 1\noutput y = w @ [cos(pi * k * t) for k < 60]\nerror = (y - target(y))^2\nerror = w^2 "
      "/ 4",
      csv("t,y", rows));
  // On this grid the waves are orthogonal, with a mean square of ½, so the penalty takes off a third.
  Weights expected = {Elements(terms)};
  expected[0][7] = 2;
  for (const char* epochs : {"3", "100"})
    check_near(bench.train({{"method", "lm"}, {"epochs", epochs}, {"threads", "2"}}).weights, expected);
}

}  // namespace
}  // namespace netc
