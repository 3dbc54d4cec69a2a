// Whole files: reading one, replacing one atomically, and checking beforehand that it can be replaced.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace netc {

// Fails if the file holds more than `limit` bytes.
std::string read_file(const std::string& path, size_t limit);

// The file gets all of the contents or stays as it was. A symbolic link is followed.
void write_file(const std::string& path, std::string_view contents);

// The same for files that belong together, as paths and contents: none is replaced until all are on the disk.
void write_files(std::initializer_list<std::pair<std::string, std::string_view>> files);

// Fails unless write_file could write `path`, and it is none of `inputs` under any name. An input "-" is standard
// input.
void check_output_path(const std::string& path, std::span<const std::string> inputs);

// Keeps other runs from claiming the same file while it lasts. It leaves no trace, even if the process is killed.
class OutputClaim {
 public:
  explicit OutputClaim(const std::string& path);
  OutputClaim(const OutputClaim&) = delete;
  ~OutputClaim() { release(); }

 private:
  void release() const;

  int folder_;
};

}  // namespace netc
