// LLVM's description of a target, and the few passes that run before code generation.
#pragma once

#include <memory>

#include "compiler/loops/routine.hpp"

namespace llvm {
class LLVMContext;
class Module;
class TargetMachine;
}  // namespace llvm

namespace netc {

std::unique_ptr<llvm::TargetMachine> make_machine(const Target& target);

// The module in LLVM's IR, ready for code generation.
std::unique_ptr<llvm::Module> translate(const Module& module, llvm::TargetMachine& machine, llvm::LLVMContext& context);

}  // namespace netc
