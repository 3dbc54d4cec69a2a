#include "runtime/store/files.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <list>
#include <memory>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "grammar/error.hpp"
#include "runtime/data/memory.hpp"

namespace netc {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

[[noreturn]] void fail_to(std::string_view action, const std::string& path, int error = errno) {
  fail("{}: cannot {} the file: {}", printable(path), action, std::generic_category().message(error));
}

// The file that writing to `path` would make or change, even through a link whose target does not exist yet.
fs::path follow_links(const std::string& path) {
  fs::path target = path;
  for (int depth = 0; depth < 40; ++depth) {
    std::error_code not_a_link;
    const fs::path next = fs::read_symlink(target, not_a_link);
    if (not_a_link) return target;
    target = target.parent_path() / next;
  }
  fail_to("write", path, ELOOP);
}

// A new file beside the one that it will replace. It is removed unless it is committed.
class Replacement {
 public:
  explicit Replacement(const std::string& path) : path_(path), target_(follow_links(path)) {
    if (path.empty()) fail("error: the name of the file to write is empty");
    struct stat old{};
    const bool exists = stat(target_.c_str(), &old) == 0;
    if (!exists && errno != ENOENT) fail_to("write", path);
    if (exists && !S_ISREG(old.st_mode)) {
      fail("{}: cannot write there, as it is {}", printable(path),
           S_ISDIR(old.st_mode) ? "a folder" : "not an ordinary file");
    }
    if (exists && access(target_.c_str(), W_OK) != 0) fail_to("write", path);

    std::random_device random;
    temporary_ = target_.parent_path() / fmt::format(".netc-{:08x}{:08x}.tmp", random(), random());
    file_.reset(std::fopen(temporary_.c_str(), "wxe"));
    if (!file_ && errno == ENOENT) {
      fail("{}: cannot write the file: there is no folder {}", printable(path), quote(target_.parent_path().string()));
    }
    if (!file_) fail_to("write", path);
    if (exists) fchmod(fileno(file_.get()), old.st_mode & 0777);
  }
  Replacement(const Replacement&) = delete;
  ~Replacement() { unlink(temporary_.c_str()); }

  void fill(std::string_view contents) {
    if (std::fwrite(contents.data(), 1, contents.size(), file_.get()) != contents.size() ||
        std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0 || std::fclose(file_.release()) != 0) {
      fail_to("write", path_);
    }
  }

  void commit() {
    if (std::rename(temporary_.c_str(), target_.c_str()) != 0) fail_to("write", path_);
    // The new name outlasts a power cut only once its folder is synced, which not every file system can do.
    if (const File folder{std::fopen((target_.parent_path() / ".").c_str(), "re")}) fsync(fileno(folder.get()));
  }

 private:
  std::string path_;
  fs::path target_, temporary_;
  File file_;
};

}  // namespace

std::string read_file(const std::string& path, size_t limit) {
  const File file(std::fopen(path.c_str(), "re"));
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail_to("open", path);

  // A pipe has no size, so it is read in growing blocks. One byte more than is expected shows the end.
  std::string contents;
  for (size_t expected = S_ISREG(status.st_mode) ? status.st_size : 0; expected <= limit;
       expected = std::min(2 * expected + 4096, limit)) {
    const size_t held = contents.size();
    require_memory(expected, printable(path));
    contents.resize(expected + 1);
    contents.resize(held + std::fread(contents.data() + held, 1, contents.size() - held, file.get()));
    if (std::ferror(file.get())) fail_to("read", path);
    if (contents.size() <= expected) return contents;
    if (expected == limit) break;
  }
  fail("{}: the file is larger than the limit of {}", printable(path),
       limit >> 20 ? fmt::format("{} MiB", limit >> 20) : fmt::format("{} bytes", limit));
}

void write_file(const std::string& path, std::string_view contents) { write_files({{path, contents}}); }

void write_files(std::initializer_list<std::pair<std::string, std::string_view>> files) {
  std::list<Replacement> replacements;
  for (const auto& [path, contents] : files) replacements.emplace_back(path).fill(contents);
  for (Replacement& replacement : replacements) replacement.commit();
}

void check_output_path(const std::string& path, std::span<const std::string> inputs) {
  struct stat output{}, input{};
  const bool exists = stat(path.c_str(), &output) == 0;
  for (const std::string& name : inputs) {
    const bool found = (name == "-" ? fstat(STDIN_FILENO, &input) : stat(name.c_str(), &input)) == 0;
    if (exists && found && input.st_dev == output.st_dev && input.st_ino == output.st_ino) {
      fail("{}: cannot write there, as this run reads the same file ({})", printable(path),
           name == "-" ? "as standard input" : printable(name));
    }
  }
  const Replacement trial(path);
}

// The file itself is replaced, so the lock is on its folder, at a byte that its name picks. A folder takes only shared
// locks, so each run takes one and then looks for another's. Where the file system has no locks, nothing is claimed.
OutputClaim::OutputClaim(const std::string& path) {
  const fs::path target = follow_links(path);
  const auto place = static_cast<off_t>(std::hash<std::string>()(target.filename().string()) >> 2);
  struct flock own = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = place, .l_len = 1}, other = own;
  other.l_type = F_WRLCK;
  folder_ = open((target.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (fcntl(folder_, F_OFD_SETLK, &own) != 0 || fcntl(folder_, F_OFD_GETLK, &other) != 0 || other.l_type == F_UNLCK)
    return;
  release();
  fail("{}: error: another run is writing this file\n  hint: wait for it to end, or name another file",
       printable(path));
}

void OutputClaim::release() const {
  if (folder_ < 0) return;
  struct flock all = {.l_type = F_UNLCK};
  fcntl(folder_, F_OFD_SETLK, &all);  // closing is not enough, if a forked child holds a copy
  close(folder_);
}

}  // namespace netc
