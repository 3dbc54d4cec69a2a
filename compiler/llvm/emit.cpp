#include "compiler/llvm/emit.hpp"

#include <bit>
#include <numeric>
#include <set>
#include <span>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace netc {
namespace {

using llvm::Intrinsic::ID;

class Emitter {
 public:
  Emitter(const Module& module, llvm::Module& into)
      : target_(module.target),
        module_(into),
        ir_(into.getContext()),
        lanes_(module.target.lanes(module.precision)),
        alignment_(bytes_of(module.precision)),
        real_(module.precision == Precision::F32 ? ir_.getFloatTy() : ir_.getDoubleTy()),
        reals_(vector_of(real_, lanes_)),
        wholes_(vector_of(ir_.getIntNTy(8 * bytes_of(module.precision)), lanes_)) {
    if (module.tables.empty()) return;
    llvm::Constant* elements =
        real_->isFloatTy()
            ? llvm::ConstantDataArray::get(
                  ir_.getContext(), llvm::ArrayRef(std::vector<float>(module.tables.begin(), module.tables.end())))
            : llvm::ConstantDataArray::get(
                  ir_.getContext(), llvm::ArrayRef(std::vector<double>(module.tables.begin(), module.tables.end())));
    tables_ = constant(elements, "tables");
  }

  void emit_shared(const Routine& routine) {
    llvm::Function* function = define(shared_name(shared_.size()), routine, {ir_.getPtrTy(), ir_.getInt64Ty()});
    if (!profiling()) function->setLinkage(llvm::Function::InternalLinkage);
    shared_.emplace_back(function, routine.arguments);
  }

  void emit(const Entry& entry) {
    if (entry.routines.size() == 1) {
      define(entry.name, entry.routines[0]);
      return;
    }
    std::vector<llvm::Function*> parts;
    for (const Routine& routine : entry.routines) {
      parts.push_back(define(fmt::format("{}.{}", entry.name, parts.size()), routine));
      parts.back()->setLinkage(llvm::Function::InternalLinkage);
    }
    begin(entry.name);
    for (llvm::Function* part : parts) ir_.CreateCall(part, regions());
    ir_.CreateRetVoid();
  }

 private:
  struct OpenLoop {
    llvm::PHINode* counter;
    int64_t count;
    std::vector<llvm::PHINode*> carried;
    llvm::Value* going_on = nullptr;
  };

  static llvm::VectorType* vector_of(llvm::Type* lane, int count) { return llvm::FixedVectorType::get(lane, count); }
  llvm::BasicBlock* block(const char* name) { return llvm::BasicBlock::Create(ir_.getContext(), name, function_); }

  std::vector<llvm::Value*> regions() {
    return {llvm::pointer_iterator(function_->arg_begin()),
            llvm::pointer_iterator(function_->arg_begin() + region_count)};
  }

  void begin(const std::string& name, llvm::ArrayRef<llvm::Type*> more = {}) {
    std::vector<llvm::Type*> parameters(region_count, ir_.getPtrTy());
    parameters.insert(parameters.end(), more.begin(), more.end());
    function_ = llvm::Function::Create(llvm::FunctionType::get(ir_.getVoidTy(), parameters, false),
                                       llvm::Function::ExternalLinkage, name, module_);
    function_->setDoesNotThrow();
    for (unsigned region = 0; region < region_count; ++region)
      function_->addParamAttr(region, llvm::Attribute::NoAlias);
    ir_.SetInsertPoint(block("start"));
  }

  llvm::Function* define(const std::string& name, const Routine& routine, llvm::ArrayRef<llvm::Type*> more = {}) {
    begin(name, more);
    values_.clear();
    for (const Instruction& instruction : routine.code) values_.push_back(emit(instruction));
    ir_.CreateRetVoid();
    return function_;
  }

  llvm::Value* open_loop(int64_t count) {
    llvm::BasicBlock *before = ir_.GetInsertBlock(), *body = block("loop");
    ir_.CreateBr(body);
    ir_.SetInsertPoint(body);
    loops_.push_back({ir_.CreatePHI(ir_.getInt64Ty(), 2), count});
    loops_.back().counter->addIncoming(ir_.getInt64(0), before);
    return loops_.back().counter;
  }

  llvm::Value* carry(llvm::Value* start) {
    llvm::PHINode* value = loops_.back().carried.emplace_back(ir_.CreatePHI(start->getType(), 2));
    value->addIncoming(start, loops_.back().counter->getIncomingBlock(0));
    return value;
  }

