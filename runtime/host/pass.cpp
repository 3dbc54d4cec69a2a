#include "runtime/host/pass.hpp"

namespace netc {

Pass::Pass(const Setup& setup, const Question& question, Load load, int threads)
    : Pass(setup, question.product, share_out(job_for(setup.context, question), load, threads)) {}

Pass::Pass(const Setup& setup, Product product, SharedProgram scheduled)
    : setup_(setup),
      has_totals_(product >= Product::Reverse),
      program_(std::move(scheduled.schedule)),
      team_(scheduled.shares) {
  constexpr int64_t most_tiles_in_f32 = 256;
  const Precision precision = setup_.data.precision;
  const int64_t size = setup_.layout.size;
  for (const Layout& result : program_.schedule.results) {
    if (result.region != Region::Gradient) sizes_.push_back(size_of(result.shape) / result.shape.back());
  }
  direction_ = {precision, product == Product::Forward || product == Product::Hessian ? size : 0, "the direction"};
  for (int k = 0; k < scheduled.shares; ++k) {
    Reals gradient(precision, has_totals_ ? size : 0, "the gradient");
    shares_.push_back(
        {Runner(program_, {setup_.parameters.at(), gradient.at(), direction_.at()}), std::move(gradient)});
    if (has_totals_) shares_.back().runner.drain_every(most_tiles_in_f32, [this, k] { add_to_totals(shares_[k]); });
  }
}

Pass::Answers Pass::run(const Dataset& data, uint64_t seed, const Weights& direction) {
  const ParameterLayout& layout = setup_.layout;
  for (size_t k = 0; k < direction.size(); ++k) direction_.set(layout.weight(k), direction[k]);
  Answers answers;
  for (const int64_t size : sizes_) {
    require_memory(static_cast<double>(data.rows) * static_cast<double>(size * sizeof(double)), "the results");
    answers.by_row.emplace_back(data.rows * size);
  }

  const Batch all = {data.training, {seed, Random::Use::Evaluation}};
  const FlushDenormals flush;
  team_.run([&](int k) {
    shares_[k].runner.use(data);
    run_share(shares_[k], all.share(k, team_.shares()), answers);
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
  Elements elements;
  share.runner.run(batch, [&] {
    for (size_t k = 0; k < sizes_.size(); ++k) {
      share.runner.for_each_pattern([&](int64_t place, uint32_t row) {
        elements.clear();
        share.runner.read(k, place, elements);
        std::ranges::copy(elements, &answers.by_row[k][row * sizes_[k]]);
      });
    }
  });
  add_to_totals(share);
}

void Pass::add_to_totals(Share& share) {
  for (size_t k = 0; k < share.totals.size(); ++k) share.totals[k] += share.gradient.get(k);
}

Load round_up(Load load) {
  constexpr int64_t many = int64_t{1} << 32;
  const auto next = [](int64_t count, std::initializer_list<int64_t> sizes) {
    return *std::ranges::lower_bound(sizes, count);
  };
  return {next(load.width, {1, 4, 16, 128, 2048, many}),
          load.steps ? std::optional(next(*load.steps, {1, 4, 16, many})) : std::nullopt};
}

}  // namespace netc
