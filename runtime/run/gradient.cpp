#include "runtime/run/gradient.hpp"

namespace netc {
namespace {

Job gradient_job(const Setup& setup, GradientPass::Options options) {
  const Query::Goal goal = options.mode == Mode::Reverse ? Query::Goal::Gradient : Query::Goal::Tangent;
  return job_for(setup.context, {.goal = goal, .training = options.training});
}

constexpr int64_t most_tiles_in_f32 = 256;

}  // namespace

GradientPass::GradientPass(const Setup& setup, Options options)
    : GradientPass(setup, options.mode, share_out(gradient_job(setup, options), options.batch, options.threads)) {}

GradientPass::GradientPass(const Setup& setup, Mode mode, SharedProgram scheduled)
    : setup_(setup),
      mode_(mode),
      program_(std::move(scheduled.schedule)),
      block_(setup.data.precision, scheduled.shares * setup.layout.size, "the gradient"),
      team_(scheduled.shares) {
  for (int share = 0; share < scheduled.shares; ++share) {
    Reals tangent(setup.data.precision, mode == Mode::Forward ? setup.layout.size : 0, "the tangent");
    Shared shared = setup.shared();
    shared.gradient = block_.at(share * setup.layout.size);
    shared.state = tangent.at();
    shares_.push_back({Runner(program_, shared), std::move(tangent)});
  }
}

double GradientPass::run(Batch batch) {
  team_.run([&](int share) {
    const Batch part = batch.share(share, team_.shares());
    if (part.size() == 0) {
      shares_[share].error = 0;
      std::memset(block_.at(share * setup_.layout.size), 0, setup_.layout.size * bytes_of(setup_.data.precision));
    } else if (mode_ == Mode::Reverse) {
      run_backwards(share, part);
    } else {
      run_forwards(share, part);
    }
  });
  double error = 0;
  for (const Share& share : shares_) error += share.error;
  return error;
}

double GradientPass::run_once(int share, Batch batch) {
  Runner& runner = shares_[share].runner;
  double error = 0;
  runner.run(batch, [&](int64_t, int64_t count) { error += runner.sum(0, count); });
  return error;
}

void GradientPass::run_backwards(int share, Batch batch) {
  auto& [runner, tangent, totals, error] = shares_[share];
  const int64_t stretch = most_tiles_in_f32 * runner.tile(), start = share * setup_.layout.size;
  if (batch.size() <= stretch || setup_.data.precision == Precision::F64) {
    error = run_once(share, batch);
    return;
  }
  totals.assign(setup_.layout.weights_offset + setup_.layout.weights_size, 0);
  error = 0;
  for (int64_t first = 0; first < batch.size(); first += stretch) {
    error += run_once(share, batch.part(first, stretch));
    for (size_t k = 0; k < totals.size(); ++k) totals[k] += block_.get(start + k);
  }
  for (size_t k = 0; k < totals.size(); ++k) block_.set(start + k, totals[k]);
}

// One pass for each element of each weight.
void GradientPass::run_forwards(int share, Batch batch) {
  Share& own = shares_[share];
  own.error = run_once(share, batch);
  for (size_t k = 0; k < setup_.context.network.signature.weights.size(); ++k) {
    setup_.layout.weight(k).for_each_position([&](int64_t position) {
      double slope = 0;
      own.tangent.set(position, 1);
      own.runner.run(batch, [&](int64_t, int64_t count) { slope += own.runner.sum(1, count); });
      own.tangent.set(position, 0);
      block_.set(share * setup_.layout.size + position, slope);
    });
  }
}

Weights GradientPass::gradient() const {
  Weights total = setup_.unpack(block_);
  for (int share = 1; share < team_.shares(); ++share) {
    for (size_t k = 0; k < total.size(); ++k) {
      const Elements part = block_.get(setup_.layout.beside_weight(k, Region::Gradient, share));
      std::ranges::transform(total[k], part, total[k].begin(), std::plus());
    }
  }
  return total;
}

}  // namespace netc
