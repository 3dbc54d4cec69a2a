#include "compiler/llvm/machine.hpp"

#include <cassert>
#include <mutex>

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Scalar.h>

#include "compiler/llvm/emit.hpp"
#include "compiler/llvm/jit.hpp"
#include "grammar/error.hpp"

namespace netc {
namespace {

#define NETC_BACKEND(NAME)              \
  [] {                                  \
    LLVMInitialize##NAME##TargetInfo(); \
    LLVMInitialize##NAME##Target();     \
    LLVMInitialize##NAME##TargetMC();   \
    LLVMInitialize##NAME##AsmPrinter(); \
  }

void register_backend(const llvm::Triple& triple) {
  static std::once_flag x86, aarch64, arm;
  if (triple.isX86()) return std::call_once(x86, NETC_BACKEND(X86));
  if (triple.isAArch64()) return std::call_once(aarch64, NETC_BACKEND(AArch64));
  std::call_once(arm, NETC_BACKEND(ARM));
}

}  // namespace

const llvm::Target& backend_for(const std::string& triple) {
  static std::mutex registry;  // LLVM's list of back ends has no lock of its own
  const std::lock_guard lock(registry);
  register_backend(llvm::Triple(triple));
  std::string problem;
  const llvm::Target* found = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!found) fail("error: cannot generate code for {}: {}", quote(triple), problem);
  return *found;
}

std::string triple_of(const Target& target) {
  return target.triple.empty() ? llvm::sys::getProcessTriple() : target.triple;
}

std::unique_ptr<llvm::TargetMachine> make_machine(const Target& target) {
  llvm::TargetOptions options;
  // Products are fused where the loop IR says so and nowhere else, so a recomputed value always has the same bits.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  const std::string triple = triple_of(target);
  const auto relocation = llvm::Triple(triple).isArmMClass() ? llvm::Reloc::Static : llvm::Reloc::PIC_;
  return std::unique_ptr<llvm::TargetMachine>(backend_for(triple).createTargetMachine(
      triple, target.cpu, target.features, options, relocation, llvm::CodeModel::Small, llvm::CodeGenOptLevel::Less));
}

std::unique_ptr<llvm::Module> make_module(llvm::TargetMachine& machine, llvm::LLVMContext& context) {
  auto result = std::make_unique<llvm::Module>("netc", context);
  result->setTargetTriple(machine.getTargetTriple().str());
  result->setDataLayout(machine.createDataLayout());
  return result;
}

// The scheduler has done what the usual pipeline would, which takes as long as code generation itself.
void tidy(llvm::Module& module) {
  assert(!llvm::verifyModule(module, &llvm::errs()));
  llvm::legacy::PassManager passes;
  passes.add(llvm::createEarlyCSEPass(/*UseMemorySSA=*/false));
  passes.run(module);
}

std::unique_ptr<llvm::Module> translate(const Module& module, llvm::TargetMachine& machine, llvm::LLVMContext& context,
                                        const Border* border) {
  auto result = make_module(machine, context);
  emit(module, *result);
  if (border) emit_border(module, *border, *result);
  tidy(*result);
  return result;
}

std::string generate_file(llvm::Module& module, llvm::TargetMachine& machine, FileKind kind) {
  llvm::SmallString<0> bytes;
  {
    llvm::raw_svector_ostream out(bytes);
    llvm::legacy::PassManager passes;
    machine.addPassesToEmitFile(
        passes, out, nullptr,
        kind == FileKind::Object ? llvm::CodeGenFileType::ObjectFile : llvm::CodeGenFileType::AssemblyFile);
    passes.run(module);
  }
  return std::string(bytes);
}

std::string llvm_text(const Module& module) {
  llvm::LLVMContext context;
  std::string text;
  llvm::raw_string_ostream(text) << *translate(module, *make_machine(module.target), context);
  return text;
}

std::string assembly_text(const Module& module) {
  llvm::LLVMContext context;
  const auto machine = make_machine(module.target);
  return generate_file(*translate(module, *machine, context), *machine, FileKind::Assembly);
}

}  // namespace netc
