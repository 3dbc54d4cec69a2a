// What this process may use of the machine.
#pragma once

#include <filesystem>

namespace netc {

// In bytes, within the limits of the machine, the control groups and the process. `root` holds `proc` and `sys`.
double available_memory(const std::filesystem::path& root = "/");

// By the process's affinity and its control groups' quotas. Half a core is worth a thread.
int usable_cores(const std::filesystem::path& root = "/");

}  // namespace netc
