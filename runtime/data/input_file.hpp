// The bytes of a file or of standard input, unpacked if they are gzipped.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include <zlib.h>

namespace netc::reading {

class InputFile {
 public:
  explicit InputFile(const std::string& path);

  const std::string& name() const { return name_; }                                    // safe to print
  bool starts_with(std::string_view magic) const { return head_.starts_with(magic); }  // before the first read

  // Fills `buffer`, unless the file ends first, and returns the count.
  size_t read(std::span<char> buffer);

 private:
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string head_;  // read ahead, since a pipe cannot go back
};

}  // namespace netc::reading
