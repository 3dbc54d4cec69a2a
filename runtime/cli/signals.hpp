// Ctrl-C, SIGTERM, and the signals that stand for faults of files.
#pragma once

#include "netc/netc.hpp"

namespace netc::cli {

inline constexpr int interrupted_status = 130;

// Thrown by a command that was asked to stop, once it has put its work away.
struct Interrupted {};

// From here on, Ctrl-C and SIGTERM end the process at once, and a closed pipe is an error of the write.
void handle_signals();

// From here on they only cancel the model's run, for as long as this lives, unless they come again after a while.
class DeferredInterrupts {
 public:
  explicit DeferredInterrupts(netc_model* model);
  DeferredInterrupts(const DeferredInterrupts&) = delete;
  ~DeferredInterrupts();
};

}  // namespace netc::cli
