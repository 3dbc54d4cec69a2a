// A netc_cluster on MPI's collectives. A fault in MPI itself ends all processes, as is its default.
#include "runtime/mpi/module.hpp"

#include <algorithm>
#include <climits>
#include <thread>

#include <mpi.h>

namespace {

int sum(void* /*context*/, void* elements, size_t count, size_t element_size) {
  for (size_t done = 0; done < count; done += INT_MAX) {
    MPI_Allreduce(MPI_IN_PLACE, static_cast<char*>(elements) + done * element_size,
                  static_cast<int>(std::min<size_t>(count - done, INT_MAX)),
                  element_size == sizeof(float) ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  return 1;
}

int gather(void* /*context*/, const void* own, size_t size, void* all) {
  const auto count = static_cast<int>(size);
  return size <= INT_MAX && MPI_Allgather(own, count, MPI_BYTE, all, count, MPI_BYTE, MPI_COMM_WORLD) == MPI_SUCCESS;
}

int processes_on_this_machine() {
  MPI_Comm machine = MPI_COMM_NULL;
  int size = 1;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &size);
  MPI_Comm_free(&machine);
  return size;
}

}  // namespace

netc_cluster netc_mpi_start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  netc_cluster cluster = {.sum = sum, .gather = gather};
  MPI_Comm_rank(MPI_COMM_WORLD, &cluster.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &cluster.size);
  cluster.cores = std::max(static_cast<int>(std::thread::hardware_concurrency()) / processes_on_this_machine(), 1);
  return cluster;
}

void netc_mpi_stop() { MPI_Finalize(); }
