// A host's netc_cluster in the library's terms.
#pragma once

#include "runtime/api/guard.hpp"
#include "runtime/run/cluster.hpp"

namespace netc::api {

// `given` may be null.
Cluster cluster_of(const netc_cluster* given, const CancelFlag* cancel, FloatMode& mode);

// Does the work, which fails in all processes if it fails in one.
void together(const Cluster& cluster, const std::function<void()>& work);

}  // namespace netc::api
