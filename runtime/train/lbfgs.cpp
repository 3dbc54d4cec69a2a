// Limited-memory BFGS: the last steps, and how the gradient changed over each, stand in for the inverse Hessian.
#include <Eigen/Core>

#include "runtime/run/gradient.hpp"
#include "runtime/train/line_search.hpp"
#include "runtime/train/methods.hpp"

namespace netc {
namespace {

constexpr size_t history_length = 50;

auto view(Elements& elements) { return Eigen::Map<Eigen::VectorXd>(elements.data(), std::ssize(elements)); }
auto view(const Elements& elements) { return Eigen::Map<const Eigen::VectorXd>(elements.data(), std::ssize(elements)); }

class Lbfgs : public Iterative {
 public:
  Lbfgs(Setup& setup, const Settings& settings, int64_t items, const CancelFlag* cancel)
      : Iterative(setup, cancel), pass_(setup, {settings.mode, true, load_of(setup.data, items), settings.threads}) {
    require_memory((2.0 * history_length + 10) * sizeof(double) * static_cast<double>(vector.size()),
                   "the history of `lbfgs` (try `adam`)");
    // The system gives it pages only as it fills.
    for (Pair& pair : history_) pair.step.reserve(vector.size()), pair.change.reserve(vector.size());
  }

  void transfer(Archive& archive) override {
    archive(here_.error, here_.gradient, pairs_);
    const auto fits = [&](const Elements& elements) { return std::ssize(elements) == vector.size(); };
    Archive::require(pairs_ <= history_length && (here_.gradient.empty() || fits(here_.gradient)));
    for (Pair& pair : std::span(history_).first(pairs_)) {
      archive(pair.step, pair.change, pair.curvature);
      Archive::require(fits(pair.step) && fits(pair.change));
    }
  }

 private:
  struct Point {
    double error = 0;
    Elements weights, gradient;
  };
  struct Pair {
    Elements step, change;
    double curvature = 0;  // their product
  };

  // At the point's weights.
  void evaluate(Batch patterns, Point& point) {
    poll();
    vector.set(setup.parameters, point.weights);
    if (setup.data.precision != Precision::F64) vector.get(setup.parameters, point.weights);  // as they were rounded
    point.error = pass_.run(patterns);
    vector.get(pass_.block(), point.gradient, pass_.shares());
  }

  // The two-loop recursion.
  void aim_as_newton() {
    direction_ = -view(here_.gradient);
    std::array<double, history_length> parts = {};
    for (size_t k = pairs_; k-- > 0;) {
      parts[k] = view(history_[k].step).dot(direction_) / history_[k].curvature;
      direction_ -= parts[k] * view(history_[k].change);
    }
    direction_ *= history_[pairs_ - 1].curvature / view(history_[pairs_ - 1].change).squaredNorm();
    for (size_t k = 0; k < pairs_; ++k)
      direction_ +=
          (parts[k] - view(history_[k].change).dot(direction_) / history_[k].curvature) * view(history_[k].step);
  }

  // Says whether there is a lower point along the direction, which is then `best_`.
  bool search(Batch patterns, const Elements& weights) {
    const double slope = view(here_.gradient).dot(direction_);
    if (!(slope < 0)) return false;
    const auto at = [&](double step) -> LinePoint {
      trial_.weights = weights;
      view(trial_.weights) += step * direction_;
      try {
        evaluate(patterns, trial_);
      } catch (const NotSettled&) {
        return {step, NAN, NAN};
      }
      return {step, trial_.error, view(trial_.gradient).dot(direction_)};
    };
    return search_line({0, here_.error, slope}, 1, std::ref(at), [this] { std::swap(best_, trial_); }).step != 0;
  }

  void remember(const Elements& weights, const Point& next) {
    Pair& pair = history_[pairs_];
    pair.step.resize(weights.size());
    pair.change.resize(weights.size());
    view(pair.step) = view(next.weights) - view(weights);
    view(pair.change) = view(next.gradient) - view(here_.gradient);
    pair.curvature = view(pair.step).dot(view(pair.change));
    // Without positive curvature, the next direction might not lead down.
    if (!(pair.curvature > -epsilon() * view(pair.step).dot(view(here_.gradient)))) return;
    if (pairs_ == history_length) {
      std::ranges::rotate(history_, history_.begin() + 1);
    } else {
      ++pairs_;
    }
  }

  double iterate(Batch patterns, Elements& weights) override {
    if (here_.gradient.empty()) {
      here_.weights = weights;
      evaluate(patterns, here_);
    }
    if (!std::isfinite(here_.error)) return here_.error;
    require_finite_slopes(here_.gradient);

    if (pairs_ > 0) aim_as_newton();
    if (pairs_ == 0 || !search(patterns, weights)) {
      direction_ = -view(here_.gradient) / view(here_.gradient).stableNorm();
      finished = !search(patterns, weights);
      pairs_ = 0;
    }
    if (finished) return here_.error;
    remember(weights, best_);
    std::swap(here_, best_);
    weights = here_.weights;
    return here_.error;
  }

  GradientPass pass_;
  Point here_, trial_, best_;
  Eigen::VectorXd direction_;
  std::array<Pair, history_length + 1> history_;  // the oldest first, with room for one more
  uint64_t pairs_ = 0;
};

}  // namespace

std::unique_ptr<Method> make_lbfgs(Setup& setup, const Settings& settings, int64_t items, const CancelFlag* cancel) {
  return std::make_unique<Lbfgs>(setup, settings, items, cancel);
}

}  // namespace netc
