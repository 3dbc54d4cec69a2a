#include "runtime/train/descent.hpp"

#include "runtime/run/gradient.hpp"

namespace netc {
namespace {

// The numbers that a rule needs for each update.
class Knobs {
 public:
  explicit Knobs(const Settings& settings)
      : adam_(settings.rule.method == UpdateRule::Method::Adam),
        mean_(settings.mean),
        rate_(settings.learning_rate()) {}

  void advance(int64_t patterns) {
    scale_ = mean_ && patterns > 1 ? 1 / static_cast<double>(patterns) : 1;
    first_bias_ *= adam_first_decay;
    second_bias_ *= adam_second_decay;
  }

  void set(Runner& runner) const {
    runner.set(Knob::Scale, scale_);
    runner.set(Knob::Rate, adam_ ? rate_ / (1 - first_bias_) : rate_);
    if (adam_) runner.set(Knob::Sharpness, 1 / std::sqrt(1 - second_bias_));
  }

 private:
  bool adam_, mean_;
  double rate_, scale_ = 1, first_bias_ = 1, second_bias_ = 1;
};

Reals moments_for(const Setup& setup, const UpdateRule& rule) {
  return {setup.data.precision, rule.moments() * setup.layout.size, "the method's moments"};
}

// One pattern at a time. The update is part of the same code, so the gradient never goes to memory.
class OnLine : public Method {
 public:
  OnLine(Setup& setup, const Settings& settings)
      : program_(
            schedule(job_for(setup.context, {.goal = Query::Goal::Step, .training = true, .rule = settings.rule}), 1)),
        moments_(moments_for(setup, settings.rule)),
        runner_(program_, {setup.parameters.at(), nullptr, moments_.at(), &setup.data}),
        knobs_(settings) {}

  double epoch(Batch patterns) override {
    double error = 0;
    for (int64_t k = 0; k < patterns.size(); ++k) {
      knobs_.advance(1);
      knobs_.set(runner_);
      runner_.run(patterns.part(k, 1), [&] { error += runner_.sum(0); });
    }
    return error;
  }

 private:
  Program program_;
  Reals moments_;
  Runner runner_;
  Knobs knobs_;
};

// The threads split each batch between them, and then the weights.
class Batched : public Method {
 public:
  Batched(Setup& setup, const Settings& settings, int64_t batch)
      : data_(setup.data),
        batch_(batch),
        window_(settings.window),
        gradient_(setup, {settings.mode, true, load_of(setup.data, batch, settings.window), settings.threads}),
        update_(schedule(update_job(setup.context, settings.rule, gradient_.team().shares()), 1)),
        moments_(moments_for(setup, settings.rule)),
        knobs_(settings) {
    if (window_ != Settings::all) states_.resize(data_.sequences.size() * gradient_.state_size());
    const int shares = gradient_.team().shares();
    for (int share = 0; share < shares; ++share) {
      const int64_t start = share * setup.layout.share_length(shares);
      updaters_.emplace_back(update_,
                             Shared{setup.parameters.at(start), gradient_.block().at(start), moments_.at(start)});
    }
  }

  double epoch(Batch patterns) override {
    double error = 0;
    for (int64_t first = 0; first < patterns.size(); first += batch_) {
      Batch batch = patterns.part(first, batch_);
      if (window_ == Settings::all) {
        error += update(batch, patterns_in(data_, batch));
        continue;
      }
      for (batch.window = {0, window_, states_.data()}; const int64_t steps = patterns_in(data_, batch);) {
        error += update(batch, steps);
        batch.window.first = std::exchange(batch.window.last, batch.window.last + window_);
      }
    }
    return error;
  }

 private:
  double update(Batch batch, int64_t patterns) {
    const double error = gradient_.run(batch);
    knobs_.advance(patterns);
    gradient_.team().run([&](int share) {
      knobs_.set(updaters_[share]);
      updaters_[share].run();
    });
    return error;
  }

  const Dataset& data_;
  int64_t batch_, window_;
  Elements states_;  // from one window to the next
  GradientPass gradient_;
  Program update_;
  Reals moments_;
  std::vector<Runner> updaters_;
  Knobs knobs_;
};

}  // namespace

std::unique_ptr<Method> make_descent(Setup& setup, const Settings& settings, int64_t patterns) {
  const int64_t batch = std::min(settings.batch, patterns);
  const Network& network = setup.context.network;
  if (batch == 1 && settings.mode == Mode::Reverse && !network.recurrent && !network.settles)
    return std::make_unique<OnLine>(setup, settings);
  return std::make_unique<Batched>(setup, settings, batch);
}

}  // namespace netc
