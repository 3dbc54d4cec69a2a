#include "runtime/cli/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

namespace netc::cli {
namespace {

using namespace std::chrono_literals;

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", seconds);
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

int terminal_width() {
  winsize size = {};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressDisplay::ProgressDisplay() : terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressDisplay::~ProgressDisplay() {
  if (bar_shown_) std::fputs("\r\033[K", stderr);
}

void ProgressDisplay::update(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (progress.epoch > 1 && now < next_) return;
  next_ = now + (terminal_ ? 100ms : 2s);
  if (progress.epoch == 1) first_epoch_end_ = now;

  std::string text = fmt::format("epoch {}/{}  error {:.5g}", progress.epoch, progress.epochs, progress.error);
  if (progress.validation_error) text += fmt::format("  validation {:.5g}", *progress.validation_error);
  if (progress.epoch > 1) {
    const double each =
        std::chrono::duration<double>(now - first_epoch_end_).count() / static_cast<double>(progress.epoch - 1);
    text += fmt::format("  {} left", duration_text(each * static_cast<double>(progress.epochs - progress.epoch)));
  }
  if (!terminal_) return fmt::print(stderr, "{}\n", text);

  // A line that wrapped could not be drawn over.
  const int width = terminal_width() - 1, length = std::clamp(width - 66, 0, 30);
  const auto filled =
      static_cast<int>(length * static_cast<double>(progress.epoch) / static_cast<double>(progress.epochs));
  fmt::print(stderr, "\r{:█<{}}{:░<{}} {:.{}}\033[K", "", filled, "", length - filled, text,
             std::max(width - length - 1, 0));
  bar_shown_ = true;
}

}  // namespace netc::cli
