// Turns the loop IR into machine code that this process can call.
#pragma once

#include <memory>

#include "compiler/loops/routine.hpp"

namespace netc {

struct Border;

using Regions = std::array<void*, region_count>;

// An entry of a module. One with no routines does nothing.
class Function {
 public:
  using Pointer = void (*)(void*, void*, void*, void*, void*, void*, void*);
  Function(Pointer pointer = nullptr) : pointer_(pointer) {}

  void operator()(const Regions& at) const {
    if (pointer_) pointer_(at[0], at[1], at[2], at[3], at[4], at[5], at[6]);
  }

 private:
  Pointer pointer_;
};

struct ForkedCall {
  void operator()(const Regions& at, int64_t step) const {
    routine(at[0], at[1], at[2], at[3], at[4], at[5], at[6], arguments, step);
  }

  void (*routine)(void*, void*, void*, void*, void*, void*, void*, const int64_t* arguments, int64_t step);
  const int64_t* arguments;
};

// What a Fork finds at its address.
struct Forker {
  void (*run)(const Forker& self, const ForkedCall* calls, int64_t count, const Regions& at, int64_t step);
  void* threads;
};

// Owns the code, and frees it.
class MachineCode {
 public:
  // With a border, the code also has its functions.
  explicit MachineCode(const Module& module, const Border* border = nullptr);
  MachineCode(MachineCode&&) noexcept;
  MachineCode& operator=(MachineCode&&) noexcept;
  ~MachineCode();

  Function entry(size_t index) const { return entries_[index]; }
  void* address_of(const std::string& name) const;

 private:
  struct Jit;
  std::unique_ptr<Jit> jit_;
  std::vector<Function> entries_;
};

std::string llvm_text(const Module& module);
std::string assembly_text(const Module& module);

// Flushes denormals to zero in this thread for as long as it lives. Adam's moments decay into them, and many
// processors take a hundred times as long over each.
class FlushDenormals {
 public:
  FlushDenormals();
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals();

 private:
  uint64_t saved_;
};

}  // namespace netc
