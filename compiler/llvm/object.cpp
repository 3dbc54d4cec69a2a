// Wraps borders in functions for C, with their memory inside, and writes them as an object file.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/llvm/border.hpp"
#include "compiler/llvm/emit.hpp"
#include "compiler/llvm/machine.hpp"

namespace netc {
namespace {

class ObjectWriter {
 public:
  ObjectWriter(const Target& target, llvm::Module& into, std::string_view parameters)
      : module_(into),
        ir_(into.getContext()),
        alignment_(std::max(target.vector_bytes, 8)),
        parameters_(constant(parameters)) {}

  void add(const Export& exported) {
    emit(exported.module, module_);
    emit_border(exported.module, exported.border, module_);
    if (llvm::Function* tile = module_.getFunction("tile"); tile && tile->use_empty()) tile->eraseFromParent();
    std::vector<llvm::Function*> borders;
    borders.reserve(exported.border.functions.size());
    for (const Border::Function& function : exported.border.functions)
      borders.push_back(module_.getFunction(function.name));
    // The names of the entries are then free for the next export, and for other models in one program.
    for (llvm::Function& function : module_) {
      if (function.isDeclaration() || function.hasLocalLinkage() || llvm::is_contained(public_, &function)) continue;
      function.setLinkage(llvm::Function::InternalLinkage);
      function.setName(function.getName() + ".body");
    }
    llvm::Value* tape = constant(exported.tape);
    for (size_t k = 0; k < borders.size(); ++k) wrap(exported, exported.border.functions[k].name, borders[k], tape);
  }

 private:
  llvm::Value* constant(std::string_view bytes) {
    llvm::Constant* contents = llvm::ConstantDataArray::getString(ir_.getContext(), bytes, false);
    auto* global =
        new llvm::GlobalVariable(module_, contents->getType(), true, llvm::GlobalValue::PrivateLinkage, contents);
    global->setAlignment(alignment_);
    return global;
  }

  void wrap(const Export& exported, const std::string& name, llvm::Function* border, llvm::Value* tape) {
    const bool has_state = exported.has_state;
    const std::vector<llvm::Type*> parameters(
        has_state + exported.border.inputs.size() + exported.border.outputs.size(), ir_.getPtrTy());
    llvm::Type* result = exported.returns_status ? ir_.getInt32Ty() : ir_.getVoidTy();
    llvm::Function* function = public_.emplace_back(llvm::Function::Create(
        llvm::FunctionType::get(result, parameters, false), llvm::Function::ExternalLinkage, name, module_));
    function->setDoesNotThrow();
    ir_.SetInsertPoint(llvm::BasicBlock::Create(ir_.getContext(), "", function));

    llvm::Value *heap = nullptr, *scratch = nullptr;
    if (exported.scratch_bytes <= most_scratch_on_stack) {
      scratch = ir_.Insert(
          new llvm::AllocaInst(llvm::ArrayType::get(ir_.getInt8Ty(), exported.scratch_bytes), 0, nullptr, alignment_));
    } else {
      scratch = heap = allocate(exported.scratch_bytes);
    }
    std::vector<llvm::Value*> arguments(llvm::pointer_iterator(function->arg_begin() + has_state),
                                        llvm::pointer_iterator(function->arg_end()));
    llvm::Value* state = llvm::ConstantPointerNull::get(ir_.getPtrTy());
    arguments.insert(arguments.end(), {parameters_, tape, scratch, has_state ? function->getArg(0) : state});
    llvm::Value* status = ir_.CreateCall(border, arguments);
    if (heap) ir_.CreateCall(module_.getOrInsertFunction("free", ir_.getVoidTy(), ir_.getPtrTy()), heap);
    exported.returns_status ? ir_.CreateRet(status) : ir_.CreateRetVoid();
  }

  // Returns −1 from the function if there is no memory.
  llvm::Value* allocate(size_t bytes) {
    llvm::IntegerType* size = ir_.getIntPtrTy(module_.getDataLayout());
    llvm::Value* memory = ir_.CreateCall(
        module_.getOrInsertFunction("aligned_alloc", ir_.getPtrTy(), size, size),
        {llvm::ConstantInt::get(size, alignment_.value()), llvm::ConstantInt::get(size, alignTo(bytes, alignment_))});
    llvm::BasicBlock* refused = llvm::BasicBlock::Create(ir_.getContext(), "", public_.back());
    llvm::BasicBlock* granted = llvm::BasicBlock::Create(ir_.getContext(), "", public_.back());
    ir_.CreateCondBr(ir_.CreateIsNull(memory), refused, granted);
    llvm::ReturnInst::Create(ir_.getContext(), ir_.getInt32(-1), refused);
    ir_.SetInsertPoint(granted);
    return memory;
  }

  llvm::Module& module_;
  llvm::IRBuilder<> ir_;
  llvm::Align alignment_;
  llvm::Value* parameters_;
  std::vector<llvm::Function*> public_;
};

}  // namespace

std::string object_file(const Target& target, std::span<const Export> exports, std::string_view parameters) {
  llvm::LLVMContext context;
  const auto machine = make_machine(target);
  const auto module = make_module(*machine, context);
  ObjectWriter writer(target, *module, parameters);
  for (const Export& exported : exports) writer.add(exported);
  tidy(*module);
  return generate_file(*module, *machine, FileKind::Object);
}

}  // namespace netc
