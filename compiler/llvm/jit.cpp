#include "compiler/llvm/jit.hpp"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/Core.h>
#include <llvm/ExecutionEngine/Orc/EPCDynamicLibrarySearchGenerator.h>
#include <llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/llvm/machine.hpp"
#include "grammar/error.hpp"

namespace netc {
namespace {

void check(llvm::Error problem) {
  if (problem) fail("cannot generate code: {}", llvm::toString(std::move(problem)));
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

MachineCode::MachineCode(const Module& module) : jit_(std::make_unique<Jit>()) {
  llvm::LLVMContext context;
  const auto machine = make_machine(module.target);
  auto object = checked(llvm::orc::SimpleCompiler(*machine)(*translate(module, *machine, context)));
  check(jit_->linker.add(jit_->library, std::move(object)));

  const char prefix = machine->createDataLayout().getGlobalPrefix();
  for (const Entry& entry : module.entries) {
    const std::string symbol = prefix ? prefix + entry.name : entry.name;
    entries_.emplace_back(
        entry.routines.empty()
            ? nullptr
            : checked(jit_->session.lookup({&jit_->library}, symbol)).getAddress().toPtr<Function::Pointer>());
  }
}

MachineCode::MachineCode(MachineCode&&) noexcept = default;
MachineCode& MachineCode::operator=(MachineCode&&) noexcept = default;
MachineCode::~MachineCode() = default;

}  // namespace netc
