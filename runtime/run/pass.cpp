#include "runtime/run/pass.hpp"

namespace netc {

Pass::Pass(const Setup& setup, const Job& job, Load load, int threads) : Pass(setup, share_out(job, load, threads)) {}

Pass::Pass(const Setup& setup, SharedProgram scheduled)
    : setup_(setup),
      program_(std::move(scheduled.schedule)),
      has_totals_(std::ranges::count(program_.schedule.results, Region::Gradient, &Layout::region) > 0),
      team_(scheduled.shares) {
  constexpr int64_t most_tiles_in_f32 = 256;
  const Precision precision = setup_.data.precision;
  const int64_t size = setup_.layout.size;
  for (const Layout& result : program_.schedule.results) {
    if (result.region != Region::Gradient) sizes_.push_back(size_of(result.shape) / result.shape.back());
  }
  direction_ = {precision, size, "the direction"};
  for (int k = 0; k < scheduled.shares; ++k) {
    Reals gradient(precision, has_totals_ ? size : 0, "the gradient");
    shares_.push_back(
        {Runner(program_, {setup_.parameters.at(), gradient.at(), direction_.at()}), std::move(gradient)});
    if (has_totals_) shares_.back().runner.drain_every(most_tiles_in_f32, [this, k] { add_to_totals(shares_[k]); });
  }
}

Pass::Answers Pass::run(const Dataset& data, Batch batch, const Weights& direction) {
  const ParameterLayout& layout = setup_.layout;
  for (size_t k = 0; k < direction.size(); ++k) direction_.set(layout.weight(k), direction[k]);
  Answers answers;
  for (const int64_t size : sizes_) {
    require_memory(static_cast<double>(data.rows) * static_cast<double>(size * sizeof(double)), "the results");
    answers.by_row.emplace_back(data.rows * size);
  }

  const FlushDenormals flush;
  team_.run([&](int k) {
    shares_[k].runner.use(data);
    run_share(shares_[k], batch.share(k, team_.shares()), answers);
  });

  for (size_t k = 0; has_totals_ && k < setup_.context.network.signature.weights.size(); ++k) {
    answers.totals.emplace_back(size_of(layout.weight(k).shape));
    for (const Share& share : shares_) {
      auto total = answers.totals[k].begin();
      layout.weight(k).for_each_position([&](int64_t position) { *total++ += share.totals[position]; });
    }
  }
  return answers;
}

void Pass::run_share(Share& share, Batch batch, Answers& answers) const {
  share.totals.assign(has_totals_ ? setup_.layout.weights_offset + setup_.layout.weights_size : 0, 0);
  if (batch.size() == 0) return;
  share.runner.run(batch, [&] {
    for (size_t k = 0; k < sizes_.size(); ++k) share.runner.read_by_row(k, answers.by_row[k].data());
  });
  add_to_totals(share);
}

void Pass::add_to_totals(Share& share) {
  for (size_t k = 0; k < share.totals.size(); ++k) share.totals[k] += share.gradient.get(k);
}

}  // namespace netc
