// Checks what a C caller passes, and puts it in the library's terms.
#pragma once

#include "runtime/api/guard.hpp"
#include "runtime/host/named.hpp"

namespace netc::api {

Overrides read_options(const netc_option* options, size_t count);

// Views that stay valid for as long as it and the caller's elements do.
class GivenArrays {
 public:
  GivenArrays(const netc_array* arrays, size_t count);

  Views views;

 private:
  void add(const netc_array& array);
  void gather_labels(ArrayView& view);

  std::vector<std::vector<std::string_view>> labels_;
};

}  // namespace netc::api
