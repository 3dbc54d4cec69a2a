// The first-order methods: an epoch is a walk over the batches, with one update after each.
#include <deque>

#include "runtime/run/gradient.hpp"
#include "runtime/run/sharing.hpp"
#include "runtime/train/methods.hpp"

namespace netc {
namespace {

// The numbers that a rule needs for each update.
class Knobs {
 public:
  explicit Knobs(const Settings& settings)
      : adam_(settings.method == MethodKind::Adam),
        mean_(settings.mean),
        full_rate_(settings.learning_rate()),
        decay_(settings.decay),
        cosine_epochs_(settings.cosine ? static_cast<double>(settings.epochs) : 0) {}

  void start(int64_t epoch) {
    rate_ = full_rate_;
    if (cosine_epochs_ > 0) rate_ *= (1 + std::cos(std::numbers::pi * static_cast<double>(epoch) / cosine_epochs_)) / 2;
  }

  void set_for_epoch(Runner& runner) const { runner.set(Knob::Shrink, 1 - rate_ * decay_); }

  void advance(int64_t patterns) {
    scale_ = mean_ && patterns > 1 ? 1 / static_cast<double>(patterns) : 1;
    first_bias_ *= adam_first_decay;
    second_bias_ *= adam_second_decay;
  }

  // `length` is that of the batch's summed gradient.
  void clip(double length, double most) { scale_ *= std::min(1.0, most / (scale_ * length + 1e-6)); }

  void set(Runner& runner) const {
    runner.set(Knob::Scale, scale_);
    runner.set(Knob::Rate, adam_ ? rate_ / (1 - first_bias_) : rate_);
    if (adam_) runner.set(Knob::Sharpness, 1 / std::sqrt(1 - second_bias_));
  }

  double plain_step() const { return -rate_ * scale_; }
  void set_rate(double rate) { full_rate_ = rate; }
  void transfer(Archive& archive) { archive(first_bias_, second_bias_); }

 private:
  bool adam_, mean_;
  double full_rate_, decay_, cosine_epochs_;
  double rate_ = 0, scale_ = 1, first_bias_ = 1, second_bias_ = 1;
};

class Descent : public Method {
 public:
  Descent(const Setup& setup, const Settings& settings)
      : moments(setup.data.precision, settings.rule().moments() * setup.layout.size, "the method's moments"),
        knobs(settings),
        layout_(setup.layout),
        moment_count_(settings.rule().moments()) {}

  void transfer(Archive& archive) override {
    knobs.transfer(archive);
    WeightVector(layout_).transfer(archive, moments, moment_count_);
  }

  void set_rate(double rate) override { knobs.set_rate(rate); }

 protected:
  Reals moments;
  alignas(128) Knobs knobs;

 private:
  alignas(128) const ParameterLayout& layout_;
  int moment_count_;
};

// One pattern at a time. The update is part of the same code, so the gradient never goes to memory.
// Each process of a cluster does it all, and on one thread, so that all get the same bits.
class OnLine : public Descent {
 public:
  OnLine(Setup& setup, const Settings& settings)
      : Descent(setup, settings),
        shared_(setup.compile(Query{.goal = Query::Goal::Step, .training = true, .rule = settings.rule()}, 1,
                              setup.cluster.alone() ? settings.threads : 1)),
        crew_(shared_.threads),
        runner_(shared_.program, {setup.parameters.at(), nullptr, moments.at(), &setup.data, &crew_}) {}

  void advance(Batch patterns, Place& place, int64_t updates) override {
    knobs.start(place.epoch);
    knobs.set_for_epoch(runner_);
    patterns = patterns.part(place.item, updates);
    double error = place.error;
    auto start_next = [&, left = patterns.size()]() mutable {
      if (left == 0) return;
      --left;
      knobs.advance(1);
      knobs.set(runner_);
      crew_.start_round();
    };
    start_next();
    runner_.run(patterns, [&] {
      crew_.end_round();
      error += runner_.sum(0);
      start_next();
    });
    place.error = error;
    place.patterns = place.item += patterns.size();
  }

 private:
  SharedProgram shared_;
  Team crew_;
  Runner runner_;
};

using Sparse = GradientPass::Options::Sparse;

// Only plain descent leaves a weight alone whose slope is 0.
Sparse sparseness(const Network& network, const Settings& settings) {
  constexpr int64_t many_classes = 256;
  const auto is_wide = [](const Field& field) { return !field.is_target && field.classes >= many_classes; };
  if (std::ranges::none_of(network.signature.fields, is_wide)) return Sparse::Never;
  const bool plain = settings.method == MethodKind::GradientDescent && settings.momentum == 0 && settings.decay == 0;
  return plain && !settings.clip ? Sparse::Apart : Sparse::Gathered;
}

// A program that each thread runs on its own run of the weights.
struct RunProgram {
  RunProgram(const Job& job, const Setup& setup, const ParameterLayout& run, GradientPass& gradient,
             const Reals& moments)
      : program(setup.compile(job, 1, 1).program) {
    const int threads = gradient.division().threads;
    for (int thread = 0; thread < threads; ++thread) {
      const int64_t start = run.weights_offset + thread * run.share_length(threads);
      runners.emplace_back(program, Shared{setup.parameters.at(start), gradient.block().at(start), moments.at(start)});
    }
  }

