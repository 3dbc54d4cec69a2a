#include "runtime/cli/terminal.hpp"

#include <cstring>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "netc/netc.hpp"

namespace netc::cli {
namespace {

void require_written(bool written) {
  if (written) return;
  if (errno == EPIPE) throw ClosedPipe();
  throw Error(NETC_FAILED, fmt::format("error: cannot write the results: {}", std::strerror(errno)));
}

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

void print(std::string_view results) {
  require_written(std::fwrite(results.data(), 1, results.size(), stdout) == results.size());
}

void flush_results() { require_written(std::fflush(stdout) == 0); }

void note(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

Terminal::Terminal()
    : interactive(isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb"),
      coloured(interactive && environment("NO_COLOR").empty()) {}

int Terminal::width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string Terminal::paint(Ink ink, std::string_view text) const {
  return coloured ? fmt::format("\033[{}m{}\033[0m", static_cast<int>(ink), text) : std::string(text);
}

}  // namespace netc::cli
