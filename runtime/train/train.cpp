#include "runtime/train/train.hpp"

#include <chrono>
#include <future>

#include "runtime/train/divergence.hpp"
#include "runtime/train/methods.hpp"

namespace netc {
namespace {

using Clock = std::chrono::steady_clock;
using Terms = EvaluationPass::Terms;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

class Trainer {
 public:
  Trainer(const Block& block, Training& result)
      : block_(block),
        setup_(block.setup),
        settings_(block.settings),
        result_(result),
        repeated_(repeated_items(setup_.data, settings_)),
        items_(repeated_.empty() ? setup_.data.training : repeated_),
        all_{items_, {settings_.seed, Random::Use::Evaluation}},
        held_out_data_(block.validation_file ? *block.validation_file : setup_.data),
        held_out_{block.validation_file ? held_out_data_.training : held_out_data_.validation, all_.keys},
        earlier_(result.epochs),
        best_(setup_.data.precision, validates() ? setup_.layout.size : 0, "the best weights"),
        sound_weights_(setup_.data.precision, setup_.layout.size, "the weights"),
        progress_{block.index, block.count, settings_.method, 0, settings_.epochs} {}

  void run() {
    start();
    try {
      result_.stopped = run_epochs();
    } catch (const Cancelled&) {
      result_.stopped = Stop::Cancelled;
    } catch (const Breakdown& problem) {
      report({epochs_->place().epoch + 1, problem.what()});
    } catch (const NotSettled& problem) {
      fail("training went wrong in epoch {}:\n{}", earlier_ + epochs_->place().epoch + 1, problem.what());
    }
    if (result_.stopped != Stop::Cancelled) {
      finish();
    } else if (block_.save_checkpoint) {
      save_checkpoint();
    }
    keep_best();
    result_.train_seconds += seconds_since(start_);
  }

 private:
  bool validates() const { return held_out_.size() > 0; }
  // By the first process's clock, so that all cut the epochs alike.
  double seconds() const { return setup_.cluster.firsts(seconds_since(start_)); }
  bool is_last() const { return block_.index + 1 == block_.count; }
  double validation_error() { return evaluation_->error(held_out_data_, held_out_, Terms::OfData); }

  void start() {
    Archive archive(block_.resume);
    if (!block_.resume.empty()) transfer_run(archive);
    const Clock::time_point compiling = Clock::now();
    compile();
    result_.compile_seconds += seconds_since(compiling);

    start_ = Clock::now();
    if (!block_.resume.empty()) {
      transfer_block(archive);
      note_sound_state();
    } else if (validates() && earlier_ > 0) {
      // The weights that the block is handed may stay the best.
      note_validation(validation_error(), result_.best_epoch > 0 ? result_.best_epoch : earlier_);
    }
    if (!validates()) result_.best_epoch = 0;
  }

  void compile() {
    std::future<void> beside;
    if (is_last() || validates() || settings_.until) {
      const Load load = load_of(setup_.data, std::max(all_.size(), held_out_.size()));
      const bool known =
          setup_.programs->knows(setup_.request(evaluation_query(setup_.context.network), load, settings_.threads));
      beside = std::async(settings_.threads == 1 || known ? std::launch::deferred : std::launch::async,
                          [this, load] { evaluation_.emplace(setup_, load, settings_.threads); });
    }
    sound_weights_.copy_from(setup_.parameters);
    epochs_.emplace(setup_, settings_, items_, earlier_, block_.cancel);
    if (beside.valid()) beside.get();
  }

  void transfer_run(Archive& archive) {
    double seconds = result_.train_seconds + progress_.seconds;
    archive(earlier_, result_.epochs, result_.best_epoch, result_.compile_seconds, seconds);
    if (archive.reading()) result_.train_seconds = seconds;
    result_.curve.transfer(archive);
  }

  void transfer_block(Archive& archive) {
    archive(best_error_, stale_epochs_);
    const WeightVector vector(setup_.layout);
    // Starting a method may have changed the weights that the checkpoint gave.
    if (archive.reading()) setup_.parameters.copy_from(sound_weights_);
    if (archive.reading() && validates()) best_.copy_from(setup_.parameters);
    if (validates()) vector.transfer(archive, best_);
    epochs_->transfer(archive);
  }

  void save_checkpoint() {
    require_unchanged(setup_.data);
    if (unsound_weight(setup_)) diagnose();
    Archive archive;
    transfer_run(archive);
    transfer_block(archive);
    block_.save_checkpoint(archive.take());
  }

  // Epochs are cut into slices, so that a long one can be watched and stopped at no cost to each update.
  Stop run_epochs() {
    constexpr double short_slice = 0.01, long_slice = 0.05;
    for (int64_t updates = 1; epochs_->place().epoch < settings_.epochs;) {
      if (block_.cancel && block_.cancel->load(std::memory_order_relaxed)) return Stop::Cancelled;
      const std::optional<double> ended = epochs_->advance(updates);
      const Place& place = epochs_->place();
      progress_.epoch = place.epoch;
      progress_.epoch_ended = ended.has_value();
      progress_.part = ended ? 0 : static_cast<double>(place.patterns) / patterns_;
      progress_.error = ended ? *ended : place.error / static_cast<double>(place.patterns);
      if (!std::isfinite(progress_.error)) diagnose();
      const std::optional<Stop> stop = ended ? end_epoch() : std::nullopt;

      const double before = std::exchange(progress_.seconds, seconds());
      if (progress_.seconds - before < short_slice && !ended) updates *= 2;
      if (progress_.seconds - before > long_slice) updates = divide_up(updates, 2);
      const bool goes_on = !setup_.cluster.any(block_.on_progress && !block_.on_progress(progress_));
      if (stop && (goes_on || is_last())) return *stop;
      if (stop) epochs_->skip_rest();
      if (!goes_on) return Stop::Cancelled;
      if (progress_.seconds >= next_chore_) do_chores();
    }
    return Stop::Epochs;
  }

