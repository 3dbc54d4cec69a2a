// Expectation–maximisation from the gradient: w · (−∂E/∂w) is how often the data are expected to use w.
#include "runtime/run/gradient.hpp"
#include "runtime/train/methods.hpp"

namespace netc {
namespace {

class BaumWelch : public Iterative {
 public:
  BaumWelch(Setup& setup, const Settings& settings, int64_t items)
      : Iterative(setup, nullptr),
        gradient_(setup, {settings.mode, true, load_of(setup.data, items), settings.threads}) {
    Elements weights;
    vector.get(setup.parameters, weights);
    for_each_row(weights, [](const Weight& weight, std::span<double> row, int64_t) {
      if (std::ranges::min(row) >= 0 && normalise(row, row)) return;
      fail(
          "error: `baum_welch` needs probabilities, but a row of `{}` starts {}\n  hint: declare it with `~ "
          "uniform(0.5, 1)`",
          weight.name, std::ranges::min(row) < 0 ? "with a negative number" : "with no positive number");
    });
    vector.set(setup.parameters, weights);
  }

  void transfer(Archive& archive) override { archive(last_error_); }

 private:
  // Leaves `into` alone if there is nothing to share out.
  static bool normalise(std::span<const double> counts, std::span<double> into) {
    const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
    if (total > 0) std::ranges::transform(counts, into.begin(), [&](double count) { return count / total; });
    return total > 0;
  }

  template <class Visit>
  void for_each_row(Elements& elements, Visit visit) const {
    int64_t first = 0;
    for (const uint32_t k : setup.layout.trained) {
      const Weight& weight = setup.context.network.signature.weights[k];
      for (const int64_t end = first + size_of(weight.shape); first < end; first += weight.shape.back())
        visit(weight, std::span(elements).subspan(first, weight.shape.back()), first);
    }
  }

  // Returns E as it was before the step.
  double iterate(Batch patterns, Elements& weights) override {
    const double error = gradient_.run(patterns);
    if (!std::isfinite(error)) return error;
    vector.get(gradient_.block(), counts_, gradient_.shares());
    for (size_t k = 0; k < counts_.size(); ++k) counts_[k] = weights[k] == 0 ? 0 : -counts_[k] * weights[k];
    require_finite_slopes(counts_);

    // A count of 0 may come out a little below it.
    const double noise = std::sqrt(epsilon()) * (1 + std::max(std::ranges::max(counts_), 0.0));
    for_each_row(counts_, [&](const Weight& weight, std::span<double> row, int64_t) {
      if (std::ranges::min(row) < -noise) {
        throw Breakdown(
            fmt::format("the error rises with an element of `{}`, so it is not the negative logarithm of a likelihood",
                        weight.name));
      }
      for (double& count : row) count = std::max(count, 0.0);
    });
    for_each_row(weights, [&](const Weight&, std::span<double> row, int64_t first) {
      normalise(std::span(counts_).subspan(first, row.size()), row);
    });
    finished = std::abs(std::exchange(last_error_, error) - error) <= std::max(epsilon(), 1e-12) * std::abs(error);
    return error;
  }

  GradientPass gradient_;
  Elements counts_;
  double last_error_ = INFINITY;
};

}  // namespace

std::unique_ptr<Method> make_baum_welch(Setup& setup, const Settings& settings, int64_t items) {
  return std::make_unique<BaumWelch>(setup, settings, items);
}

}  // namespace netc