  Program program;
  std::vector<Runner> runners;
};

// The threads split each batch between them, and then the weights.
class Batched : public Descent {
 public:
  Batched(Setup& setup, const Settings& settings, int64_t batch)
      : Descent(setup, settings),
        data_(setup.data),
        cluster_(setup.cluster),
        weights_(setup.parameters),
        batch_(batch),
        window_(settings.window),
        clip_(settings.clip.value_or(0)),
        sparse_(sparseness(setup.context.network, settings)),
        gradient_(setup,
                  {settings.mode, true, load_of(setup.data, batch, settings.window), settings.threads, sparse_}) {
    const Division division = gradient_.division();
    for (const ParameterLayout& run : update_runs(gradient_.sparsity().dense_runs, division, setup.data.precision))
      updates_.emplace_back(update_job(setup.context, run, settings.rule(), division), setup, run, gradient_, moments);
    if (window_ != Settings::all) states_.resize(data_.sequences.size() * gradient_.state_size());
    if (settings.clip) norm_.emplace(norm_job(setup.context, division), setup, setup.layout, gradient_, moments);
  }

  void advance(Batch patterns, Place& place, int64_t updates) override {
    knobs.start(place.epoch);
    for (RunProgram& update : updates_) {
      for (Runner& runner : update.runners) knobs.set_for_epoch(runner);
    }
    for (; updates > 0 && place.item < patterns.size(); --updates) {
      Batch batch = patterns.part(place.item, batch_);
      if (window_ != Settings::all) batch.window = {place.step, place.step + window_, states_.data()};
      update(batch, place);
      if (window_ != Settings::all) {
        place.step += window_;
        batch.window = {place.step};
        if (patterns_in(data_, batch) > 0) continue;
      }
      place.item += batch.size();
      place.step = 0;
    }
    own_items_ = place.step > 0 ? cluster_.share(patterns.part(place.item, batch_)).items : std::span<const uint32_t>();
  }

  void transfer(Archive& archive) override {
    Descent::transfer(archive);
    const auto own_items = std::exchange(own_items_, std::nullopt);
    if (own_items && !archive.reading() && !cluster_.alone() && !states_.empty()) pool_states(*own_items);
    archive.fixed(states_);
  }

 private:
  // Each process has those of its own share of the batch that is under way.
  void pool_states(std::span<const uint32_t> own_items) {
    const int64_t size = gradient_.state_size();
    Elements pooled(states_.size());
    for (const uint32_t item : own_items) std::copy_n(&states_[item * size], size, &pooled[item * size]);
    cluster_.sum(pooled);
    states_ = std::move(pooled);
  }

  void update(const Batch& batch, Place& place) {
    const int64_t patterns = patterns_in(data_, batch);
    place.error += gradient_.run(batch);
    place.patterns += patterns;
    knobs.advance(patterns);
    if (sparse_ == Sparse::Gathered) gradient_.gather_sparse();
    if (norm_) knobs.clip(gradient_length(), clip_);
    gradient_.team().run([this, now = knobs](int share) {
      for (RunProgram& update : updates_) {
        now.set(update.runners[share]);
        update.runners[share].run();
      }
    });
    sparse_ == Sparse::Apart ? gradient_.add_sparse(knobs.plain_step(), weights_) : gradient_.clear_sparse();
  }

  double gradient_length() {
    gradient_.team().run([&](int share) { norm_->runners[share].run(); });
    squares_.clear();
    for (Runner& runner : norm_->runners) runner.read(0, 0, squares_);
    return std::sqrt(std::accumulate(squares_.begin(), squares_.end(), 0.0));
  }

  const Dataset& data_;
  const Cluster& cluster_;
  Reals& weights_;
  int64_t batch_, window_;
  double clip_;
  Sparse sparse_;
  Elements states_;                                     // from one window to the next
  std::optional<std::span<const uint32_t>> own_items_;  // none while every process has all the states
  GradientPass gradient_;
  std::deque<RunProgram> updates_;
  std::optional<RunProgram> norm_;
  Elements squares_;
};

}  // namespace

bool is_on_line(const Network& network, const Settings& settings, int64_t batch) {
  return batch == 1 && settings.mode == Mode::Reverse && !settings.clip && !network.recurrent && !network.settles &&
         sparseness(network, settings) != Sparse::Apart;
}

std::unique_ptr<Method> make_descent(Setup& setup, const Settings& settings, int64_t items) {
  const int64_t batch = std::min(settings.batch, items);
  if (is_on_line(setup.context.network, settings, batch)) return std::make_unique<OnLine>(setup, settings);
  return std::make_unique<Batched>(setup, settings, batch);
}

}  // namespace netc
