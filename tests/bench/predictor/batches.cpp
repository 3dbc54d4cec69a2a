// Times batch calls from C++, beside the same sums written by hand with Eigen's matrices.
#include <Eigen/Core>
#include <fmt/format.h>

#include "tests/bench/predictor/peers.hpp"
#include "tests/bench/predictor/timing.hpp"

namespace netc::bench {
namespace {

using Table = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

std::span<const float> cells_of(const Table& table) { return {table.data(), static_cast<size_t>(table.size())}; }

struct Layer {
  Layer(const Result& weights, const std::string& name) : b(std::ssize(weights[name + ".b"])) {
    w.resize(std::ssize(weights[name + ".w"]) / b.size(), b.size());
    std::ranges::copy(weights[name + ".w"], w.data());
    std::ranges::copy(weights[name + ".b"], b.data());
  }

  void forwards(const Table& in, bool squashed) {
    out.noalias() = in * w;
    out.rowwise() += b;
    if (squashed) out = out.array().tanh();
  }
  void take_from(const Layer& next) {
    back.noalias() = next.back * next.w.transpose();
    back.array() *= 1 - out.array().square();
  }
  void find_slopes(const Table& in) {
    w_slopes.noalias() = in.transpose() * back;
    b_slopes = back.colwise().sum();
  }

  Eigen::RowVectorXf b, b_slopes;
  Table w, w_slopes, out, back;
};

// It keeps its matrices from call to call.
struct ByHand {
  explicit ByHand(const Result& weights) : g(weights, "g"), h(weights, "h"), y(weights, "y") {}

  const Table& predict(const Table& x) {
    g.forwards(x, true);
    h.forwards(g.out, true);
    y.forwards(h.out, false);
    return y.out;
  }

  const Table& gradient(const Table& x, const Table& targets) {
    y.back = predict(x) - targets;
    h.take_from(y);
    g.take_from(h);
    y.find_slopes(h.out);
    h.find_slopes(g.out);
    g.find_slopes(x);
    return g.w_slopes;
  }

  const Table& jacobian(const Table& x) {
    slopes.resize(x.rows(), predict(x).cols() * x.cols());
    for (Eigen::Index k = 0; k < y.out.cols(); ++k) {
      h.back = (1 - h.out.array().square()).rowwise() * y.w.col(k).transpose().array();
      g.take_from(h);
      slopes.middleCols(k * x.cols(), x.cols()).noalias() = g.back * g.w.transpose();
    }
    return slopes;
  }

  Layer g, h, y;
  Table slopes;
};

void compare(const std::string& row, const char* array, const std::function<Result()>& ours,
             const std::function<const Table&()>& theirs) {
  const Result result = ours();
  const Table& expected = theirs();
  const double tolerance = 1e-3 * expected.cwiseAbs().maxCoeff();
  if (!std::ranges::equal(result[array], cells_of(expected),
                          [&](double a, double b) { return std::abs(a - b) < tolerance; }))
    throw std::runtime_error("Eigen disagrees");
  const std::vector<double> times = best_seconds({ours, theirs});
  fmt::print("| {} | {:.1f} | {:.1f} | {:.2f} |\n", row, 1e6 * times[0], 1e6 * times[1], times[1] / times[0]);
}

void time_calls(int given, int units, int outputs, int rows) {
  const Model model = Model::compile(
      fmt::format("input x[{0}]; g = tanh(dense(x, {1})); h = tanh(dense(g, {1})); output y = dense(h, {2})", given,
                  units, outputs));
  const Table x = Table::Random(rows, given), y = Table::Random(rows, outputs);
  const Arrays unlabelled = {{"x", cells_of(x)}}, labelled = {unlabelled[0], {"y", cells_of(y)}};
  ByHand peer(model.weights());
  const auto row = [&](const char* call) {
    return fmt::format("`{0}` | {1}-{2}-{2}-{3} | {4}", call, given, units, outputs, rows);
  };
  compare(row("predict"), "y", [&] { return model.predict(unlabelled); }, [&]() -> auto& { return peer.predict(x); });
  compare(
      row("gradient"), "g.w", [&] { return model.gradient(labelled); }, [&]() -> auto& { return peer.gradient(x, y); });
  compare(
      row("jacobian"), "jacobian", [&] { return model.jacobian(unlabelled); },
      [&]() -> auto& { return peer.jacobian(x); });
}

}  // namespace

void print_batch_calls() {
  fmt::print("\n| µs per call | Layers | Patterns | netc | Eigen | Eigen / netc |\n|---|---|--:|--:|--:|--:|\n");
  for (const int rows : {32, 1000, 100'000}) time_calls(8, 16, 2, rows);
  for (const int rows : {32, 10'000}) time_calls(64, 256, 10, rows);
}

}  // namespace netc::bench