  std::optional<Stop> end_epoch() {
    ++result_.epochs;
    if (validates()) note_validation(progress_.validation_error.emplace(validation_error()), result_.epochs);
    result_.curve.add({result_.epochs, progress_.error, progress_.validation_error.value_or(NAN)});
    // The running error is free, but it is of weights that have moved on since.
    if (settings_.until && progress_.error <= *settings_.until &&
        evaluation_->error(setup_.data, all_, Terms::All) <= *settings_.until)
      return Stop::Until;
    if (epochs_->method().converged()) return Stop::Converged;
    if (settings_.patience && stale_epochs_ >= *settings_.patience) return Stop::Patience;
    if (progress_.epoch == settings_.epochs) return Stop::Epochs;
    return std::nullopt;
  }

  void note_validation(double error, int64_t epoch) {
    if (!(error < best_error_)) return void(++stale_epochs_);
    best_error_ = error;
    best_.copy_from(setup_.parameters);
    result_.best_epoch = epoch;
    stale_epochs_ = 0;
  }

  void keep_best() {
    if (best_error_ < INFINITY) setup_.parameters.copy_from(best_);
  }

  // What is done by the clock, and so must change no result.
  void do_chores() {
    constexpr double least_gap = 1, work_per_chore = 200;
    require_unchanged(setup_.data);
    if (progress_.seconds >= next_sound_state_) {
      if (unsound_weight(setup_)) diagnose();
      note_sound_state();
      const double now = seconds();
      next_sound_state_ = now + std::max(least_gap, work_per_chore * (now - progress_.seconds));
    }
    if (block_.save_checkpoint && progress_.seconds >= next_checkpoint_) {
      save_checkpoint();
      next_checkpoint_ = seconds() + block_.checkpoint_seconds;
    }
    progress_.seconds = seconds();
    next_chore_ = block_.save_checkpoint ? std::min(next_sound_state_, next_checkpoint_) : next_sound_state_;
  }

  // The other methods take no step to weights that are not sound, so there is nothing to run again.
  void note_sound_state() {
    if (!settings_.follows_rule()) return;
    Archive archive;
    epochs_->transfer(archive);
    sound_state_ = archive.take();
    sound_weights_.copy_from(setup_.parameters);
  }

  [[noreturn]] void diagnose() {
    const Place place = epochs_->place();
    const int64_t epoch = place.epoch + (place.patterns > 0 ? 1 : 0);
    if (!settings_.follows_rule()) report({epoch, unsound_value(setup_, epochs_->patterns(), true)});
    setup_.parameters.copy_from(sound_weights_);
    if (sound_state_.empty()) {
      epochs_.emplace(setup_, settings_, items_, earlier_, nullptr);
    } else {
      Archive archive(sound_state_);
      epochs_->transfer(archive);
    }
    const std::optional<Fault> fault = find_fault(setup_, settings_, *epochs_, epoch);
    report(fault ? *fault : Fault{epoch, unsound_weight(setup_).value_or("the error is not finite")});
  }

  [[noreturn]] void report(const Fault& fault) const {
    const char* advice =
        settings_.method <= MethodKind::Adam ? "a lower `rate`, `clip` or `scaled` inputs" : "other starting weights";
    fail(
        "error: training went wrong in epoch {}: {}\n  hint: try {}, and check that no logarithm, root or quotient "
        "leaves its domain",
        earlier_ + fault.epoch, fault.cause, advice);
  }

  void finish() {
    require_unchanged(setup_.data);
    require_unchanged(held_out_data_);
    if (unsound_weight(setup_)) diagnose();
    if (!is_last()) return;
    keep_best();
    result_.training = evaluation_->evaluate(setup_.data, all_, Terms::All);
    if (!std::isfinite(result_.training.error)) report({epochs_->place().epoch, unsound_value(setup_, all_, false)});
    if (validates()) result_.validation = evaluation_->evaluate(held_out_data_, held_out_, Terms::OfData);
    const FlushDenormals flush;
    result_.standard_errors = epochs_->method().standard_errors(epochs_->patterns());
  }

  const Block& block_;
  Setup& setup_;
  const Settings& settings_;
  Training& result_;
  const std::vector<uint32_t> repeated_;
  const std::span<const uint32_t> items_;
  const Batch all_;
  const Dataset& held_out_data_;
  const Batch held_out_;
  const double patterns_ = static_cast<double>(patterns_in(setup_.data, all_));
  int64_t earlier_;
  std::optional<EvaluationPass> evaluation_;
  std::optional<Epochs> epochs_;

  Reals best_;
  double best_error_ = INFINITY;
  int64_t stale_epochs_ = 0;

  // To find a fault from. With no state, the weights are those that the block started with.
  Reals sound_weights_;
  std::string sound_state_;

  Progress progress_;
  Clock::time_point start_;
  double next_chore_ = 0, next_sound_state_ = 1, next_checkpoint_ = block_.checkpoint_seconds;
};

}  // namespace

std::string_view name_of(Stop stop) {
  constexpr std::array<std::string_view, 5> names = {"epochs", "until", "patience", "converged", "cancelled"};
  return names[static_cast<size_t>(stop)];
}

void train(const Block& block, Training& result) { Trainer(block, result).run(); }

}  // namespace netc
