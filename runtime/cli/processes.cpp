#include "runtime/cli/processes.hpp"

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <dlfcn.h>

#include "runtime/cli/terminal.hpp"
#include "runtime/mpi/module.hpp"

namespace netc::cli {
namespace {

// The first of these variables that is set.
long launcher_figure(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return std::strtol(value, nullptr, 10);
  }
  return 0;
}

// Slurm's tasks may be unrelated jobs, unless it has prepared them for MPI.
bool started_among_several() {
  return launcher_figure({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) > 1 ||
         (std::getenv("PMIX_RANK") && launcher_figure({"SLURM_STEP_NUM_TASKS"}) > 1);
}

void* open_module() {
  const std::filesystem::path own = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::filesystem::path beside = own / "netc-mpi.so", installed = own / NETC_MODULE_FOLDER / "netc-mpi.so";
  return dlopen((exists(beside) ? beside : installed).c_str(), RTLD_NOW | RTLD_GLOBAL);
}

}  // namespace

void Processes::start() {
  if (!started_among_several()) return;
  void* module = open_module();
  if (launcher_figure({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}) != 0) {
    // The first process has the same to say, and a launcher would end it as soon as another had failed.
    if (!module) std::exit(0);
    for (FILE* stream : {stdout, stderr}) std::ignore = std::freopen("/dev/null", "w", stream);
  }
  if (!module) {
    throw Error(NETC_FAILED, "error: netc was started as several processes, but it has no support for MPI here: " +
                                 harmless(dlerror()) +
                                 "\n  hint: install Open MPI and build netc again, or start one process");
  }
  cluster_ = reinterpret_cast<decltype(&netc_mpi_start)>(dlsym(module, "netc_mpi_start"))();
  stop_ = reinterpret_cast<decltype(&netc_mpi_stop)>(dlsym(module, "netc_mpi_stop"));
}

Processes::~Processes() {
  if (stop_) stop_();
}

const netc_cluster* Processes::hand_over() {
  agreed_ = true;
  return cluster_ ? &*cluster_ : nullptr;
}

std::string Processes::share_failure(const std::string& message) {
  if (!cluster_ || std::exchange(agreed_, true)) return message;
  netc_cluster_agree(&*cluster_, message.c_str());
  return netc_last_error();
}

void Processes::finish() {
  if (cluster_ && !std::exchange(agreed_, true)) detail::require(netc_cluster_agree(&*cluster_, nullptr));
}

}  // namespace netc::cli
