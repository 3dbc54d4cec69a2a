// Writes a border's functions in LLVM's IR.
#include "compiler/llvm/border.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/llvm/machine.hpp"

namespace netc {
namespace {

class BorderWriter {
 public:
  BorderWriter(const Module& module, const Border& border, Precision buffers, llvm::Module& into)
      : border_(border),
        module_(into),
        ir_(into.getContext()),
        lanes_(module.target.lanes(module.precision)),
        inner_(type_of(module.precision)),
        outer_(type_of(buffers)) {}

  void write(const std::string& name, llvm::Function* tile) {
    constexpr std::array blocks = {Region::Parameters, Region::Tape, Region::Scratch, Region::State};
    const size_t buffers = border_.inputs.size() + border_.outputs.size();
    const std::vector<llvm::Type*> arguments(buffers + blocks.size(), ir_.getPtrTy());
    function_ = llvm::Function::Create(llvm::FunctionType::get(ir_.getInt32Ty(), arguments, false),
                                       llvm::Function::ExternalLinkage, name, module_);
    function_->setDoesNotThrow();
    ir_.SetInsertPoint(block());
    regions_.fill(llvm::ConstantPointerNull::get(ir_.getPtrTy()));
    for (size_t k = 0; k < blocks.size(); ++k) {
      region(blocks[k]) = function_->getArg(buffers + k);
      function_->addParamAttr(buffers + k, llvm::Attribute::NoAlias);
    }
    region(Region::Rows) =
        new llvm::GlobalVariable(module_, ir_.getInt32Ty(), true, llvm::GlobalValue::PrivateLinkage, ir_.getInt32(0));

    enter_mode();
    take_inputs();
    llvm::CallInst* call = tile ? ir_.CreateCall(tile, regions_) : nullptr;
    if (!border_.faults.empty()) check_faults();
    for (const auto& [next, offset, count] : border_.state) {
      convert(address(next), inner_, address({Region::State, offset}), inner_, count);
    }
    for (size_t k = 0; k < border_.outputs.size(); ++k) {
      const auto& [inside, count, figures] = border_.outputs[k];
      convert(address(inside), inner_, output(k), outer_, count, figures, Direction::Out);
    }
    leave(ir_.getInt32(0));
    // A call, and results that go through memory, are a sixth of a small model's time.
    constexpr unsigned most_inlined = 1000;
    if (llvm::InlineFunctionInfo info; call && inner_ == outer_ && tile->getInstructionCount() <= most_inlined)
      llvm::InlineFunction(*call, info, /*MergeAttributes=*/true);
  }

 private:
  enum class Direction { In, Out };

  llvm::Type* type_of(Precision precision) {
    return precision == Precision::F32 ? ir_.getFloatTy() : ir_.getDoubleTy();
  }
  llvm::BasicBlock* block() { return llvm::BasicBlock::Create(ir_.getContext(), "", function_); }
  llvm::Value*& region(Region which) { return regions_[static_cast<size_t>(which)]; }
  llvm::Value* output(size_t k) { return function_->getArg(border_.inputs.size() + k); }
  llvm::Value* address(Border::Place place) {
    return place.offset == 0 ? region(place.region)
                             : ir_.CreateConstGEP1_64(inner_, region(place.region), place.offset);
  }

  void when(llvm::Value* condition, llvm::function_ref<void()> write) {
    llvm::BasicBlock *then = block(), *after = block();
    ir_.CreateCondBr(condition, then, after);
    ir_.SetInsertPoint(then);
    write();
    if (!ir_.GetInsertBlock()->getTerminator()) ir_.CreateBr(after);
    ir_.SetInsertPoint(after);
  }

  // x86 is slow on denormals, and a caller may have unmasked the traps that spare lanes would set off. Arm runs
  // denormals at full speed, and seldom has traps.
  void enter_mode() {
    constexpr uint32_t wanted = 0x9fc0, flags = 0x3f;  // MXCSR: flush, round to nearest, mask every trap
    if (!llvm::Triple(module_.getTargetTriple()).isX86()) return;
    callers_mode_ = ir_.CreateAlloca(ir_.getInt32Ty());
    llvm::Value* own_mode = ir_.CreateAlloca(ir_.getInt32Ty());
    ir_.CreateIntrinsic(llvm::Intrinsic::x86_sse_stmxcsr, {}, {callers_mode_});
    llvm::Value* mode = ir_.CreateLoad(ir_.getInt32Ty(), callers_mode_);
    mode_differs_ = ir_.CreateICmpNE(ir_.CreateAnd(mode, ~flags), ir_.getInt32(wanted));
    when(mode_differs_, [&] {
      ir_.CreateStore(ir_.CreateOr(ir_.CreateAnd(mode, flags), wanted), own_mode);
      ir_.CreateIntrinsic(llvm::Intrinsic::x86_sse_ldmxcsr, {}, {own_mode});
    });
  }

