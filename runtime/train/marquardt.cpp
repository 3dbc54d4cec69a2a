// Levenberg–Marquardt as a trust-region method: each step is the best for the linearised residuals within a radius,
// which grows and shrinks with how well they foretold the last. Each weight is measured by its effect on them.
// In a large problem, steps come from the normal equations until those make no more progress, and then from the rows.
#include "runtime/run/team.hpp"
#include "runtime/train/least_squares.hpp"
#include "runtime/train/methods.hpp"

namespace netc {
namespace {

enum Result : size_t { Count, Rows, PenaltyRows };  // of Goal::Rows

double work_of(Load load, double unknowns) {
  return static_cast<double>(load.width * load.steps.value_or(1)) * std::pow(unknowns + 4, 2);
}

// Most of the work is the factor's, which the scheduler does not see.
SharedProgram rows_program(const Setup& setup, const Settings& settings, int64_t items, int64_t unknowns) {
  constexpr double work_for_a_thread = 2e5;
  const Load load = load_of(setup.data, items);
  const double work = work_of(setup.cluster.share(load), static_cast<double>(unknowns));
  const int threads = settings.threads > 0 ? settings.threads : setup.cluster.threads_for(work / work_for_a_thread);
  require_memory(LeastSquares::bytes(unknowns, threads),
                 fmt::format("the matrix of `lm` for {} weights (try `lbfgs`)", unknowns));
  return setup.compile(Query{.goal = Query::Goal::Rows, .training = true}, load, threads);
}

class Marquardt : public Iterative {
 public:
  Marquardt(Setup& setup, const CancelFlag* cancel, SharedProgram rows, Load load)
      : Iterative(setup, cancel),
        rows_program_(std::move(rows.program)),
        error_program_(
            setup.compile(Query{.values = setup.context.network.term_nodes(), .training = true}, load, rows.shares)
                .program),
        team_(rows.shares),
        scale_(vector.size()),
        next_scale_(vector.size()),
        trial_(vector.size()) {
    // Below these, the exact factor costs little more, or a few milliseconds.
    constexpr double few_unknowns = 24, little_work = 2e7;
    const auto unknowns = static_cast<double>(vector.size());
    if (unknowns > few_unknowns && work_of(load, unknowns) > little_work && setup.data.precision == Precision::F64) {
      normal_program_ = setup.compile(Query{.goal = Query::Goal::Normal, .training = true}, load, rows.shares).program;
    }
    for (int share = 0; share < rows.shares; ++share) {
      shares_.push_back({Runner(rows_program_, setup.shared()),
                         Runner(error_program_, setup.shared()),
                         {},
                         LeastSquares(vector.size())});
      if (normal_program_) shares_.back().normal.emplace(*normal_program_, setup.shared());
    }
  }

  void transfer(Archive& archive) override {
    archive(state_);
    archive.fixed(scale_);
  }

  Weights standard_errors(Batch patterns) override {
    ignore_cancelling();  // training is done, and all that is left is to say so
    Elements errors = linearise(patterns).variances(epsilon());
    const double freedom = residuals_ - static_cast<double>(vector.size());
    const double spread = freedom > 0 ? error(patterns) / freedom : NAN;
    for (double& variance : errors) variance = std::isinf(variance) ? variance : std::sqrt(spread * variance);
    return vector.split(setup.context.network.signature, errors);
  }

 private:
  struct Share {
    std::optional<Runner> rows, terms, normal;
    LeastSquares problem;
    double sum = 0;  // of the last pass: its residuals, or its E
    Elements read;
  };
  struct State {
    double error = NAN, radius = 0, damping = 0;
    double last_fall = INFINITY;  // as foretold
    int64_t polishing = 0;        // the normal equations have taken it as far as they can
  };

  // Returns the sum of the shares' sums, over all processes.
  template <class AfterTile>
  double sum_over(std::optional<Runner> Share::* runner, Batch patterns, AfterTile after_tile) {
    poll();  // in a cluster the flag changes only at meetings, so all processes stop here or none does
    return setup.cluster.sum_of([&] {
      team_.run([&](int index) {
        Share& share = shares_[index];
        const Batch part = setup.cluster.share(patterns).share(index, team_.shares());
        share.sum = 0;
        if (part.size() == 0) return;
        (share.*runner)->run(part, [&] {
          poll();
          after_tile(share);
        });
      });
      double total = 0;
      for (const Share& share : shares_) total += share.sum;
      return total;
    });
  }

  double error(Batch patterns) {
    const size_t terms = setup.context.network.terms.size();
    return sum_over(&Share::terms, patterns, [&](Share& share) {
      for (size_t k = 0; k < terms; ++k) share.sum += share.terms->sum(k);
    });
  }

  // NaN where there would be no going on from those weights.
  double error_at(Batch patterns, const Elements& weights) {
    vector.set(setup.parameters, weights);
    try {
      const double reached = error(patterns);
      if (setup.context.network.settles && std::isfinite(reached)) sum_over(&Share::rows, patterns, [](Share&) {});
      return reached;
    } catch (const NotSettled&) {
      return NAN;
    }
  }

