// What stands between C and the library: exceptions become statuses, and each side keeps its floating-point mode.
#pragma once

#include <cfenv>
#include <memory>

#include "netc/netc.h"
#include "runtime/train/settings.hpp"

namespace netc::api {

// Sets this thread's last error without allocating, and so cuts a long one short.
netc_status refuse(netc_status status, std::string_view message);
// For the exception that is being handled.
netc_status refuse_thrown();

// The default mode, for as long as it lives: a host's rounding or traps must not reach folded constants.
class FloatMode {
 public:
  FloatMode() { take_over(FE_DFL_MODE); }
  FloatMode(const FloatMode&) = delete;
  ~FloatMode() { hand_back(); }

  // Calls a host's function in the host's mode. Says whether it gave other than 0.
  template <class Callback, class... Arguments>
  bool call_back(Callback callback, Arguments... arguments) {
    femode_t own;
    fegetmode(&own);
    hand_back();
    const auto resume = [&own](FloatMode* mode) { mode->take_over(&own); };
    const std::unique_ptr<FloatMode, decltype(resume)> until_return(this, resume);
    return callback(arguments...) != 0;
  }

 private:
  // These are several times as quick as taking and restoring a whole std::fenv_t.
  void take_over(const femode_t* own) {
    fegetmode(&hosts_mode_);
    hosts_flags_ = std::fetestexcept(FE_ALL_EXCEPT);
    fesetmode(own);
  }
  void hand_back() const {
    if (const int raised = std::fetestexcept(FE_ALL_EXCEPT); raised != hosts_flags_) {
      std::feraiseexcept(hosts_flags_ & ~raised);
      std::feclearexcept(FE_ALL_EXCEPT & ~hosts_flags_);
    }
    fesetmode(&hosts_mode_);
  }

  femode_t hosts_mode_;
  int hosts_flags_;
};

template <class Work>
netc_status guarded(Work work) noexcept {
  FloatMode mode;
  try {
    work(mode);
    return NETC_OK;
  } catch (...) {
    return refuse_thrown();
  }
}

template <class T>
T* not_null(T* pointer, std::string_view name) {
  return pointer ? pointer : throw OverrideError(fmt::format("`{}` is a null pointer", name));
}

// For a function whose last argument receives what `make` returns.
template <class Handle, class Make>
netc_status hand_out(Handle** place, Make make) noexcept {
  if (!place) return refuse(NETC_MISUSED, "error: the place for the result is a null pointer");
  *place = nullptr;
  return guarded([&](FloatMode&) { *place = make().release(); });
}

}  // namespace netc::api
