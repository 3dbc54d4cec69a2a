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
  FloatMode() { fesetmode(FE_DFL_MODE); }
  FloatMode(const FloatMode&) = delete;
  ~FloatMode() { other_.restore(); }

  // Calls a host's function in the host's mode. Says whether it gave other than 0.
  template <class Callback, class... Arguments>
  bool call_back(Callback callback, Arguments... arguments) {
    swap();
    const auto swap_back = [](FloatMode* mode) { mode->swap(); };
    const std::unique_ptr<FloatMode, decltype(swap_back)> until_return(this);
    return callback(arguments...) != 0;
  }

 private:
  // Several times as quick to take and to restore as a whole std::fenv_t.
  class Saved {
   public:
    Saved() { fegetmode(&mode_); }
    void restore() const {
      if (const int since = std::fetestexcept(FE_ALL_EXCEPT) & ~raised_) std::feclearexcept(since);
      fesetmode(&mode_);
    }

   private:
    femode_t mode_;
    int raised_ = std::fetestexcept(FE_ALL_EXCEPT);
  };

  void swap() { std::exchange(other_, {}).restore(); }

  Saved other_;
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
