// Usage: bench_predictor FOLDER
// Checks that netc and its peers agree on the models in FOLDER, and prints what one call of each takes.
// Then it times batch calls.
#include <algorithm>
#include <cmath>
#include <random>

#include <fmt/format.h>

#include "tests/bench/predictor/peers.hpp"
#include "tests/bench/predictor/timing.hpp"

namespace netc::bench {
namespace {

using Pattern = std::array<float, inputs>;

std::vector<Pattern> random_patterns() {
  std::mt19937 engine(0);
  std::normal_distribution<float> normal;
  std::vector<Pattern> patterns(128);
  for (Pattern& pattern : patterns) std::ranges::generate(pattern, [&] { return normal(engine); });
  return patterns;
}

Peer with_netc(const Model& model) {
  return [predictor = std::make_shared<Predictor>(model.predictor())](const float* x) {
    float y = 0;
    (*predictor)({x, inputs}, {&y, 1});
    return y;
  };
}

void require_agreement(const std::vector<Peer>& peers, std::span<const Pattern> patterns) {
  for (const Pattern& pattern : patterns) {
    const float expected = peers[0](pattern.data());
    for (const Peer& peer : std::span(peers).subspan(1)) {
      if (peer && !(std::abs(peer(pattern.data()) - expected) < 1e-4)) throw std::runtime_error("a peer disagrees");
    }
  }
}

std::vector<double> nanoseconds(const std::vector<Peer>& peers, std::span<const Pattern> patterns) {
  std::vector<std::function<void()>> passes(peers.size());
  for (size_t k = 0; k < peers.size(); ++k) {
    if (peers[k])
      passes[k] = [&peer = peers[k], patterns] {
        for (const Pattern& pattern : patterns) peer(pattern.data());
      };
  }
  std::vector<double> times = best_seconds(passes);
  for (double& time : times) time *= 1e9 / static_cast<double>(patterns.size());
  return times;
}

void print_row(const std::string& folder, const std::string& kind, int units) {
  const std::string stem = fmt::format("{}/{}{}", folder, kind, units);
  const Model model = Model::load(stem + ".safetensors");
  const Case given = {kind, units, stem, model.weights()};
  const std::vector peers = {with_netc(model), with_eigen(given), with_lazy_eigen(given), with_fann(given),
                             with_onnx_runtime(given)};
  const std::vector<Pattern> patterns = random_patterns();
  require_agreement(peers, patterns);

  const std::vector<double> times = nanoseconds(peers, patterns);
  fmt::print("| {} {} |", kind, units);
  for (const double time : times) fmt::print(" {} |", std::isinf(time) ? "" : fmt::format("{:.0f}", time));
  fmt::print(" {:.2f} |\n", std::ranges::min(std::span(times).subspan(1)) / times[0]);
}

}  // namespace
}  // namespace netc::bench

int main(int count, char** arguments) try {
  if (count != 2) throw std::runtime_error("Usage: bench_predictor FOLDER");
  fmt::print(
      "| ns per call | netc | Eigen | Eigen, lazy | FANN | ONNX Runtime | fastest peer / netc |\n"
      "|---|--:|--:|--:|--:|--:|--:|\n");
  for (const char* kind : {"dense", "gru", "lstm"}) {
    for (const int units : {8, 16, 32, 64}) netc::bench::print_row(arguments[1], kind, units);
  }
  netc::bench::print_batch_calls();
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
