// The first-order methods, against their rules in plain C++.
#include <fmt/ranges.h>

#include "tests/train/bench.hpp"

namespace netc {
namespace {

struct Rule {
  std::string method;
  double rate;
  size_t batch;
  double momentum = 0, decay = 0, clip = 0;
  bool cosine = false;
  static constexpr int epochs = 6;

  Overrides flags() const {
    return {{"method", method},
            {"rate", fmt::to_string(rate)},
            {"batch", fmt::to_string(batch)},
            {"momentum", fmt::to_string(momentum)},
            {"decay", fmt::to_string(decay)},
            {"clip", clip > 0 ? fmt::to_string(clip) : "none"},
            {"schedule", cosine ? "cosine" : "constant"},
            {"epochs", fmt::to_string(epochs)},
            {"shuffle", "false"}};
  }
};

struct PlainWeight {
  double value, first = 0, second = 0;

  void update(const Rule& rule, double rate, double slope, int count) {
    if (rule.method == "gd") {
      first = rule.momentum * first + slope + rule.decay * value;
      value -= rate * first;
    } else if (rule.method == "adam") {
      first = 0.9 * first + 0.1 * slope;
      second = 0.999 * second + 0.001 * slope * slope;
      value *= 1 - rate * rule.decay;
      value -= rate * first / (1 - std::pow(0.9, count)) / (std::sqrt(second / (1 - std::pow(0.999, count))) + 1e-8);
    } else {
      second = count == 1 ? rate : second * (slope * first > 0 ? 1.2 : slope * first < 0 ? 0.5 : 1);
      first = slope * first < 0 ? 0 : slope;
      value -= first == 0 ? 0 : std::copysign(second, first);
    }
  }
};

Weights fit_line_plainly(const Rule& rule, const Table& rows, bool b_is_frozen = false) {
  PlainWeight a = {0.5}, b = {-0.25};
  for (int epoch = 0, count = 1; epoch < Rule::epochs; ++epoch) {
    const double rate = rule.rate * (rule.cosine ? (1 + std::cos(std::numbers::pi * epoch / Rule::epochs)) / 2 : 1);
    for (size_t first = 0; first < rows.size(); first += rule.batch, ++count) {
      const auto batch = std::span(rows).subspan(first, std::min(rule.batch, rows.size() - first));
      double by_a = 0, by_b = 0;
      for (const Elements& row : batch) {
        const double miss = (a.value * row[0] + b.value - row[1]) / static_cast<double>(batch.size());
        by_a += miss * row[0];
        by_b += b_is_frozen ? 0 : miss;
      }
      const double factor = rule.clip > 0 ? std::min(1.0, rule.clip / (std::hypot(by_a, by_b) + 1e-6)) : 1;
      a.update(rule, rate, factor * by_a, count);
      if (!b_is_frozen) b.update(rule, rate, factor * by_b, count);
    }
  }
  return {{a.value}, {b.value}};
}

TEST_CASE("each rule takes the steps of its formula") {
  const Table rows = line_points(23);
  const Bench bench(line_model, csv("x,y", rows));
  for (const Rule& rule : std::vector<Rule>{{"gd", 0.1, 5},
                                            {"gd", 0.02, 1, 0.8, 0.1},
                                            {"gd", 0.1, 1, 0.5, 0, 0.3},
                                            {"gd", 0.1, 7, 0, 0.2, 0.5, true},
                                            {"adam", 0.05, 1, 0, 0.3, 0, true},
                                            {"adam", 0.05, 6, 0, 0.1, 0.4},
                                            {"rprop", 0.5, 23},
                                            {"rprop", 0.1, 8}}) {
    INFO(fmt::format("{} in batches of {}", rule.method, rule.batch));
    Overrides flags = rule.flags();
    check_near(bench.train(flags).weights, fit_line_plainly(rule, rows));
    flags.insert({{"threads", "3"}, {"mode", "forward"}});
    check_near(bench.train(flags).weights, fit_line_plainly(rule, rows));
  }
}

TEST_CASE("on-line updates that wait for the next pattern give the steps of plain ones") {
  const std::string inputs = "input x\nv = [sin(k * x) for k < 21]\n";
  for (const char* rest :
       {"output y = dense(tanh(dense(tanh(dense(tanh(dense(v, 32)), 32)), 32)), 1)",
        "output y = sum(tanh(dense(tanh(dense(v, 70)), 3)))", "weight w[21, 21]\noutput y = sum(w @ tanh(v @ w))",
        "weight w[21, 5]\noutput y = sum(tanh(v @ w)) + stop(sum(w[3]) + sum(w @ w[0]))",
        "weight w[21, 3, 9]\noutput y = mean(tanh(sum(v[k] * w[k] for k < 21)))"}) {
    INFO(std::string(rest));
    const Bench bench(inputs + rest, csv("x,y", line_points(19)));
    Overrides flags = {{"method", "gd"}, {"batch", "1"}, {"rate", "0.01"}, {"epochs", "3"}};
    const Weights on_line = bench.train(flags).weights;
    flags["clip"] = "1e30";  // which takes the gradient apart from the update
    check_near(on_line, bench.train(flags).weights);
  }
}

TEST_CASE("threads that cut large kernels take the steps of one thread, with the same bits each time") {
  const std::string inputs = "input x\nv = [sin(k * x) for k < 150]\n";
  for (const char* rest : {"h = tanh(dense(tanh(dense(tanh(dense(v, 301)), 200)), 257))\noutput y = dense(h, 1)",
                           "output y = dense(lstm(v, 131), 1)"}) {
    const Bench bench(inputs + rest, csv("x,y", line_points(6)));
    for (Overrides flags :
         {Overrides{{"method", "gd"}, {"batch", "1"}, {"rate", "0.001"}}, Overrides{{"batch", "1"}, {"decay", "0.1"}},
          Overrides{{"batch", "2"}, {"clip", "0.1"}}, Overrides{{"method", "lbfgs"}}}) {
      INFO(fmt::format("{}\n{}", rest, flags));
      flags.insert({{"epochs", "2"}, {"threads", "1"}});
      const Weights alone = bench.train(flags).weights;
      flags["threads"] = "3";
      const Weights together = bench.train(flags).weights;
      check_near(together, alone, 1e-8);
      CHECK(together != alone);  // sums were cut
      CHECK(together == bench.train(flags).weights);
    }
  }
}

TEST_CASE("many threads update each weight once, on both sides of a small sparse table") {
  const Bench bench(R"(
    input x
    input word: class(256)
    a = tanh(dense([sin(k * x) for k < 200], 300))
    weight table[256]
    output y = dense(tanh(dense(a + sum(word * table), 310)), 1))",
                    "x,word,y\n0.5,3,1\n-1,200,0\n");
  Overrides flags = {{"method", "gd"}, {"rate", "0.002"}, {"batch", "1"}, {"epochs", "1"}, {"threads", "1"}};
  const Weights alone = bench.train(flags).weights;
  flags["threads"] = "64";
  check_near(bench.train(flags).weights, alone);
}

TEST_CASE("a frozen weight does not decay, and does not count in the clipped length") {
  const Table rows = line_points(23);
  for (const Rule& rule : std::vector<Rule>{{"adam", 0.05, 6, 0, 0.1, 0.4}, {"gd", 0.02, 1, 0.8, 0.1}}) {
    Overrides flags = rule.flags();
    flags["freeze"] = "*, !a";
    check_near(Bench(line_model, csv("x,y", rows)).train(flags).weights, fit_line_plainly(rule, rows, true));
  }
}

TEST_CASE("the clipped length is that of the gradient, whatever pads the weights") {
  const Bench bench("input x\nh = sigmoid(dense([x, x^2, 1], 7))\noutput y = dense(exp(dense(h, 5)), 1)\n",
                    csv("x,y", line_points(40)));
  const Weights start = bench.open().weights(0);
  for (const char* threads : {"1", "3"}) {
    const Weights moved = bench
                              .train({{"method", "gd"},
                                      {"rate", "1"},
                                      {"clip", "0.01"},
                                      {"batch", "all"},
                                      {"epochs", "1"},
                                      {"threads", threads}})
                              .weights;
    double square = 0;
    for (size_t k = 0; k < start.size(); ++k) {
      for (size_t i = 0; i < start[k].size(); ++i) square += std::pow(moved[k][i] - start[k][i], 2);
    }
    CHECK(100 * std::sqrt(square) == doctest::Approx(1).epsilon(1e-6));
  }
}

TEST_CASE("a window updates after its steps, and hands on the state but not its derivative") {
  const Table rows = line_points(11);
  double w = 0.5;
  for (int epoch = 0; epoch < 2; ++epoch) {
    double h = 0;
    for (size_t first = 0; first < rows.size(); first += 4) {
      double tangent = 0, slope = 0;
      for (size_t t = first; t < std::min(first + 4, rows.size()); ++t) {
        tangent = h + w * tangent;
        h = w * h + rows[t][0];
        slope += (h - rows[t][1]) * tangent;
      }
      w -= 0.01 * slope;
    }
  }
  const Bench bench("input x\nweight w = 0.5\noutput y = w * prev(y) + x\n", csv("x,y", rows));
  check_near(
      bench.train({{"method", "gd"}, {"rate", "0.01"}, {"reduce", "sum"}, {"window", "4"}, {"epochs", "2"}}).weights,
      {{w}});
}

TEST_CASE("a diverging run names the epoch and the first thing that went wrong") {
  // The steps are −1 / 4 and then −1 / 2, so `w` is 0.5, 0.25 and −0.25 in the three epochs.
  const Overrides flags = {{"method", "gd"}, {"rate", "0.125"}};
  Bench("input x\nweight w = 0.5\nnear = w * x\ninner = log(near)\nouter = inner + 1\nerror = outer\n", "x\n1\n")
      .refuses(flags, {"epoch 3", "the value `inner` is NaN"});
  Bench("input x\nweight calm = 1\nweight w = 1\nerror = (calm * x)^2 + 1e10 * w\n", "x\n1\n")
      .refuses({{"method", "gd"}, {"rate", "1e299"}}, {"epoch 1", "the weight `w` is infinite"});
  for (const char* method : {"lbfgs", "lm"}) {
    Bench("input x\nweight w = -1\nroot = sqrt(w)\noutput y = root * x\n", "x,y\n1,1\n")
        .refuses({{"method", method}}, {"epoch 1", "the value `root` is NaN"});
  }
}

TEST_CASE("sparse gradients of large tables give the steps of dense ones") {
  Random random(1, Random::Use::Noise);
  Table rows;
  for (int k = 0; k < 60; ++k) {
    const auto word = [&] { return static_cast<double>(random.bits() % 9 * 333); };
    rows.push_back({word(), word(), k % 7 == 0 ? NAN : word(), random.normal()});
  }
  const std::string tables =
      "input pair[2]: class(3000)\ninput item: class(3000) else 0\nweight first = 1\nweight wide[2, 3000]\n"
      "found = concat(flatten(embed(pair, 5)), first * (wide @ item), embed(item, 3))\n";
  for (const char* rest :
       {"output y = dense(tanh(found), 1)", "output y = dense(rnn(found, 3), 1)\ntrain { window = 7 }"}) {
    const std::string model = tables + rest + "\nerror = (y - target(y))^2\n", data = csv("pair0,pair1,item,y", rows);
    // A penalty too small to change a step makes every gradient dense.
    const Bench sparse(model, data),
        dense(model + "error = 1e-100 * (sum(wide^2) + sum(found.1.w^2) + sum(found.2.w^2))", data);
    for (Overrides flags : {Overrides{{"method", "gd"}, {"batch", "1"}}, Overrides{{"method", "gd"}, {"batch", "7"}},
                            Overrides{{"method", "adam"}, {"batch", "7"}, {"clip", "0.1"}}}) {
      flags.insert({{"threads", "2"}, {"epochs", "3"}});
      check_near(sparse.train(flags).weights, dense.train(flags).weights);
    }
  }
}

}  // namespace
}  // namespace netc
