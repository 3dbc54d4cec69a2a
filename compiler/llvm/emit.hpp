// Translates the loop IR into LLVM's, instruction by instruction.
#pragma once

#include "compiler/loops/routine.hpp"

namespace llvm {
class Module;
}

namespace netc {

inline std::string shared_name(size_t index) { return fmt::format("shared.{}", index); }

// Adds a function for each entry, under its name.
void emit(const Module& module, llvm::Module& into);

}  // namespace netc
