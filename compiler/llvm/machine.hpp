// LLVM's description of a target, and the few passes that run before code generation.
#pragma once

#include <memory>

#include "compiler/loops/routine.hpp"

namespace llvm {
class LLVMContext;
class Module;
class Target;
class TargetMachine;
}  // namespace llvm

namespace netc {

struct Border;

// Each back end is set up when it is first asked for.
const llvm::Target& backend_for(const std::string& triple);
std::string triple_of(const Target& target);
std::unique_ptr<llvm::TargetMachine> make_machine(const Target& target);

std::unique_ptr<llvm::Module> make_module(llvm::TargetMachine& machine, llvm::LLVMContext& context);
// Adds the border's functions, after those of the module itself.
void emit_border(const Module& module, const Border& border, llvm::Module& into);
void tidy(llvm::Module& module);

// All those steps: the module in LLVM's IR, ready for code generation.
std::unique_ptr<llvm::Module> translate(const Module& module, llvm::TargetMachine& machine, llvm::LLVMContext& context,
                                        const Border* border = nullptr);

enum class FileKind { Assembly, Object };
std::string generate_file(llvm::Module& module, llvm::TargetMachine& machine, FileKind kind);

}  // namespace netc
