#include "runtime/run/gradient.hpp"

#include "runtime/run/sharing.hpp"

namespace netc {
namespace {

std::pair<SharedProgram, Sparsity> plan_gradient(const Setup& setup, GradientPass::Options options) {
  const Query::Goal goal = options.mode == Mode::Reverse ? Query::Goal::Gradient : Query::Goal::Tangent;
  const Query query = {.goal = goal, .training = options.training};
  using enum GradientPass::Options::Sparse;
  if (options.sparse == Never || options.mode == Mode::Forward || !setup.cluster.alone())
    return {setup.compile(query, options.batch, options.threads), {.dense_runs = {setup.layout}}};
  Job job = job_for(setup.context, query);
  Sparsity sparsity = make_sparse(job, setup.layout, options.batch.width * options.batch.steps.value_or(1));
  if (sparsity.pieces.empty() || options.sparse == Gathered) sparsity.dense_runs = {setup.layout};
  // The update of a whole table can then outweigh the gradient.
  const int64_t vectors =
      options.sparse == Gathered && !sparsity.pieces.empty() ? setup.layout.weights_size / setup.layout.lanes : 0;
  return {setup.compile(job, options.batch, options.threads, cycles_to_update_a_vector * static_cast<double>(vectors)),
          std::move(sparsity)};
}

}  // namespace

GradientPass::GradientPass(const Setup& setup, Options options)
    : GradientPass(setup, options.mode, plan_gradient(setup, options)) {}

GradientPass::GradientPass(const Setup& setup, Mode mode, std::pair<SharedProgram, Sparsity> scheduled)
    : setup_(setup),
      mode_(mode),
      sparsity_(std::move(scheduled.second)),
      program_(std::move(scheduled.first.program)),
      block_(setup.data.precision, scheduled.first.shares * setup.layout.size, "the gradient"),
      team_(scheduled.first.threads) {
  for (int share = 0; share < scheduled.first.shares; ++share) {
    Reals tangent(setup.data.precision, mode == Mode::Forward ? setup.layout.size : 0, "the tangent");
    Shared shared = setup.shared();
    shared.gradient = block_.at(share * setup.layout.size);
    shared.state = tangent.at();
    shared.crew = &team_;
    shares_.push_back({Runner(program_, shared), std::move(tangent)});
    if (mode == Mode::Reverse && setup.data.precision == Precision::F32) {
      shares_.back().runner.drain_into([this, share] { add_to_totals(share); });
    }
  }
}

// One process or thread takes the batch as it is: even a copy of it shows in a small update.
double GradientPass::run(const Batch& batch) {
  const Cluster& cluster = setup_.cluster;
  if (cluster.alone()) return run_own(batch);
  const double error = cluster.sum_of([&] { return run_own(cluster.share(batch)); });
  sum_over_processes();
  return error;
}

void GradientPass::sum_over_processes() {
  const ParameterLayout& layout = setup_.layout;
  for (int share = 1; share < shares(); ++share) block_.move_onto_start(share * layout.size, layout.size);
  setup_.cluster.sum(block_.at(layout.weights_offset), layout.weights_size, setup_.data.precision);
}

double GradientPass::run_own(const Batch& batch) {
  if (shares() > 1)
    return team_.sum([this, batch](int share) { return run_share(share, batch.share(share, shares())); });
  team_.start_round();
  const double error = run_share(0, batch);
  team_.end_round();
  return error;
}

double GradientPass::run_share(int share, const Batch& batch) {
  shares_[share].positions.clear();
  shares_[share].slopes.clear();
  if (batch.size() > 0) return mode_ == Mode::Reverse ? run_backwards(share, batch) : run_forwards(share, batch);
  std::memset(block_.at(share * setup_.layout.size), 0, setup_.layout.size * bytes_of(setup_.data.precision));
  return 0;
}

double GradientPass::run_once(int share, const Batch& batch) {
  Runner& runner = shares_[share].runner;
  double error = 0;
  runner.run(batch, [&] {
    error += runner.sum(0);
    if (!sparsity_.pieces.empty()) collect_sparse(shares_[share]);
  });
  return error;
}

void GradientPass::collect_sparse(Share& share) const {
  for (const SparsePiece& piece : sparsity_.pieces) {
    share.runner.read_all(piece.slopes, share.read);
    share.slopes.insert(share.slopes.end(), share.read.begin(), share.read.end());
    share.runner.read_all(piece.picks, share.read);
    for (auto pick = share.read.begin(); pick != share.read.end();) {
      for (const int64_t position : piece.positions)
        share.positions.push_back(position + static_cast<int64_t>(*pick++) * piece.pick_stride);
    }
  }
}

void GradientPass::add_sparse(double factor, Reals& weights) const {
  for (const Share& share : shares_) {
    for (size_t k = 0; k < share.positions.size(); ++k)
      weights.set(share.positions[k], weights.get(share.positions[k]) + factor * share.slopes[k]);
  }
}

void GradientPass::clear_sparse() {
  for (const Share& share : shares_) {
    for (const int64_t position : share.positions) block_.set(position, 0);
  }
}

void GradientPass::add_to_totals(int share) {
  block_.add_to(shares_[share].totals, share * setup_.layout.size, setup_.layout.size);
}

double GradientPass::run_backwards(int share, const Batch& batch) {
  std::vector<double>& totals = shares_[share].totals;
  totals.clear();
  const double error = run_once(share, batch);
  if (!totals.empty()) add_to_totals(share);
  for (size_t k = 0; k < totals.size(); ++k) block_.set(share * setup_.layout.size + k, totals[k]);
  return error;
}

// One pass for each element of each weight, and a last along no direction. A window's passes all start from the
// states that the last one left, whose tangents are 0.
double GradientPass::run_forwards(int share, const Batch& batch) {
  Share& own = shares_[share];
  const int64_t size = batch.window.states ? state_size() : 0;
  const auto state_of = [&](int64_t k) { return batch.window.states + batch.items[k] * size; };
  own.states.resize(batch.size() * size);
  for (int64_t k = 0; k < batch.size() && size > 0; ++k) std::copy_n(state_of(k), size, &own.states[k * size]);

  for (const uint32_t weight : setup_.layout.trained) {
    setup_.layout.weight(weight).for_each_position([&](int64_t position) {
      double slope = 0;
      own.tangent.set(position, 1);
      own.runner.run(batch, [&] { slope += own.runner.sum(1); });
      own.tangent.set(position, 0);
      block_.set(share * setup_.layout.size + position, slope);
      for (int64_t k = 0; k < batch.size() && size > 0; ++k) std::copy_n(&own.states[k * size], size, state_of(k));
    });
  }
  return run_once(share, batch);
}

Weights GradientPass::gradient() const {
  Weights total = setup_.unpack(block_);
  for (int share = 1; share < shares(); ++share) {
    for (size_t k = 0; k < total.size(); ++k) {
      const Elements part = block_.get(setup_.layout.beside_weight(k, Region::Gradient, share));
      std::ranges::transform(total[k], part, total[k].begin(), std::plus());
    }
  }
  return total;
}

}  // namespace netc
