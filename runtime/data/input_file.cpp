#include "runtime/data/input_file.hpp"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "grammar/error.hpp"

namespace netc::reading {

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "<stdin>" : printable(path)), file_(nullptr, gzclose) {
  const int descriptor =
      path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("{}: cannot open the file: {}", name_, std::generic_category().message(errno));
  file_.reset(gzdopen(descriptor, "rb"));
  if (!file_) {
    close(descriptor);
    throw std::bad_alloc();
  }
  gzbuffer(file_.get(), 1 << 15);

  std::string head(8, '\0');
  head.resize(read(head));
  head_ = head;
}

size_t InputFile::read(std::span<char> buffer) {
  size_t count = head_.copy(buffer.data(), buffer.size());
  head_.erase(0, count);
  count += gzfread(buffer.data() + count, 1, buffer.size() - count, file_.get());

  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) fail("{}: cannot read the file: {}", name_, std::generic_category().message(errno));
  if (status != Z_OK) fail("{}: the gzip file is {}", name_, status == Z_BUF_ERROR ? "cut short" : "damaged");
  return count;
}

}  // namespace netc::reading
