// The loop IR: counted loops of vector instructions on flat memory, in SSA form.
//
// All vectors of a module have the same number of lanes. A lane is a real of the module's precision, a whole number
// of the same width, or one bit of a mask. Every loop runs at least once, so what it defines may be used after it.
#pragma once

#include <array>
#include <bit>
#include <string>
#include <vector>

#include "compiler/target.hpp"

namespace netc {

// The blocks of memory that a routine is given, in the order of its arguments. None overlaps another.
enum class Region : uint8_t {
  Parameters,  // weights and scaling figures
  Gradient,    // laid out as the weights are
  State,       // likewise: a method's moments, or a tangent
  Scratch,     // one thread's own
  Tape,        // what a tile's forward pass leaves for its backward one, when these run apart
  Data,        // the caller's rows: never read past the last cell
  Rows,        // 32-bit row numbers, one for each pattern of the tile
  Tables,      // the module's own constants, and so not an argument
};
inline constexpr size_t region_count = 7;

using Register = uint32_t;  // the position of the instruction that defines it

// In elements from the region's start: offset + Σ scalar · stride.
struct Address {
  Region region = Region::Scratch;
  int64_t offset = 0;
  std::vector<std::pair<Register, int64_t>> terms;
  int64_t array = -1;  // a load sees only the stores that have the same number here
  bool operator==(const Address&) const = default;
};

// clang-format off
enum class Code : uint8_t {
  Comment,    // `comment`, for whoever reads the printed form
  Loop,       // a scalar that counts from 0 to `count` − 1, up to the matching End
  Carry,      // right after a Loop: its operand in the first round, and what the End hands over in the others
  While,      // right before an End: the loop also ends if no lane of this mask is set
  End,        // has one operand for each Carry
  Call,       // runs the shared routines that `script` lists. An operand is handed to them as their Step.
  Fork,       // likewise, but side by side, through the Forker at `address`
  Argument,   // a scalar: the `count`-th of a shared routine
  Step,       // a scalar
  Row,        // a scalar, loaded from Region::Rows
  FirstLane,  // a scalar, from a real
  Mirror,     // a scalar: the first operand, or `count` − 1 less it if the second is odd

  Real,       // `number` in every lane
  Whole,      // `count` in every lane
  LaneIndex,  // the reals 0, 1, 2, …
  Counter,    // the address's offset and terms, as a real in every lane

  Load,       // `count` lanes; the rest hold anything
  Broadcast,  // one element, in every lane
  Gather,     // `count` lanes, each at the address plus its lane of a whole operand
  Store,      // `count` lanes
  Prefetch,   // to read, or with a `count` to write
  Shuffle,    // `lanes` picks from the lanes of two operands, one after the other; −1 is any

  // On reals. Fma is a · b + c, with one rounding where the target has that. Greater is a > b ? a : b, and Lesser
  // is a < b ? a : b, so both give b if either is NaN.
  Add, Sub, Mul, Div, Fma, Neg, Abs, Sqrt, Floor, Greater, Lesser,
  // Reals to a mask. Only NotEqual holds for a NaN.
  Less, LessEqual, Equal, NotEqual,
  Select,     // mask ? b : c
  // On wholes, which wrap; the first three also on masks. ShiftRight brings in zeros.
  And, Or, Xor, AddWhole, SubWhole, MulWhole, ShiftLeft, ShiftRight,
  BitsOf, FromBits,  // the same bits
  ToWhole, ToReal,   // the same number, which fits in 31 bits; ToWhole rounds towards 0
  // For arguments too rare to be worth inline code. Operands: a mask, the result so far, and the arguments. In the
  // lanes of the mask, the result becomes that of libm's `function`, named without its `f`.
  Libm,
};
// clang-format on

// A real that equals only one with the same bits: NaN is NaN, and −0 is not 0.
struct Exact {
  Exact(double value = 0) : value(value) {}
  operator double() const { return value; }
  bool operator==(const Exact& other) const {
    return std::bit_cast<uint64_t>(value) == std::bit_cast<uint64_t>(other.value);
  }
  double value;
};

struct Instruction {
  Code code;
  bool uniform = false;  // of a Store: all lanes of its operand are the same
  std::vector<Register> operands;
  int64_t count = 0;
  Exact number;
  Address address;
  std::vector<int> lanes;
  std::vector<int64_t> script;  // the number of a shared routine and its arguments, then the next, and so on
  std::string function, comment;
  bool operator==(const Instruction&) const = default;
};

struct Routine {
  std::string name;
  int64_t arguments = 0;
  std::vector<Instruction> code;
  bool operator==(const Routine&) const = default;
};

// What can be called: a list of routines to run in turn. Small routines compile much faster than one large one.
struct Entry {
  std::string name;
  std::vector<Routine> routines;
  bool operator==(const Entry&) const = default;
};

struct Module {
  Target target;
  Precision precision = Precision::F32;
  std::vector<Entry> entries;
  std::vector<Exact> tables;
  std::vector<Routine> shared;
  bool operator==(const Module&) const = default;
};

// Whether NETC_PROFILE is set. Each kernel is then a routine of its own, and perf is told its name.
bool profiling();

std::string to_string(const Module& module);

}  // namespace netc
