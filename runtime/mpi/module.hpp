// What the command looks for in netc-mpi.so.
#pragma once

#include "netc/netc.h"

extern "C" {
// Starts MPI, and gives its world.
NETC_API netc_cluster netc_mpi_start();
NETC_API void netc_mpi_stop();
}
