#include "runtime/cli/signals.hpp"

#include <atomic>
#include <csignal>
#include <ctime>

#include <unistd.h>

namespace netc::cli {
namespace {

// A handler can reach nothing but globals.
std::atomic<bool> deferred = false, requested = false;
std::atomic<double> first_request = 0;
std::atomic<netc_model*> running = nullptr;

void on_interrupt(int /*signal*/) {
  constexpr double echo_seconds = 1;  // `timeout` and many job runners send each signal twice
  timespec time = {};
  clock_gettime(CLOCK_MONOTONIC, &time);
  const double now = static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  if (!deferred || (requested && now - first_request > echo_seconds)) _exit(interrupted_status);
  if (!requested) first_request = now;
  requested = true;
  netc_cancel(running);
}

void on_lost_page(int /*signal*/) {
  constexpr std::string_view message = "error: a data file was cut short, or became unreadable, while it was in use\n";
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

}  // namespace

void handle_signals() {
  struct sigaction action = {};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGBUS, on_lost_page);
}

DeferredInterrupts::DeferredInterrupts(netc_model* model) {
  running = model;
  deferred = true;
}

DeferredInterrupts::~DeferredInterrupts() { running = nullptr; }

}  // namespace netc::cli
