#include "runtime/data/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "grammar/error.hpp"

namespace netc::reading {

std::shared_ptr<const MappedFile> MappedFile::open(const std::string& path) {
  std::shared_ptr<const MappedFile> file(path == "-" ? nullptr : new MappedFile(path));
  return file && !file->bytes_.empty() ? file : nullptr;
}

MappedFile::MappedFile(const std::string& path)
    : path_(path), descriptor_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (fstat(descriptor_, &status_) != 0 || !S_ISREG(status_.st_mode)) return;
  const void* start = mmap(nullptr, status_.st_size, PROT_READ, MAP_SHARED, descriptor_, 0);
  if (start != MAP_FAILED) bytes_ = {static_cast<const char*>(start), static_cast<size_t>(status_.st_size)};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  if (descriptor_ >= 0) close(descriptor_);
}

void MappedFile::require_unchanged() const {
  struct stat now{};
  if (fstat(descriptor_, &now) != 0 || now.st_size != status_.st_size || now.st_mtim.tv_sec != status_.st_mtim.tv_sec ||
      now.st_mtim.tv_nsec != status_.st_mtim.tv_nsec)
    fail("{}: error: the file changed while it was in use", printable(path_));
}

}  // namespace netc::reading
