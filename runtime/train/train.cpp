#include "runtime/train/train.hpp"

#include <chrono>
#include <future>

#include "runtime/train/descent.hpp"

namespace netc {
namespace {

using Clock = std::chrono::steady_clock;
using Terms = EvaluationPass::Terms;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

// The training rows, repeated to fill an epoch.
std::vector<uint32_t> epoch_rows(const Dataset& data, std::optional<int64_t> patterns) {
  require_memory(4 * static_cast<double>(patterns.value_or(0)), "the order of the patterns");
  std::vector<uint32_t> rows(patterns.value_or(data.training.size()));
  for (size_t k = 0; k < rows.size(); ++k) rows[k] = data.training[k % data.training.size()];
  return rows;
}

void require_finite(const Setup& setup, double error, int64_t epoch) {
  const Weights weights = setup.unpack(setup.parameters);
  std::string culprit =
      std::isfinite(error) ? "" : fmt::format("the error is {}", std::isnan(error) ? "NaN" : "infinite");
  for (size_t k = 0; k < weights.size() && culprit.empty(); ++k) {
    if (std::ranges::all_of(weights[k], [](double x) { return std::isfinite(x); })) continue;
    culprit = fmt::format("the weight `{}` is no longer finite", setup.context.network.signature.weights[k].name);
  }
  if (culprit.empty()) return;
  fail(
      "training went wrong in epoch {}: {}\n  hint: try a lower `rate` or `scaled` inputs, and check that no "
      "logarithm, root or "
      "quotient leaves its domain",
      epoch, culprit);
}

}  // namespace

Training train(Setup& setup, const Settings& settings, const EpochCallback& after_epoch) {
  const Dataset& data = setup.data;
  std::vector<uint32_t> order = epoch_rows(data, settings.patterns);
  const auto patterns = static_cast<int64_t>(order.size());
  const Random fixed_keys(settings.seed, Random::Use::Evaluation);
  const Batch all = {order, fixed_keys}, held_out = {data.validation, fixed_keys};
  Training result = {.stopped = "epochs"};

  Clock::time_point start = Clock::now();
  auto compiling = std::async(settings.threads == 1 ? std::launch::deferred : std::launch::async, [&] {
    return std::make_unique<EvaluationPass>(setup, load_of(data, std::max(patterns, held_out.size())),
                                            settings.threads);
  });
  const std::unique_ptr<Method> method = make_descent(setup, settings, patterns);
  const std::unique_ptr<EvaluationPass> evaluation = compiling.get();
  result.compile_seconds = seconds_since(start);

  start = Clock::now();
  Reals best(data.precision, held_out.size() > 0 ? setup.layout.size : 0, "the best weights");
  double best_error = INFINITY;
  for (bool reached = false; result.epochs < settings.epochs && !reached;) {
    if (settings.shuffle && settings.batch < patterns)
      Random(settings.seed, Random::Use::Order, result.epochs).shuffle(order);
    Progress progress = {++result.epochs, settings.epochs};
    {
      const FlushDenormals flush;
      progress.error = method->epoch({order, Random(settings.seed, Random::Use::Noise, result.epochs)}) /
                       static_cast<double>(patterns_in(data, all));
    }
    if (!std::isfinite(progress.error)) require_finite(setup, progress.error, result.epochs);
    if (held_out.size() > 0) progress.validation_error = evaluation->error(data, held_out, Terms::OfData);
    if (progress.validation_error && *progress.validation_error < best_error) {
      best_error = *progress.validation_error;
      best.copy_from(setup.parameters);
      result.best_epoch = result.epochs;
    }
    // The running error is free, but it is of weights that have moved on since.
    reached = settings.until && progress.error <= *settings.until &&
              evaluation->error(data, all, Terms::All) <= *settings.until;
    if (reached) result.stopped = "until";
    if (after_epoch) after_epoch(progress);
  }

  if (result.best_epoch > 0) setup.parameters.copy_from(best);
  result.training = evaluation->evaluate(data, all, Terms::All);
  require_finite(setup, result.training.error, result.epochs);
  if (held_out.size() > 0) result.validation = evaluation->evaluate(data, held_out, Terms::OfData);
  result.train_seconds = seconds_since(start);
  return result;
}

}  // namespace netc
