#include "compiler/llvm/profile.hpp"

#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

namespace netc {

void announce_to_perf(const std::map<uint64_t, std::string>& names_by_address) {
  std::string lines;
  for (auto routine = names_by_address.begin(); routine != names_by_address.end();) {
    const auto& [address, name] = *routine++;
    lines +=
        fmt::format("{:x} {:x} {}\n", address, routine == names_by_address.end() ? 1 : routine->first - address, name);
  }
  std::ofstream(fmt::format("/tmp/perf-{}.map", getpid()), std::ios::app) << lines;
}

}  // namespace netc
