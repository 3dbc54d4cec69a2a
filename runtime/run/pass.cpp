#include "runtime/run/pass.hpp"

#include <cassert>

namespace netc {

Pass::Pass(const Setup& setup, const Job& job, Load load, int threads)
    : Pass(setup, setup.compile(job, load, threads)) {}

Pass::Pass(const Setup& setup, SharedProgram scheduled)
    : setup_(setup),
      program_(std::move(scheduled.program)),
      has_totals_(std::ranges::count(program_.schedule.results, Region::Gradient, &Layout::region) > 0),
      team_(scheduled.shares) {
  assert(setup_.layout.by_columns.empty());
  const Precision precision = setup_.data.precision;
  const int64_t size = setup_.layout.size;
  for (const Layout& result : program_.schedule.results) {
    if (result.region != Region::Gradient) sizes_.push_back(size_of(result.shape) / result.shape.back());
  }
  for (size_t k = 0; has_totals_ && k < setup_.context.network.signature.weights.size(); ++k) {
    Layout weight = setup_.layout.weight(k);
    const std::optional<size_t> axis = weight.contiguous_axis();
    Rows& rows = weight_rows_.emplace_back(Rows{axis ? std::exchange(weight.shape[*axis], 1) : 1});
    weight.for_each_position([&](int64_t first) { rows.starts.push_back(first); });
    if (const int64_t whole = rows.length * std::ssize(rows.starts);
        whole == rows.starts.back() + rows.length - rows.starts[0])
      rows = {whole, {rows.starts[0]}};
  }
  direction_ = {precision, size, "the direction"};
  for (int k = 0; k < scheduled.shares; ++k) {
    Reals gradient(precision, has_totals_ ? size : 0, "the gradient");
    shares_.push_back(
        {Runner(program_, {setup_.parameters.at(), gradient.at(), direction_.at()}), std::move(gradient)});
    if (has_totals_)
      shares_.back().runner.drain_into([this, k, size] { shares_[k].gradient.add_to(shares_[k].totals, 0, size); });
  }
}

Pass::Answers Pass::run(const Dataset& data, const Batch& batch, const Weights& direction) {
  const ParameterLayout& layout = setup_.layout;
  for (size_t k = 0; k < direction.size(); ++k) direction_.set(layout.weight(k), direction[k]);
  Answers answers;
  answers.by_row.reserve(sizes_.size());
  for (const int64_t size : sizes_) {
    require_memory(static_cast<double>(data.rows) * static_cast<double>(size * sizeof(double)), "the results");
    answers.by_row.emplace_back(data.rows * size);
  }

  const FlushDenormals flush;
  team_.run([&](int k) {
    shares_[k].runner.use(data);
    run_share(shares_[k], batch.share(k, team_.shares()), answers);
  });

  answers.totals.reserve(weight_rows_.size());
  for (const Rows& rows : weight_rows_) {
    Elements& total = answers.totals.emplace_back();
    for (const Share& share : shares_) {
      if (!share.totals.empty()) rows.add(share.totals.data(), total);
      if (!share.has_run) continue;
      setup_.data.precision == Precision::F32 ? rows.add(static_cast<const float*>(share.gradient.at()), total)
                                              : rows.add(static_cast<const double*>(share.gradient.at()), total);
    }
  }
  return answers;
}

void Pass::run_share(Share& share, const Batch& batch, Answers& answers) const {
  share.totals.clear();
  share.has_run = batch.size() > 0;
  if (!share.has_run) return;
  share.runner.run(batch, [&] {
    for (size_t k = 0; k < sizes_.size(); ++k) share.runner.read_by_row(k, answers.by_row[k].data());
  });
}

}  // namespace netc
