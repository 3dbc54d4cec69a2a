#include "runtime/api/guard.hpp"

namespace netc::api {
namespace {

// Two, since even the first use of a string that has a destructor would allocate.
thread_local std::array<char, 256> brief_error = {};
thread_local const char* last_error = "";

netc_status refuse_in_full(netc_status status, const char* prefix, const char* message) {
  thread_local std::string full_error;
  try {
    last_error = full_error.assign(prefix).append(message).c_str();
    return status;
  } catch (const std::bad_alloc&) {
    return refuse(status, message);
  }
}

// The standard library quotes a path just as it is.
netc_status refuse_foreign(const std::exception& problem) {
  try {
    return refuse_in_full(NETC_FAILED, "error: ", abridged(printable(problem.what())).c_str());
  } catch (const std::bad_alloc&) {
    return refuse(NETC_NO_MEMORY, "error: out of memory");
  }
}

}  // namespace

netc_status refuse(netc_status status, std::string_view message) {
  brief_error[message.copy(brief_error.data(), brief_error.size() - 1)] = '\0';
  last_error = brief_error.data();
  return status;
}

netc_status refuse_thrown() {
  try {
    throw;
  } catch (const OverrideError& problem) {
    return refuse_in_full(NETC_MISUSED, "error: ", problem.what());
  } catch (const Error& problem) {
    return refuse_in_full(NETC_FAILED, "", problem.what());
  } catch (const std::bad_alloc&) {
    return refuse(NETC_NO_MEMORY, "error: out of memory");
  } catch (const std::exception& problem) {
    return refuse_foreign(problem);
  } catch (...) {
    return refuse(NETC_FAILED, "error: a callback threw an exception");
  }
}

}  // namespace netc::api

const char* netc_last_error() { return netc::api::last_error; }
const char* netc_version() { return NETC_VERSION; }
