// A file as read-only memory, whose pages the system fetches and drops as it needs.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <sys/stat.h>

namespace netc::reading {

class MappedFile {
 public:
  // Null for what cannot be mapped, such as a pipe.
  static std::shared_ptr<const MappedFile> open(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return bytes_; }
  void require_unchanged() const;

 private:
  explicit MappedFile(const std::string& path);

  std::string path_;
  int descriptor_;
  struct stat status_{};
  std::string_view bytes_;
};

}  // namespace netc::reading
