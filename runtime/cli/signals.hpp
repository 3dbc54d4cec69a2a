// Ctrl-C, SIGTERM and SIGPIPE.
#pragma once

#include <atomic>

namespace netc::cli {

inline constexpr int interrupted_status = 130;

// Thrown by a command that was asked to stop, once it has put its work away.
struct Interrupted {};

// From here on, Ctrl-C and SIGTERM end the process at once, and a closed pipe is an error of the write.
void handle_signals();

// From here on they only set stop_request(), unless they come again after a while.
void defer_interrupts();
const std::atomic<bool>& stop_request();

}  // namespace netc::cli
