#include "runtime/cli/progress.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace netc::cli {
namespace {

std::string duration_text(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  return seconds < 6000 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

double epochs_done(const Progress& progress) { return static_cast<double>(progress.epoch) + progress.part; }

}  // namespace

ProgressDisplay::~ProgressDisplay() {
  if (bar_shown_) note("\r\033[K");
}

void ProgressDisplay::update(const Progress& progress) {
  constexpr double bar_seconds = 0.1, line_seconds = 2, slowing = 0.1;
  if (!first_ || first_->block != progress.block) {
    first_ = progress;
    next_ = terminal_.interactive ? bar_seconds : line_seconds;
  }
  if (progress.seconds < next_) return;
  if (terminal_.interactive) {
    next_ = progress.seconds + bar_seconds;
    draw_bar(epochs_done(progress) / static_cast<double>(progress.epochs), describe(progress));
  } else {
    next_ = progress.seconds + std::clamp(slowing * progress.seconds, line_seconds, 60.0);  // a log stays short
    note(describe(progress) + "\n");
  }
}

std::string ProgressDisplay::describe(const Progress& progress) const {
  std::string text = progress.blocks > 1 ? fmt::format("{} ", progress.method) : "";
  text += fmt::format("epoch {}/{}", progress.epoch + (progress.epoch_ended ? 0 : 1), progress.epochs);
  if (const double done = epochs_done(progress) - epochs_done(*first_); done > 0) {
    const double left = static_cast<double>(progress.epochs) - epochs_done(progress);
    text += fmt::format("  {} left", duration_text(left * (progress.seconds - first_->seconds) / done));
  }
  text += fmt::format("  error {:#.4g}", progress.error);
  if (!std::isnan(progress.validation_error)) text += fmt::format("  validation {:#.4g}", progress.validation_error);
  return text;
}

// A line that wrapped could not be drawn over.
void ProgressDisplay::draw_bar(double filled, const std::string& text) {
  const int width = Terminal::width() - 1, length = std::clamp(width - 66, 0, 30);
  const auto full = static_cast<int>(std::lround(length * filled));
  note(fmt::format("\r{}{} {:.{}}\033[K", terminal_.paint(Terminal::Ink::Training, fmt::format("{:█<{}}", "", full)),
                   terminal_.paint(Terminal::Ink::Faint, fmt::format("{:░<{}}", "", length - full)), text,
                   std::max(width - length - 1, 0)));
  bar_shown_ = true;
}

}  // namespace netc::cli
