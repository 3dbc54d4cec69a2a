#include "compiler/llvm/jit.hpp"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/EPCDynamicLibrarySearchGenerator.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/llvm/emit.hpp"
#include "compiler/llvm/machine.hpp"
#include "compiler/llvm/profile.hpp"
#include "grammar/error.hpp"

namespace netc {
namespace {

void check(llvm::Error problem) {
  if (problem) fail("error: cannot generate code: {}", llvm::toString(std::move(problem)));
}

template <class T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

}  // namespace

struct MachineCode::Jit {
  Jit() {
    session.setErrorReporter(llvm::consumeError);  // the failed look-up reports it; the default would print
    library.addGenerator(checked(llvm::orc::EPCDynamicLibrarySearchGenerator::GetForTargetProcess(session)));
  }
  ~Jit() { llvm::consumeError(session.endSession()); }

  llvm::orc::ExecutionSession session{checked(llvm::orc::SelfExecutorProcessControl::Create())};
  llvm::orc::ObjectLinkingLayer linker{session};
  llvm::orc::JITDylib& library = session.createBareJITDylib("netc");
};

MachineCode::MachineCode(const Module& module, const Border* border) : jit_(std::make_unique<Jit>()) {
  llvm::LLVMContext context;
  const auto machine = make_machine(module.target);
  auto object = checked(llvm::orc::SimpleCompiler(*machine)(*translate(module, *machine, context, border)));
  check(jit_->linker.add(jit_->library, std::move(object)));

  const char prefix = machine->createDataLayout().getGlobalPrefix();
  const auto find = [&](const std::string& name) {
    return checked(jit_->session.lookup({&jit_->library}, prefix ? prefix + name : name)).getAddress();
  };
  for (const Entry& entry : module.entries) {
    entries_.emplace_back(entry.routines.empty() ? nullptr : find(entry.name).toPtr<Function::Pointer>());
  }
  if (!profiling()) return;
  std::map<uint64_t, std::string> names;
  for (size_t k = 0; k < module.shared.size(); ++k) names[find(shared_name(k)).getValue()] = module.shared[k].name;
  for (const Entry& entry : module.entries) {
    if (!entry.routines.empty()) names[find(entry.name).getValue()] = entry.name;
  }
  announce_to_perf(names);
}

MachineCode::MachineCode(MachineCode&&) noexcept = default;
MachineCode& MachineCode::operator=(MachineCode&&) noexcept = default;
MachineCode::~MachineCode() = default;

void* MachineCode::address_of(const std::string& name) const {
  return checked(jit_->session.lookup({&jit_->library}, name)).getAddress().toPtr<void*>();
}

}  // namespace netc