  LeastSquares& linearise(Batch patterns) {
    for (Share& share : shares_) share.problem.clear();
    penalties_.clear();
    residuals_ = sum_over(&Share::rows, patterns, [&](Share& share) {
      share.rows->read_all(Rows, share.read);
      share.problem.add(share.read);
      share.sum += share.rows->sum(Count);
      if (&share == shares_.data() && setup.cluster.is_first() && penalties_.empty())
        share.rows->read(PenaltyRows, 0, penalties_);
    });
    // A penalty counts once for each pattern.
    const double repeats = std::sqrt(static_cast<double>(patterns_in(setup.data, patterns)));
    for (double& element : penalties_) element *= repeats;
    LeastSquares& whole = shares_[0].problem;
    whole.add(penalties_);
    team_.run([&](int index) { shares_[index].problem.fold(); });
    for (size_t k = 1; k < shares_.size(); ++k) whole.add(shares_[k].problem);
    whole.fold();
    if (!setup.cluster.alone()) join_processes(whole);
    return whole;
  }

  LeastSquares& linearise_roughly(Batch patterns) {
    sum_over(&Share::normal, patterns, [](Share& share) { share.sum = 1; });
    const std::span<double> normal = shares_[0].problem.clear_to_normal();
    Elements& part = shares_[0].read;
    for (Share& share : shares_) {
      if (share.sum == 0) continue;
      part.clear();
      share.normal->read(Rows, 0, part);
      std::ranges::transform(normal, part, normal.begin(), std::plus());
    }
    penalties_.clear();
    if (setup.cluster.is_first()) shares_[0].normal->read(PenaltyRows, 0, penalties_);
    const size_t columns = vector.size() + 1;
    const auto repeats = static_cast<double>(patterns_in(setup.data, patterns));
    for (size_t k = 0; k < penalties_.size(); ++k) {
      const double* row = &penalties_[k - k % columns];
      for (size_t j = 0; j < columns && penalties_[k] != 0; ++j)
        normal[k % columns * columns + j] += repeats * penalties_[k] * row[j];
    }
    setup.cluster.sum(normal);
    return shares_[0].problem;
  }

  // Stacking the factors adds up the normal equations, without the loss of forming them.
  void join_processes(LeastSquares& whole) const {
    Archive own;
    whole.transfer(own);
    whole.clear();
    LeastSquares part(vector.size());
    for (const std::string& bytes : setup.cluster.gather(own.take())) {
      Archive theirs(bytes);
      part.transfer(theirs);
      whole.add(part);
    }
    whole.fold();
  }

  // The greatest length that each column has had: a weight whose effect fades must not be free to run away.
  const Elements& scale_for(const LeastSquares& problem) {
    Elements& scale = next_scale_;
    problem.measure_columns(scale);
    require_finite_slopes(scale);
    for (size_t k = 0; k < scale.size(); ++k) {
      scale[k] = std::max(scale[k], scale_[k]);
      if (scale[k] == 0) scale[k] = 1;
    }
    return scale;
  }

  static double first_radius(const Elements& scale, const Elements& weights, double error) {
    double square = 0;
    for (size_t k = 0; k < scale.size(); ++k) square += std::pow(scale[k] * weights[k], 2);
    return std::sqrt(square > 1e-6 * error ? square : error);
  }

  double iterate(Batch patterns, Elements& weights) override {
    State state = state_;
    if (state.radius == 0) state.error = error(patterns);
    finished = state.error == 0;
    if (finished || !std::isfinite(state.error)) return state.error;
    const bool rough = normal_program_ && !state.polishing;
    LeastSquares& problem = rough ? linearise_roughly(patterns) : linearise(patterns);
    const Elements& scale = scale_for(problem);
    if (state.radius == 0) state.radius = first_radius(scale, weights, state.error);

    const double radius = state.radius;

    // A fall below this may be lost in the rounding of E, while the residuals still point the way.
    const double blur = std::pow(epsilon(), 0.6) * state.error;
    while (true) {
      const LeastSquares::Step step = problem.step(scale, state.radius, state.damping, epsilon());
      std::ranges::transform(weights, step.move, trial_.begin(), std::plus());
      const double reached = error_at(patterns, trial_), fall = state.error - reached, ratio = fall / step.fall;
      const bool polishes = step.damping == 0 && step.fall < std::min(blur, state.last_fall) && std::abs(fall) < blur;
      state.damping = step.damping;
      if (!polishes)
        state.radius = ratio > 0.75   ? std::max(state.radius, 2 * step.length)
                       : ratio > 0.25 ? state.radius
                                      : step.length / 2;
      if (!polishes && !(ratio > -1)) state.radius /= 2;
      if (polishes || (fall > 0 && ratio > 1e-4)) {
        finished = step.fall <= 1e-4 * epsilon() * state.error;
        state.error = reached;
        state.last_fall = step.fall;
        weights = trial_;
        break;
      }
      finished = !(step.fall > epsilon() * state.error) || trial_ == weights;
      if (finished) break;
    }
    if (rough && std::exchange(finished, false)) state = {.error = state.error, .radius = radius, .polishing = 1};
    state_ = state;
    scale_ = scale;
    return state.error;
  }

  Program rows_program_, error_program_;
  std::optional<Program> normal_program_;
  std::vector<Share> shares_;
  Team team_;
  State state_;
  Elements scale_, next_scale_, trial_, penalties_;
  double residuals_ = 0;  // how many the last linearisation had
};

}  // namespace

std::unique_ptr<Method> make_marquardt(Setup& setup, const Settings& settings, int64_t items,
                                       const CancelFlag* cancel) {
  return std::make_unique<Marquardt>(setup, cancel,
                                     rows_program(setup, settings, items, WeightVector(setup.layout).size()),
                                     load_of(setup.data, items));
}

}  // namespace netc