  llvm::Value* close_loop(llvm::ArrayRef<llvm::Value*> next) {
    const OpenLoop loop = std::move(loops_.back());
    loops_.pop_back();
    llvm::BasicBlock *last = ir_.GetInsertBlock(), *after = block("after");
    for (size_t i = 0; i < next.size(); ++i) loop.carried[i]->addIncoming(next[i], last);
    llvm::Value* counter = ir_.CreateAdd(loop.counter, ir_.getInt64(1), "", true, true);
    loop.counter->addIncoming(counter, last);
    llvm::Value* again = ir_.CreateICmpNE(counter, ir_.getInt64(loop.count));
    ir_.CreateCondBr(loop.going_on ? ir_.CreateAnd(again, loop.going_on) : again, loop.counter->getParent(), after);
    ir_.SetInsertPoint(after);
    return nullptr;
  }

  llvm::Constant* constant(llvm::Constant* value, const char* name) {
    return new llvm::GlobalVariable(module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value, name);
  }

  // Lists the calls as ForkedCalls, and hands them to a Forker.
  llvm::Value* fork(std::span<const int64_t> script, llvm::Value* forker, llvm::Value* step) {
    std::vector<llvm::Constant*> pieces;
    for (; !script.empty(); script = script.subspan(1 + shared_[script[0]].second)) {
      const auto [routine, count] = shared_[script[0]];
      const llvm::ArrayRef arguments(script.data() + 1, count);
      pieces.insert(pieces.end(),
                    {routine, constant(llvm::ConstantDataArray::get(ir_.getContext(), arguments), "arguments")});
    }
    llvm::Type* address = ir_.getPtrTy();
    llvm::BasicBlock& start = function_->getEntryBlock();
    llvm::Value* at = llvm::IRBuilder<>(&start, start.begin()).CreateAlloca(address, ir_.getInt32(region_count));
    for (unsigned k = 0; k < region_count; ++k)
      ir_.CreateStore(function_->getArg(k), ir_.CreateConstGEP1_64(address, at, k));
    llvm::Constant* list = llvm::ConstantArray::get(llvm::ArrayType::get(address, pieces.size()), pieces);
    auto* type =
        llvm::FunctionType::get(ir_.getVoidTy(), {address, address, step->getType(), address, step->getType()}, false);
    return ir_.CreateCall(type, ir_.CreateLoad(address, forker),
                          {forker, constant(list, "pieces"), ir_.getInt64(pieces.size() / 2), at, step});
  }

  // A few calls are written out, and a long script is run by a loop.
  llvm::Value* run_script(const std::vector<int64_t>& script, llvm::Value* step) {
    constexpr size_t most_written_out = 8;
    llvm::Value* table = constant(llvm::ConstantDataArray::get(ir_.getContext(), script), "script");
    const auto skip = [&](llvm::Value* at, int64_t count) {
      return ir_.CreateConstGEP1_64(ir_.getInt64Ty(), at, count);
    };
    const auto call = [&](int64_t routine, llvm::Value* at) {
      std::vector<llvm::Value*> arguments = regions();
      arguments.insert(arguments.end(), {skip(at, 1), step});
      ir_.CreateCall(shared_[routine].first, arguments);
      return skip(at, 1 + shared_[routine].second);
    };
    std::vector<int64_t> called;
    for (size_t at = 0; at < script.size(); at += 1 + shared_[script[at]].second) called.push_back(script[at]);
    if (called.size() <= most_written_out) {
      llvm::Value* at = table;
      for (const int64_t routine : called) at = call(routine, at);
      return nullptr;
    }

    open_loop(std::ssize(called));
    llvm::Value* at = carry(table);
    llvm::BasicBlock* joined = block("called");
    llvm::SwitchInst* choice = ir_.CreateSwitch(ir_.CreateLoad(ir_.getInt64Ty(), at), joined);
    llvm::PHINode* next = llvm::IRBuilder<>(joined).CreatePHI(ir_.getPtrTy(), 0);
    next->addIncoming(at, choice->getParent());
    for (const int64_t routine : std::set(called.begin(), called.end())) {
      ir_.SetInsertPoint(block("call"));
      choice->addCase(ir_.getInt64(routine), ir_.GetInsertBlock());
      next->addIncoming(call(routine, at), ir_.GetInsertBlock());
      ir_.CreateBr(joined);
    }
    ir_.SetInsertPoint(joined);
    return close_loop({next});
  }

