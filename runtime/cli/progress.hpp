// Shows how training is going, on standard error: a bar on a terminal, and otherwise a line now and then.
#pragma once

#include <optional>

#include "netc/netc.hpp"
#include "runtime/cli/terminal.hpp"

namespace netc::cli {

class ProgressDisplay {
 public:
  ProgressDisplay() = default;
  ProgressDisplay(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  void update(const Progress& progress);

 private:
  std::string describe(const Progress& progress) const;
  void draw_bar(double filled, const std::string& text);

  Terminal terminal_;
  bool bar_shown_ = false;
  std::optional<Progress> first_;  // of the block, from which the pace is reckoned
  double next_ = 0;
};

}  // namespace netc::cli
