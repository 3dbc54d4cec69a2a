#include "runtime/api/cluster.hpp"

namespace netc::api {

Cluster cluster_of(const netc_cluster* given, const CancelFlag* cancel, FloatMode& mode) {
  if (!given) return {};
  if (given->rank < 0 || given->rank >= given->size || !given->sum || !given->gather)
    throw OverrideError("a cluster needs a rank below its size, and both of its functions");
  const auto require = [](bool done) {
    if (!done) fail("error: the processes could not reach each other");
  };
  const auto sum = [=, &mode](void* elements, size_t count, Precision precision) {
    require(mode.call_back(given->sum, given->context, elements, count, bytes_of(precision)));
  };
  const auto gather = [=, &mode](const void* own, size_t size, void* all) {
    require(mode.call_back(given->gather, given->context, own, size, all));
  };
  return {{given->rank, given->size, given->cores, sum, gather}, cancel};
}

void together(const Cluster& cluster, const std::function<void()>& work) {
  if (cluster.alone()) return work();
  try {
    work();
  } catch (...) {
    const netc_status status = refuse_thrown();
    const std::string own = netc_last_error();
    try {
      cluster.share_failure(own);
    } catch (const Error& first) {
      if (status == NETC_FAILED || first.what() != own) throw;
    }
    throw;  // with its own status
  }
  cluster.wait_for_all();
}

}  // namespace netc::api

netc_status netc_cluster_agree(const netc_cluster* cluster, const char* failure) {
  using namespace netc::api;
  return guarded([&](FloatMode& mode) {
    together(cluster_of(not_null(cluster, "cluster"), nullptr, mode), [&] {
      if (failure) throw netc::Error(*failure ? failure : "error: a process failed");
    });
  });
}