  void leave(llvm::Value* status) {
    if (callers_mode_)
      when(mode_differs_, [&] { ir_.CreateIntrinsic(llvm::Intrinsic::x86_sse_ldmxcsr, {}, {callers_mode_}); });
    ir_.CreateRet(status);
  }

  void take_inputs() {
    if (border_.inputs.size() == 1 && !border_.inputs[0].figures && inner_ == outer_) {
      region(Region::Data) = function_->getArg(0);
      return;
    }
    region(Region::Data) = address(border_.inputs[0].inside);
    for (size_t k = 0; k < border_.inputs.size(); ++k) {
      const auto& [inside, count, figures] = border_.inputs[k];
      convert(function_->getArg(k), outer_, address(inside), inner_, count, figures, Direction::In);
    }
  }

  void check_faults() {
    llvm::Value* status = ir_.getInt32(0);
    for (size_t k = border_.faults.size(); k-- > 0;) {
      llvm::Value* fault = ir_.CreateLoad(inner_, address(border_.faults[k]));
      status =
          ir_.CreateSelect(ir_.CreateFCmpUNE(fault, llvm::ConstantFP::get(inner_, 0)), ir_.getInt32(k + 1), status);
    }
    when(ir_.CreateIsNotNull(status), [&] {
      for (size_t k = 0; k < border_.outputs.size(); ++k) {
        in_pieces(border_.outputs[k].count, [&](llvm::Value* first, int count) {
          store(llvm::ConstantFP::getNaN(llvm::FixedVectorType::get(outer_, count)), output(k), first);
        });
      }
      leave(status);
    });
  }

  // Whole vectors, in a loop if they are many, and then ever smaller pieces, none of which needs a mask.
  void in_pieces(int64_t total, llvm::function_ref<void(llvm::Value* first, int count)> write) {
    constexpr int64_t most_written_out = 8;
    int64_t done = 0;
    if (total / lanes_ > most_written_out) {
      done = total / lanes_ * lanes_;
      llvm::BasicBlock *before = ir_.GetInsertBlock(), *body = block(), *after = block();
      ir_.CreateBr(body);
      ir_.SetInsertPoint(body);
      llvm::PHINode* first = ir_.CreatePHI(ir_.getInt64Ty(), 2);
      write(first, lanes_);
      llvm::Value* next = ir_.CreateNSWAdd(first, ir_.getInt64(lanes_));
      first->addIncoming(ir_.getInt64(0), before);
      first->addIncoming(next, body);
      ir_.CreateCondBr(ir_.CreateICmpNE(next, ir_.getInt64(done)), body, after);
      ir_.SetInsertPoint(after);
    }
    for (int count = lanes_; count > 0; count /= 2) {
      for (; total - done >= count; done += count) write(ir_.getInt64(done), count);
    }
  }

  static llvm::Align alignment(llvm::Type* type) { return llvm::Align(type->getScalarSizeInBits() / 8); }
  llvm::Value* load(llvm::Type* type, llvm::Value* from, llvm::Value* first, int count) {
    return ir_.CreateAlignedLoad(llvm::FixedVectorType::get(type, count), ir_.CreateGEP(type, from, first),
                                 alignment(type));
  }
  void store(llvm::Value* x, llvm::Value* to, llvm::Value* first) {
    ir_.CreateAlignedStore(x, ir_.CreateGEP(x->getType()->getScalarType(), to, first), alignment(x->getType()));
  }

  void convert(llvm::Value* from, llvm::Type* from_type, llvm::Value* to, llvm::Type* to_type, int64_t total,
               std::optional<int64_t> figures = {}, Direction direction = Direction::In) {
    in_pieces(total, [&](llvm::Value* first, int count) {
      llvm::Value* x = load(from_type, from, first, count);
      if (figures) {
        llvm::Type* wide = ir_.getDoubleTy();
        const auto figure = [&](int64_t offset) {
          return load(wide, ir_.CreateConstGEP1_64(wide, region(Region::Tape), offset), first, count);
        };
        llvm::Value *shift = figure(*figures), *factor = figure(*figures + total);
        x = ir_.CreateFPCast(x, shift->getType());
        x = direction == Direction::In ? ir_.CreateFMul(ir_.CreateFSub(x, shift), factor)
                                       : ir_.CreateFAdd(ir_.CreateFMul(x, factor), shift);
      }
      store(ir_.CreateFPCast(x, llvm::FixedVectorType::get(to_type, count)), to, first);
    });
  }

  const Border& border_;
  llvm::Module& module_;
  llvm::IRBuilder<> ir_;
  int lanes_;
  llvm::Type *inner_, *outer_;
  llvm::Function* function_ = nullptr;
  std::array<llvm::Value*, region_count> regions_ = {};
  llvm::Value *callers_mode_ = nullptr, *mode_differs_ = nullptr;
};

}  // namespace

void emit_border(const Module& module, const Border& border, llvm::Module& into) {
  llvm::Function* tile = into.getFunction("tile");
  for (const auto& [name, buffers] : border.functions) BorderWriter(module, border, buffers, into).write(name, tile);
}

}  // namespace netc
