#include "runtime/data/allowance.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <thread>
#include <vector>

#include <sched.h>
#include <sys/resource.h>

namespace netc {
namespace {

using Path = std::filesystem::path;

// The numbers that follow `key` in one of the kernel's files, or that start it.
std::vector<double> kernel_figures(const Path& path, std::string_view key = {}) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  return {std::istream_iterator<double>(file), {}};
}

double kernel_figure(const Path& path, std::string_view key, double otherwise) {
  const std::vector<double> figures = kernel_figures(path, key);
  return figures.empty() ? otherwise : figures[0];
}

// The folders of the process's control groups and of all above them, whose limits hold too. In the second version of
// control groups one tree serves every controller; in the first, each has its own.
std::vector<Path> control_groups(const Path& root, const std::string& controller) {
  std::vector<Path> folders;
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string number, names, own;
       std::getline(file, number, ':') && std::getline(file, names, ':') && std::getline(file, own);) {
    if (!names.empty() && ("," + names + ",").find("," + controller + ",") == std::string::npos) continue;
    folders.push_back(root / "sys/fs/cgroup" / (names.empty() ? "" : controller));
    for (const Path& part : Path(own).relative_path()) folders.push_back(folders.back() / part);
  }
  return folders;
}

}  // namespace

double available_memory(const Path& root) {
  double bytes = 1024 * kernel_figure(root / "proc/meminfo", "MemAvailable:", INFINITY);
  for (const auto& [resource, used] : {std::pair(RLIMIT_DATA, "VmData:"), std::pair(RLIMIT_AS, "VmSize:")}) {
    if (rlimit limit = {}; getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      bytes = std::min(bytes,
                       static_cast<double>(limit.rlim_cur) - 1024 * kernel_figure(root / "proc/self/status", used, 0));
  }
  for (const Path& group : control_groups(root, "memory")) {
    for (const auto& [limit, used] :
         {std::pair("memory.max", "anon"), std::pair("memory.limit_in_bytes", "total_rss")}) {
      if (const double most = kernel_figure(group / limit, {}, INFINITY); most < 0x1p62)
        bytes = std::min(bytes, most - kernel_figure(group / "memory.stat", used, 0));
    }
  }
  return bytes;
}

int usable_cores(const Path& root) {
  double cores = std::thread::hardware_concurrency();
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
  for (const Path& group : control_groups(root, "cpu")) {
    if (const std::vector<double> quota = kernel_figures(group / "cpu.max"); quota.size() == 2)
      cores = std::min(cores, quota[0] / quota[1]);
    if (const double quota = kernel_figure(group / "cpu.cfs_quota_us", {}, -1); quota > 0)
      cores = std::min(cores, quota / kernel_figure(group / "cpu.cfs_period_us", {}, quota));
  }
  return std::max(static_cast<int>(std::lround(cores)), 1);
}

}  // namespace netc
