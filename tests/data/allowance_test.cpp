// The limits of control groups, from files laid out as the kernel's are.
#include "runtime/data/allowance.hpp"

#include "tests/data/scratch.hpp"

namespace netc {
namespace {

struct KernelFiles : Scratch {
  KernelFiles(std::initializer_list<std::pair<const char*, const char*>> files) {
    for (const auto& [name, contents] : files) {
      std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
      write(name, contents);
    }
  }
};

TEST_CASE("a limit holds from any group above the process's own") {
  const KernelFiles files = {{"proc/self/cgroup", "0::/jobs/mine\n"},
                             {"sys/fs/cgroup/jobs/cpu.max", "120000 100000\n"},
                             {"sys/fs/cgroup/jobs/memory.max", "5000\n"},
                             {"sys/fs/cgroup/jobs/memory.stat", "anon 1000\nfile 3000\n"},
                             {"sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n"},
                             {"sys/fs/cgroup/jobs/mine/memory.max", "max\n"}};
  CHECK(usable_cores(files.path("")) == 1);
  CHECK(available_memory(files.path("")) == 4000);
}

TEST_CASE("a container sees its own group of the first version as the top one") {
  const KernelFiles files = {{"proc/self/cgroup", "4:memory:/docker/a\n3:cpuset:/\n2:cpu,cpuacct:/docker/a\n0::/\n"},
                             {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                             {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"},
                             {"sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n"},
                             {"sys/fs/cgroup/memory/memory.stat", "rss 10\ntotal_rss 2000\n"}};
  CHECK(usable_cores(files.path("")) == 1);
  CHECK(available_memory(files.path("")) == 3000);
}

TEST_CASE("groups without limits take nothing away") {
  const KernelFiles files = {{"proc/self/cgroup", "4:memory:/\n2:cpu:/\n"},
                             {"proc/meminfo", "MemTotal: 9 kB\nMemAvailable: 2 kB\n"},
                             {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                             {"sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"}};
  CHECK(usable_cores(files.path("")) == usable_cores(files.path("nothing")));
  CHECK(available_memory(files.path("")) == 2048);
}

}  // namespace
}  // namespace netc