  llvm::Value* scaled(const std::pair<Register, int64_t>& term) {
    return term.second == 1 ? values_[term.first] : ir_.CreateNSWMul(values_[term.first], ir_.getInt64(term.second));
  }

  // The constant offset comes last, so that the accesses of an unrolled body share everything else.
  llvm::Value* pointer(const Address& address) {
    llvm::Type* element = address.region == Region::Rows ? ir_.getInt32Ty() : real_;
    llvm::Value* at =
        address.region == Region::Tables ? tables_ : function_->getArg(static_cast<unsigned>(address.region));
    for (const auto& term : address.terms) at = ir_.CreateGEP(element, at, scaled(term));
    return address.offset == 0 ? at : ir_.CreateGEP(element, at, ir_.getInt64(address.offset));
  }

  llvm::Value* first_lanes(int count) {
    std::vector<llvm::Constant*> mask(lanes_, ir_.getFalse());
    std::fill_n(mask.begin(), count, ir_.getTrue());
    return llvm::ConstantVector::get(mask);
  }

  // A narrow access forwards from and to its neighbours better than a masked one, if it is a single instruction.
  bool masked(int count) const { return target_.has_masks && !std::has_single_bit(static_cast<unsigned>(count)); }

  llvm::Value* load(const Address& from, int count) {
    if (masked(count)) {
      return ir_.CreateMaskedLoad(reals_, pointer(from), alignment_, first_lanes(count), real(0));
    }
    llvm::Type* narrow = vector_of(real_, count);
    llvm::Value* loaded = ir_.CreateAlignedLoad(narrow, pointer(from), alignment_);
    if (count == lanes_) return loaded;
    std::vector<int> picks(lanes_, count);  // zeros, since a lane of poison could reach a branch
    std::iota(picks.begin(), picks.begin() + count, 0);
    return ir_.CreateShuffleVector(loaded, llvm::Constant::getNullValue(narrow), picks);
  }

  llvm::Value* store(const Address& to, llvm::Value* x, int count) {
    if (masked(count)) return ir_.CreateMaskedStore(x, pointer(to), alignment_, first_lanes(count));
    std::vector<int> picks(count);
    std::iota(picks.begin(), picks.end(), 0);
    return ir_.CreateAlignedStore(count == lanes_ ? x : ir_.CreateShuffleVector(x, picks), pointer(to), alignment_);
  }

  llvm::Value* real(double number) { return llvm::ConstantFP::get(reals_, number); }

  // With AVX-512, LLVM 19 may abort on a select by a plain test of equality, if only its first lane is used.
  llvm::Value* equality(bool equal, llvm::Value* a, llvm::Value* b) {
    if (!target_.has_masks) return equal ? ir_.CreateFCmpOEQ(a, b) : ir_.CreateFCmpUNE(a, b);
    using namespace llvm::Intrinsic;
    constexpr std::array singles = {x86_avx512_mask_cmp_ps_128, x86_avx512_mask_cmp_ps_256, x86_avx512_mask_cmp_ps_512},
                         doubles = {x86_avx512_mask_cmp_pd_128, x86_avx512_mask_cmp_pd_256, x86_avx512_mask_cmp_pd_512};
    constexpr int ordered_equal = 0, unordered_unequal = 4, usual_exceptions = 4;
    std::vector<llvm::Value*> arguments = {a, b, ir_.getInt32(equal ? ordered_equal : unordered_unequal),
                                           first_lanes(lanes_)};
    if (target_.vector_bytes == 64) arguments.push_back(ir_.getInt32(usual_exceptions));
    return ir_.CreateIntrinsic((real_->isFloatTy() ? singles : doubles)[target_.vector_bytes / 32], {}, arguments);
  }

  llvm::Value* lane_index() {
    std::vector<llvm::Constant*> lanes(lanes_);
    for (int lane = 0; lane < lanes_; ++lane) lanes[lane] = llvm::ConstantFP::get(real_, lane);
    return llvm::ConstantVector::get(lanes);
  }

  llvm::Value* counter(const Address& sum) {
    llvm::Value* total = ir_.getInt64(sum.offset);
    for (const auto& term : sum.terms) total = ir_.CreateNSWAdd(total, scaled(term));
    return ir_.CreateVectorSplat(lanes_, ir_.CreateSIToFP(total, real_));
  }

