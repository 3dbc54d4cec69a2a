#include "runtime/data/memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

#include <sys/mman.h>

#include "grammar/error.hpp"

namespace netc {
namespace {

constexpr size_t mebibyte = 1 << 20;
constexpr size_t huge_page = 2 * mebibyte;

// The word after `key` in one of the kernel's files, or its first word.
std::optional<double> kernel_figure(const std::string& path, std::string_view key = {}) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  double figure = 0;
  return file >> figure ? std::optional(figure) : std::nullopt;
}

std::filesystem::path own_control_group() {
  std::ifstream file("/proc/self/cgroup");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("0::")) return line.substr(3);
  }
  return "/";
}

double available_memory() {
  double bytes = kernel_figure("/proc/meminfo", "MemAvailable:").value_or(std::numeric_limits<double>::max()) * 1024;
  for (std::filesystem::path group = own_control_group();; group = group.parent_path()) {
    const std::string prefix = "/sys/fs/cgroup" + group.string() + "/memory.";
    if (const auto limit = kernel_figure(prefix + "max")) {
      bytes = std::min(bytes, *limit - kernel_figure(prefix + "stat", "anon").value_or(0));
    }
    if (!group.has_relative_path()) return bytes;
  }
}

}  // namespace

void require_memory(double bytes, std::string_view what) {
  if (bytes <= 4 * mebibyte) return;  // not worth the system calls
  if (const double available = available_memory(); bytes > available) {
    fail("{} needs {:.0f} MiB more memory, but only {:.0f} MiB is available", what, bytes / mebibyte,
         available / mebibyte);
  }
}

Pages::~Pages() {
  if (data_) munmap(data_, size_);
}

void Pages::resize(size_t bytes, std::string_view what) {
  // The kernel aligns a mapping for huge pages only if its size is a multiple of theirs.
  const size_t unit = bytes < huge_page ? 4096 : huge_page;
  const size_t size = (std::max<size_t>(bytes, 1) + unit - 1) / unit * unit;
  if (size > size_) require_memory(size - size_, what);
  void* data = data_ ? mremap(data_, size_, size, MREMAP_MAYMOVE)
                     : mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) fail("{} needs {} MiB of memory, which the system refused", what, size / mebibyte);
  if (unit == huge_page) madvise(data, size, MADV_HUGEPAGE);
  data_ = data;
  size_ = size;
}

}  // namespace netc
