#include "runtime/run/sharing.hpp"

namespace netc {
namespace {

// All times are in cycles.
class Choice {
 public:
  Choice(const Job& job, Load batch, const Cluster& cluster, double cycles_after)
      : job_(job), scheduler_(job), batch_(batch), cluster_(cluster), after_(cycles_after) {
    for (const auto& [root, place] : job.results) {
      if (place.region == Region::Gradient) gradient_vectors_ += static_cast<double>(place.size) / lanes();
    }
  }

  SharedSchedule make(int threads) && {
    threads = std::min<int>(threads, ParameterLayout::most_shares);
    const int64_t each = divide_up(batch_.width, threads > 0 ? threads : shares_that_pay());
    const auto shares = static_cast<int>(divide_up(batch_.width, each));
    if (const Crew crew = crew_that_beats(shares, threads); crew.threads > 1)
      return {{crew.threads, 1}, std::move(scheduler_).schedule(batch_, crew)};
    return {{shares, shares}, std::move(scheduler_).schedule({each, batch_.steps})};
  }

 private:
  int lanes() const { return job_.target.lanes(job_.precision); }
  Load share(int shares) const { return {divide_up(batch_.width, shares), batch_.steps}; }

  // Each share's gradient crosses to another core, and the new weights cross back.
  double overhead() const {
    constexpr double meetings = 6000;
    return meetings + Crew().crossing * gradient_vectors_;
  }

  int shares_that_pay() {
    const double whole = scheduler_.cycles(batch_) + after_;
    const int64_t widest =
        scheduler_.tile(batch_).lanes == LanesAre::Patterns ? divide_up(2 * batch_.width, lanes()) : batch_.width;
    int shares = cluster_.threads_for(std::min((whole / overhead() + 1) / 2, static_cast<double>(widest)));

    // Small shares may leave vectors half empty, or wait for their own results. A busy machine would pay for that in
    // full.
    constexpr double most_waste = 1.1;
    while (shares > 1 && shares * scheduler_.cycles(share(shares)) + after_ > most_waste * whole) shares /= 2;
    return std::min<int>(shares, ParameterLayout::most_shares);
  }

  // Of one thread, if none does.
  Crew crew_that_beats(int shares, int threads) {
    constexpr double least_for_a_thread = 30000;
    if (!job_.takes_crew || threads == 1) return {};
    const double update = std::max(after_, cycles_to_update_a_vector * gradient_vectors_);
    const int most =
        threads > 0 ? threads : cluster_.threads_for((scheduler_.latency(batch_) + update) / least_for_a_thread);

    constexpr double worth_more_cores = 0.95;
    Crew best;
    const double usual = scheduler_.latency(share(shares)) + update / shares;
    double least = shares > 1 ? usual + overhead() : worth_more_cores * usual;
    for (Crew crew = {std::min<int>(most, ParameterLayout::most_shares)}; crew.threads > 1; crew.threads /= 2) {
      const double found = scheduler_.latency(batch_, crew) + update / crew.threads + crew.meeting;
      if (found < least) std::tie(best, least) = std::pair(crew, found);
    }
    return best;
  }

  const Job& job_;
  Scheduler scheduler_;
  Load batch_;
  const Cluster& cluster_;
  double after_, gradient_vectors_ = 0;
};

}  // namespace

SharedSchedule share_out(const Job& job, Load batch, int threads, const Cluster& cluster, double cycles_after) {
  return Choice(job, cluster.share(batch), cluster, cycles_after).make(threads);
}

std::vector<ParameterLayout> update_runs(std::span<const ParameterLayout> dense, Division division,
                                         Precision precision) {
  std::vector<ParameterLayout> runs;
  int64_t done = 0;  // equal parts reach a little past the end of their run
  for (const ParameterLayout& layout : dense) {
    const auto add_run_until = [&](int64_t end) {
      done = std::max(done, layout.weights_offset);
      if (done >= end) return;
      ParameterLayout& run = runs.emplace_back(layout);
      run.weights_offset = done;
      run.weights_size = end - done;
      done += division.threads * run.share_length(division.threads);
    };
    // Each thread of a crew has a part of every large weight in its cache, so such a weight ends a run.
    const int64_t end = layout.weights_offset + layout.weights_size, large = large_weight_bytes / bytes_of(precision);
    for (const uint32_t k : layout.trained) {
      const Layout& weight = layout.weight(k);
      const int64_t after = weight.offset + weight.size;
      if (division.shares < division.threads && weight.size >= large && after + large <= end) add_run_until(after);
    }
    add_run_until(end);
  }
  return runs;
}

}  // namespace netc