  // A function that applies one of libm's to every lane.
  llvm::Function* lane_by_lane(const std::string& name, size_t arity) {
    if (llvm::Function* known = module_.getFunction("lanes." + name)) return known;
    const auto signature = [&](llvm::Type* type) {
      return llvm::FunctionType::get(type, std::vector(arity, type), false);
    };
    const auto scalar = module_.getOrInsertFunction(name + (real_->isFloatTy() ? "f" : ""), signature(real_));
    auto* function =
        llvm::Function::Create(signature(reals_), llvm::Function::InternalLinkage, "lanes." + name, module_);
    function->setDoesNotThrow();
    llvm::IRBuilder<> ir(llvm::BasicBlock::Create(ir_.getContext(), "start", function));
    llvm::Value* result = real(0);
    for (int lane = 0; lane < lanes_; ++lane) {
      std::vector<llvm::Value*> arguments;
      for (llvm::Argument& argument : function->args()) arguments.push_back(ir.CreateExtractElement(&argument, lane));
      result = ir.CreateInsertElement(result, ir.CreateCall(scalar, arguments), lane);
    }
    ir.CreateRet(result);
    return function;
  }

  llvm::Value* libm(const std::string& name, llvm::ArrayRef<llvm::Value*> operands) {
    llvm::BasicBlock *before = ir_.GetInsertBlock(), *rare = block("rare"), *after = block("after");
    ir_.CreateCondBr(ir_.CreateOrReduce(operands[0]), rare, after,
                     llvm::MDBuilder(ir_.getContext()).createUnlikelyBranchWeights());
    ir_.SetInsertPoint(rare);
    llvm::Value* exact = ir_.CreateCall(lane_by_lane(name, operands.size() - 2), operands.drop_front(2));
    exact = ir_.CreateSelect(operands[0], exact, operands[1]);
    ir_.CreateBr(after);
    ir_.SetInsertPoint(after);
    llvm::PHINode* result = ir_.CreatePHI(reals_, 2);
    result->addIncoming(operands[1], before);
    result->addIncoming(exact, rare);
    return result;
  }

