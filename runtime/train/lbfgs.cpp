// Limited-memory BFGS: the last steps, and how the gradient changed over each, stand in for the inverse Hessian.
#include <deque>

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
  }

  void transfer(Archive& archive) override {
    uint64_t pairs = history_.size();
    archive(here_.error, here_.gradient, pairs);
    const auto fits = [&](const Elements& elements) { return std::ssize(elements) == vector.size(); };
    Archive::require(pairs <= history_length && (here_.gradient.empty() || fits(here_.gradient)));
    history_.resize(pairs);
    for (Pair& pair : history_) {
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

  Point evaluate(Batch patterns, Elements weights) {
    poll();
    vector.set(setup.parameters, weights);
    if (setup.data.precision != Precision::F64) weights = vector.get(setup.parameters);  // as they were rounded
    const double error = pass_.run(patterns);
    return {error, std::move(weights), vector.get(pass_.block(), pass_.team().shares())};
  }

  // The two-loop recursion.
  Eigen::VectorXd newton_direction() const {
    Eigen::VectorXd direction = -view(here_.gradient);
    std::array<double, history_length> parts = {};
    for (size_t k = history_.size(); k-- > 0;) {
      parts[k] = view(history_[k].step).dot(direction) / history_[k].curvature;
      direction -= parts[k] * view(history_[k].change);
    }
    direction *= history_.back().curvature / view(history_.back().change).squaredNorm();
    for (size_t k = 0; k < history_.size(); ++k)
      direction +=
          (parts[k] - view(history_[k].change).dot(direction) / history_[k].curvature) * view(history_[k].step);
    return direction;
  }

  // A lower point along the direction, if there is one.
  std::optional<Point> search(Batch patterns, const Elements& weights, const Eigen::VectorXd& direction) {
    const double slope = view(here_.gradient).dot(direction);
    if (!(slope < 0)) return std::nullopt;
    Point trial;
    std::optional<Point> best;
    const auto at = [&](double step) -> LinePoint {
      Elements moved = weights;
      view(moved) += step * direction;
      try {
        trial = evaluate(patterns, std::move(moved));
      } catch (const NotSettled&) {
        return {step, NAN, NAN};
      }
      return {step, trial.error, view(trial.gradient).dot(direction)};
    };
    search_line({0, here_.error, slope}, 1, at, [&] { best = std::move(trial); });
    return best;
  }

  void remember(const Elements& weights, const Point& next) {
    Pair pair = {next.weights, next.gradient};
    view(pair.step) -= view(weights);
    view(pair.change) -= view(here_.gradient);
    pair.curvature = view(pair.step).dot(view(pair.change));
    // Without positive curvature, the next direction might not lead down.
    if (!(pair.curvature > -epsilon() * view(pair.step).dot(view(here_.gradient)))) return;
    if (history_.size() == history_length) history_.pop_front();
    history_.push_back(std::move(pair));
  }

  double iterate(Batch patterns, Elements& weights) override {
    if (here_.gradient.empty()) here_ = evaluate(patterns, weights);
    if (!std::isfinite(here_.error)) return here_.error;
    require_finite_slopes(here_.gradient);

    std::optional<Point> next = history_.empty() ? std::nullopt : search(patterns, weights, newton_direction());
    if (!next) {
      next = search(patterns, weights, -view(here_.gradient) / view(here_.gradient).stableNorm());
      history_.clear();
    }
    finished = !next;
    if (finished) return here_.error;
    remember(weights, *next);
    weights = std::move(next->weights);
    here_ = {next->error, {}, std::move(next->gradient)};
    return here_.error;
  }

  GradientPass pass_;
  Point here_;  // its weights are the setup's
  std::deque<Pair> history_;
};

}  // namespace

std::unique_ptr<Method> make_lbfgs(Setup& setup, const Settings& settings, int64_t items, const CancelFlag* cancel) {
  return std::make_unique<Lbfgs>(setup, settings, items, cancel);
}

}  // namespace netc
