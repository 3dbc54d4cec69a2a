// The processor's floating-point mode.
#include "compiler/llvm/jit.hpp"

namespace netc {
namespace {

#if defined(__x86_64__)
constexpr uint64_t flush_bits = 0x8040;  // MXCSR: flush results, and read denormals as zero
uint64_t read_mode() { return __builtin_ia32_stmxcsr(); }
void write_mode(uint64_t mode) { __builtin_ia32_ldmxcsr(mode); }
#elif defined(__aarch64__)
constexpr uint64_t flush_bits = 1 << 24;  // FPCR.FZ
uint64_t read_mode() {
  uint64_t mode;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void write_mode(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
#error "netc runs on x86-64 and AArch64"
#endif

}  // namespace

FlushDenormals::FlushDenormals() : saved_(read_mode()) { write_mode(saved_ | flush_bits); }
FlushDenormals::~FlushDenormals() { write_mode(saved_); }

}  // namespace netc
