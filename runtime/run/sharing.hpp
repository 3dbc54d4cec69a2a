// Chooses how many threads work on a batch, and whether they split its patterns or its kernels.
#pragma once

#include "compiler/pipeline.hpp"
#include "runtime/run/cluster.hpp"

namespace netc {

inline constexpr double cycles_to_update_a_vector = 8;

struct SharedSchedule : Division {
  Schedule schedule;
};

// With `threads` 0, takes as many as pay for their meetings. `cycles_after` is work that they will then share.
SharedSchedule share_out(const Job& job, Load batch, int threads, const Cluster& cluster = {}, double cycles_after = 0);

// The runs of weights that the threads update, each cut into equal parts. Together they cover `dense` once.
std::vector<ParameterLayout> update_runs(std::span<const ParameterLayout> dense, Division division,
                                         Precision precision);

}  // namespace netc
