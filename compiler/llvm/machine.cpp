#include "compiler/llvm/machine.hpp"

#include <cassert>
#include <mutex>

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/Transforms/Scalar.h>

#include "compiler/llvm/emit.hpp"
#include "compiler/llvm/jit.hpp"
#include "grammar/error.hpp"

namespace netc {
namespace {

const llvm::Target& backend() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
  });
  std::string problem;
  const llvm::Target* found = llvm::TargetRegistry::lookupTarget(llvm::sys::getProcessTriple(), problem);
  if (!found) fail("cannot generate code for this machine: {}", problem);
  return *found;
}

std::unique_ptr<llvm::MCSubtargetInfo> describe(const Target& target) {
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      backend().createMCSubtargetInfo(llvm::sys::getProcessTriple(), target.cpu, target.features));
}

}  // namespace

Target find_target(const std::string& cpu) {
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  Target target;
  if (cpu == "native") {
    llvm::SubtargetFeatures features;
    for (const auto& feature : host) features.AddFeature(feature.first(), feature.second);
    target = {.cpu = llvm::sys::getHostCPUName().str(), .features = features.getString()};
  } else if (describe({})->isCPUStringValid(cpu)) {
    target = {.cpu = cpu};
  } else {
    fail("there is no processor named {}; try native or x86-64-v3", quote(cpu));
  }

  const auto description = describe(target);
  if (description->getTargetTriple().isAArch64()) {
    target.vector_registers = 32;
    target.has_fma = true;
    return target;
  }
  const auto has = [&](llvm::StringRef feature) { return description->checkFeatures(("+" + feature).str()); };
  if (!has("64bit")) fail("{} is not a 64-bit processor", quote(cpu));
  for (const auto& feature : description->getAllProcessorFeatures()) {
    const auto known = host.find(feature.Key);
    if (known != host.end() && !known->second && description->hasFeature(feature.Value)) {
      fail("this machine cannot run code for {}: it lacks {}", quote(cpu), feature.Key);
    }
  }
  target.has_masks = has("avx512vl");
  target.has_fma = has("fma");
  target.vector_bytes = target.has_masks ? 64 : has("avx2") ? 32 : 16;
  target.vector_registers = target.has_masks ? 32 : 16;
  return target;
}

std::unique_ptr<llvm::TargetMachine> make_machine(const Target& target) {
  llvm::TargetOptions options;
  // Products are fused where the loop IR says so and nowhere else, so a recomputed value always has the same bits.
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      backend().createTargetMachine(llvm::sys::getProcessTriple(), target.cpu, target.features, options,
                                    llvm::Reloc::PIC_, llvm::CodeModel::Small, llvm::CodeGenOptLevel::Less));
}

std::unique_ptr<llvm::Module> translate(const Module& module, llvm::TargetMachine& machine,
                                        llvm::LLVMContext& context) {
  auto result = std::make_unique<llvm::Module>("netc", context);
  result->setTargetTriple(machine.getTargetTriple().str());
  result->setDataLayout(machine.createDataLayout());
  emit(module, *result);
  assert(!llvm::verifyModule(*result, &llvm::errs()));

  // The scheduler has done what the usual pipeline would, which takes as long as code generation itself.
  llvm::legacy::PassManager passes;
  passes.add(llvm::createEarlyCSEPass(/*UseMemorySSA=*/false));
  passes.run(*result);
  return result;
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
  const auto translated = translate(module, *machine, context);
  llvm::SmallString<0> text;
  {
    llvm::raw_svector_ostream out(text);
    llvm::legacy::PassManager passes;
    machine->addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::AssemblyFile);
    passes.run(*translated);
  }
  return std::string(text);
}

}  // namespace netc
