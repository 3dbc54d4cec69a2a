// Finds what a processor can do, from its name.
#include "compiler/target.hpp"

#include <map>

#include <llvm/ADT/StringMap.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include "compiler/llvm/machine.hpp"
#include "grammar/error.hpp"

namespace netc {
namespace {

std::unique_ptr<llvm::MCSubtargetInfo> describe(const Target& target) {
  const std::string triple = triple_of(target);
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      backend_for(triple).createMCSubtargetInfo(triple, target.cpu, target.features));
}

bool has(const llvm::MCSubtargetInfo& description, llvm::StringRef feature) {
  return description.checkFeatures(("+" + feature).str());
}

Target named(const std::string& triple, const std::string& cpu) {
  Target target = {.triple = triple};
  const llvm::Triple system(triple_of(target));
  if (cpu == "native") {
    if (system.getArch() != llvm::Triple(llvm::sys::getProcessTriple()).getArch())
      fail("error: this machine's processor is not of the kind {}, so `cpu` cannot be native", quote(triple));
    llvm::SubtargetFeatures features;
    for (const auto& feature : llvm::sys::getHostCPUFeatures()) features.AddFeature(feature.first(), feature.second);
    target.cpu = llvm::sys::getHostCPUName().str();
    target.features = features.getString();
    return target;
  }
  if (!describe(target)->isCPUStringValid(cpu)) {
    fail("error: there is no processor named {}; try {}", quote(cpu),
         system.isX86()       ? "native or x86-64-v3"
         : system.isAArch64() ? "generic or cortex-a72"
                              : "cortex-m4");
  }
  target.cpu = cpu;
  return target;
}

Target with_vectors(Target target, Precision precision) {
  const auto description = describe(target);
  const llvm::Triple& system = description->getTargetTriple();
  if (system.isAArch64()) {
    target.vector_registers = 32;
    target.has_fma = true;
  } else if (system.isX86()) {
    if (!has(*description, "64bit")) fail("{} is not a 64-bit processor", quote(target.cpu));
    target.has_masks = has(*description, "avx512vl");
    target.has_fma = has(*description, "fma");
    target.vector_bytes = target.has_masks ? 64 : has(*description, "avx2") ? 32 : 16;
    target.vector_registers = target.has_masks ? 32 : 16;
  } else {
    // LLVM splits each vector into scalars, and two of them keep the pipeline full without much padding.
    target.vector_bytes = 2 * bytes_of(precision);
    target.vector_registers = precision == Precision::F32 ? 16 : 8;
    target.has_fma = has(*description, precision == Precision::F32 ? "vfp4d16sp" : "vfp4d16");
  }
  return target;
}

// A Cortex-M passes floats in its FPU's registers if it has one, as its usual tool chain flags have it.
std::string cortex_triple(const std::string& cpu) {
  const auto description = describe(named("thumbv6m-unknown-none-eabi", cpu));
  if (has(*description, "aclass") || has(*description, "rclass") || !cpu.starts_with("cortex-m"))
    fail("{} is not a Cortex-M processor", quote(cpu));
  const char* version = has(*description, "v8.1m.main") ? "8.1m.main"
                        : has(*description, "v8m.main") ? "8m.main"
                        : has(*description, "v7")       ? (has(*description, "dsp") ? "7em" : "7m")
                        : has(*description, "v8m")      ? "8m.base"
                                                        : "6m";
  return fmt::format("thumbv{}-unknown-none-eabi{}", version, has(*description, "vfp2sp") ? "hf" : "");
}

}  // namespace

Target find_target(const std::string& cpu) {
  const auto find = [&] { return with_vectors(named("", cpu), Precision::F32); };
  if (cpu == "native") {
    static const Target native = find();  // a virtual machine is slow to say what it has
    return native;
  }
  const Target target = find();
  const llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  const auto description = describe(target);
  for (const auto& feature : description->getAllProcessorFeatures()) {
    const auto known = host.find(feature.Key);
    if (known != host.end() && !known->second && description->hasFeature(feature.Value)) {
      fail("error: this machine cannot run code for {}: it lacks {}", quote(cpu), feature.Key);
    }
  }
  return target;
}

Target find_cross_target(const std::string& system, const std::string& cpu, Precision precision) {
  if (system.starts_with("cortex-m")) {
    const std::string processor = !cpu.empty() ? cpu : system == "cortex-m" ? "cortex-m0" : system;
    return with_vectors(named(cortex_triple(processor), processor), precision);
  }
  const std::map<std::string, std::string> short_names = {{"", llvm::sys::getProcessTriple()},
                                                          {"x86-64", "x86_64-linux-gnu"},
                                                          {"x86_64", "x86_64-linux-gnu"},
                                                          {"aarch64", "aarch64-linux-gnu"},
                                                          {"arm64", "aarch64-linux-gnu"}};
  const llvm::Triple triple(llvm::Triple::normalize(short_names.contains(system) ? short_names.at(system) : system));
  if (triple.getArch() == llvm::Triple::arm && cpu.starts_with("cortex-m"))
    return find_cross_target(cpu, cpu, precision);
  const bool is_x86 = triple.getArch() == llvm::Triple::x86_64;
  const bool is_cortex = triple.isArmMClass() && triple.isLittleEndian() && triple.isOSBinFormatELF();
  if (!is_x86 && !is_cortex && triple.getArch() != llvm::Triple::aarch64) {
    fail("error: there is no target named {}; try x86-64, aarch64, cortex-m, cortex-m4, or a triple for one of them",
         quote(system));
  }
  const bool hard_float = triple.getEnvironment() == llvm::Triple::EABIHF;
  const char* plainest = is_x86 ? "x86-64" : !hard_float || !is_cortex ? "generic" : "cortex-m4";
  return with_vectors(named(triple.str(), cpu.empty() ? plainest : cpu), precision);
}

}  // namespace netc