  llvm::Value* emit(const Instruction& instruction) {
    llvm::SmallVector<llvm::Value*> x;
    for (const Register operand : instruction.operands) x.push_back(values_[operand]);
    const Address& address = instruction.address;
    const int64_t count = instruction.count;
    const auto intrinsic = [&](ID id) { return ir_.CreateIntrinsic(id, {reals_}, x); };
    // Few targets convert between reals and 64-bit wholes in one instruction.
    llvm::Type* narrow_wholes = vector_of(ir_.getInt32Ty(), lanes_);

    switch (instruction.code) {
      case Code::Comment: return nullptr;
      case Code::Loop: return open_loop(count);
      case Code::Carry: return carry(x[0]);
      case Code::While: return loops_.back().going_on = ir_.CreateOrReduce(x[0]);
      case Code::End: return close_loop(x);
      case Code::Call: return run_script(instruction.script, x.empty() ? ir_.getInt64(0) : x[0]);
      case Code::Fork: return fork(instruction.script, pointer(address), x.empty() ? ir_.getInt64(0) : x[0]);
      case Code::Argument:
        return ir_.CreateLoad(ir_.getInt64Ty(),
                              ir_.CreateConstGEP1_64(ir_.getInt64Ty(), function_->getArg(region_count), count));
      case Code::Step: return function_->getArg(region_count + 1);
      case Code::Row: return ir_.CreateZExt(ir_.CreateLoad(ir_.getInt32Ty(), pointer(address)), ir_.getInt64Ty());
      case Code::FirstLane: return ir_.CreateFPToSI(ir_.CreateExtractElement(x[0], uint64_t{0}), ir_.getInt64Ty());
      case Code::Mirror:
        return ir_.CreateSelect(ir_.CreateTrunc(x[1], ir_.getInt1Ty()), ir_.CreateSub(ir_.getInt64(count - 1), x[0]),
                                x[0]);
      case Code::Real: return real(instruction.number);
      case Code::Whole: return llvm::ConstantInt::get(wholes_, count);
      case Code::LaneIndex: return lane_index();
      case Code::Counter: return counter(address);
      case Code::Load: return load(address, count);
      case Code::Broadcast: return ir_.CreateVectorSplat(lanes_, ir_.CreateLoad(real_, pointer(address)));
      case Code::Gather:
        return ir_.CreateMaskedGather(reals_, ir_.CreateGEP(real_, pointer(address), x[0]), alignment_,
                                      first_lanes(count), real(0));
      case Code::Store: return store(address, x[0], count);
      case Code::Prefetch:  // into every level of the data cache
        return ir_.CreateIntrinsic(llvm::Intrinsic::prefetch, {ir_.getPtrTy()},
                                   {pointer(address), ir_.getInt32(count), ir_.getInt32(3), ir_.getInt32(1)});
      case Code::Shuffle: return ir_.CreateShuffleVector(x[0], x[1], instruction.lanes);
      case Code::Add: return ir_.CreateFAdd(x[0], x[1]);
      case Code::Sub: return ir_.CreateFSub(x[0], x[1]);
      case Code::Mul: return ir_.CreateFMul(x[0], x[1]);
      case Code::Div: return ir_.CreateFDiv(x[0], x[1]);
      case Code::Fma:
        return target_.has_fma ? intrinsic(llvm::Intrinsic::fma) : ir_.CreateFAdd(ir_.CreateFMul(x[0], x[1]), x[2]);
      case Code::Neg: return ir_.CreateFNeg(x[0]);
      case Code::Abs: return intrinsic(llvm::Intrinsic::fabs);
      case Code::Sqrt: return intrinsic(llvm::Intrinsic::sqrt);
      case Code::Floor: return intrinsic(llvm::Intrinsic::floor);
      case Code::Greater: return ir_.CreateSelect(ir_.CreateFCmpOGT(x[0], x[1]), x[0], x[1]);
      case Code::Lesser: return ir_.CreateSelect(ir_.CreateFCmpOLT(x[0], x[1]), x[0], x[1]);
      case Code::Less: return ir_.CreateFCmpOLT(x[0], x[1]);
      case Code::LessEqual: return ir_.CreateFCmpOLE(x[0], x[1]);
      case Code::Equal: return equality(true, x[0], x[1]);
      case Code::NotEqual: return equality(false, x[0], x[1]);
      case Code::Select: return ir_.CreateSelect(x[0], x[1], x[2]);
      case Code::And: return ir_.CreateAnd(x[0], x[1]);
      case Code::Or: return ir_.CreateOr(x[0], x[1]);
      case Code::Xor: return ir_.CreateXor(x[0], x[1]);
      case Code::AddWhole: return ir_.CreateAdd(x[0], x[1]);
      case Code::SubWhole: return ir_.CreateSub(x[0], x[1]);
      case Code::MulWhole: return ir_.CreateMul(x[0], x[1]);
      case Code::ShiftLeft: return ir_.CreateShl(x[0], x[1]);
      case Code::ShiftRight: return ir_.CreateLShr(x[0], x[1]);
      case Code::BitsOf: return ir_.CreateBitCast(x[0], wholes_);
      case Code::FromBits: return ir_.CreateBitCast(x[0], reals_);
      // A lane that does not fit gives some number, and not poison that would spread to the other lanes.
      case Code::ToWhole: return ir_.CreateSExt(ir_.CreateFreeze(ir_.CreateFPToSI(x[0], narrow_wholes)), wholes_);
      case Code::ToReal: return ir_.CreateSIToFP(ir_.CreateTrunc(x[0], narrow_wholes), reals_);
      case Code::Libm: return libm(instruction.function, x);
    }
    __builtin_unreachable();
  }

  const Target& target_;
  llvm::Module& module_;
  llvm::IRBuilder<> ir_;
  int lanes_;
  llvm::Align alignment_;
  llvm::Type *real_, *reals_, *wholes_;

  llvm::Value* tables_ = nullptr;  // owned by the module

  std::vector<std::pair<llvm::Function*, int64_t>> shared_;  // each with its count of arguments

  llvm::Function* function_ = nullptr;
  std::vector<llvm::Value*> values_;  // by register
  std::vector<OpenLoop> loops_;
};

}  // namespace

void emit(const Module& module, llvm::Module& into) {
  Emitter emitter(module, into);
  for (const Routine& routine : module.shared) emitter.emit_shared(routine);
  for (const Entry& entry : module.entries) {
    if (!entry.routines.empty()) emitter.emit(entry);
  }
}

}  // namespace netc
