// What a live model keeps between calls, and when that goes stale.
#include "runtime/host/live_model.hpp"

#include <pthread.h>

namespace netc {
namespace {

Dataset layout_of(const Dataset& data, std::span<const Coding> codings) {
  return {.layout = data.layout, .precision = data.precision, .codings = {codings.begin(), codings.end()}};
}

// One of a few loads, so that calls of many sizes share their code. A small batch pays for its whole load.
Load usual_load(Load load) {
  constexpr int64_t many = int64_t{1} << 32;
  const auto next = [](int64_t count, std::initializer_list<int64_t> sizes) {
    return *std::ranges::lower_bound(sizes, count);
  };
  return {next(load.width, {1, 4, 16, 32, 64, 128, 256, 2048, many}),
          load.steps ? std::optional(next(*load.steps, {1, 4, 16, many})) : std::nullopt};
}

// It differs in a forked child. Asking the system for the process's id would take as long as a small call.
int count_forks() {
  static int forks = 0;
  [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { ++forks; });
  return forks;
}

}  // namespace

LiveModel::LiveModel(Model model) : model_(std::move(model)), forks_(count_forks()) {}
LiveModel::~LiveModel() { leave_threads_behind(); }

// A forked child has none of its parent's workers, so it can neither use nor join them.
void LiveModel::leave_threads_behind() {
  if (const int forks = count_forks(); std::exchange(forks_, forks) == forks) return;
  model();
  for (auto& [key, kept] : passes_) std::ignore = kept.pass.release(), std::ignore = kept.evaluation.release();
  passes_.clear();
  ++readings_version_;
  std::ignore = stepper_.release();
}

const Model& LiveModel::model() {
  if (std::exchange(stepper_is_ahead_, false)) {
    const Setup& setup = stepper_->setup();
    take_weights(setup.unpack(setup.parameters), setup.data.precision);
  }
  return model_;
}

void LiveModel::take_weights(Weights weights, Precision precision) {
  if (!model_.has_weights() || precision != model_.precision()) ++readings_version_;
  model_.set_weights(std::move(weights), precision);
}

Model& LiveModel::change() {
  leave_threads_behind();
  model();
  stepper_.reset();
  seed_.reset();
  ++version_;
  ++codings_version_;
  ++readings_version_;
  return model_;
}

void LiveModel::use(Views& data, Settings& settings) const {
  if (data.empty()) return;
  unflatten(data, model_.signature().fields);
  settings.data = "<arrays>";
  settings.arrays = data;
}

Settings LiveModel::settings(const Overrides& overrides, Views& data) const {
  Settings settings = model_.settings(overrides);
  use(data, settings);
  return settings;
}

const Weights& LiveModel::weights(uint64_t seed) {
  if (model().has_weights()) return model_.given_weights();
  if (seed_ != seed) {
    weights_ = model_.weights(seed);
    seed_ = seed;
    ++version_;
  }
  return weights_;
}

void LiveModel::set_weights(std::span<const ArrayView> arrays) {
  const Settings settings = model().settings();
  Weights changed = weights(settings.seed);
  overwrite_weights(arrays, model_.signature().weights, changed);
  take_weights(std::move(changed), *settings.precision);
  weights_ = {};
  ++version_;
}

LiveModel::Machine LiveModel::machine_of(const Settings& settings) {
  return {*settings.precision, settings.cpu, settings.settling.tolerance, settings.settling.rounds};
}

std::unique_ptr<Setup> LiveModel::set_up(const Settings& settings, Dataset layout, const std::vector<bool>& frozen) {
  auto setup = std::make_unique<Setup>(model_.network(), find_target(settings.cpu), settings.settling,
                                       weights(settings.seed), std::move(layout), frozen);
  setup->programs = model_.programs();
  return setup;
}

LiveModel::KeptPass& LiveModel::find_pass(const Reading& reading) {
  constexpr size_t most_passes = 32;
  const Settings& settings = reading.settings;
  const Load load = usual_load(load_of(reading.rows, std::ssize(reading.rows.training)));
  PassKey key = {machine_of(settings), reading.errand, reading.rows.layout.offsets,
                 load.width,           load.steps,     settings.threads};
  if (const auto found = passes_.find(key); found != passes_.end()) return found->second;
  if (passes_.size() == most_passes) {
    passes_.erase(std::ranges::min_element(passes_, {}, [](const auto& entry) { return entry.second.last_use; }));
    ++readings_version_;
  }
  KeptPass made = {.setup = set_up(settings, layout_of(reading.rows, model_.codings())), .version = version_};
  if (reading.errand.use == Use::Evaluation) {
    made.evaluation = std::make_unique<EvaluationPass>(*made.setup, load, settings.threads);
  } else {
    made.pass = std::make_unique<Pass>(*made.setup, job_for(made.setup->context, reading.errand.question), load,
                                       settings.threads);
  }
  return passes_.emplace(std::move(key), std::move(made)).first->second;
}

LiveModel::KeptPass& LiveModel::pass_for(Reading& reading) {
  const Weights& current = weights(reading.settings.seed);
  if (!reading.pass || reading.version != readings_version_) reading.pass = &find_pass(reading);
  KeptPass& kept = *reading.pass;
  kept.last_use = ++uses_;
  if (std::exchange(kept.version, version_) != version_) kept.setup->pack(current, model_.codings());
  return kept;
}

double LiveModel::step(const Overrides& overrides, bool carry, Views data) {
  const std::shared_ptr<const Reading> reading = read({Use::Step, {Product::Gradient}}, overrides, data, {});
  reading->require_rows();
  const Settings& settings = reading->settings;
  const Dataset& batch = reading->rows;

  const bool starts = !stepper_ || carry != stepper_key_.second || !same_but_for_rate(overrides, stepper_key_.first) ||
                      !stepper_->takes(batch);
  if (starts) {
    model().train_blocks(overrides);  // refuses a setting that would be ignored
    stepper_ = std::make_unique<Stepper>(set_up(settings, layout_of(batch, model_.codings()), settings.frozen),
                                         settings, carry);
    stepper_key_ = {overrides, carry};
  } else if (stepper_version_ != version_) {
    stepper_->setup().pack(weights(settings.seed), model_.codings());
  }
  try {
    const double error = stepper_->step(batch, settings.learning_rate());
    stepper_version_ = ++version_;
    stepper_is_ahead_ = true;
    if (starts) model();  // later settings follow from its precision
    return error;
  } catch (...) {
    change();  // what the method remembers may be spoilt
    throw;
  }
}

LiveModel::Source LiveModel::predictor_source(const Settings& settings) {
  const Weights& current = weights(settings.seed);
  auto& [setup, code, version, codings_version] = predictors_[machine_of(settings)];
  if (codings_version != codings_version_) {
    const Network& network = model_.network();
    setup = std::make_unique<Setup>(network, pattern_target(network, find_target(settings.cpu), *settings.precision),
                                    settings.settling, current,
                                    no_patterns(network, *settings.precision, model_.codings()));
    if (!code) code = std::make_shared<const PredictorCode>(setup->context);
    codings_version = codings_version_;
  } else if (version != version_) {
    setup->pack(current, setup->data.codings);
  }
  version = version_;
  return {code, *setup};
}

}  // namespace netc
