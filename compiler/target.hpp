// The machine that code is made for.
#pragma once

#include <string>

#include "compiler/shape.hpp"

namespace netc {

struct Target {
  std::string cpu;       // as LLVM names it
  std::string features;  // likewise
  int vector_bytes = 16;
  int vector_registers = 16;
  bool has_masks = false;  // loads and stores of some lanes cost no more than whole ones
  bool has_fma = false;
  std::string triple;  // empty for that of this process

  int lanes(Precision precision) const { return vector_bytes / bytes_of(precision); }
  bool operator==(const Target&) const = default;
};

// `cpu` is "native", or an LLVM name such as "x86-64-v3". Throws if this machine could not run its code.
Target find_target(const std::string& cpu = "native");

// For code that will run elsewhere. `system` is x86-64, aarch64, cortex-m, a Cortex-M processor or a triple, and by
// default that of this process. With no `cpu`, the code runs on every processor of its architecture.
Target find_cross_target(const std::string& system, const std::string& cpu, Precision precision);

}  // namespace netc
