// Tells perf the names of generated routines, through the file that it reads for a process's JIT.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace netc {

// Each routine is taken to end where the next begins.
void announce_to_perf(const std::map<uint64_t, std::string>& names_by_address);

}  // namespace netc
