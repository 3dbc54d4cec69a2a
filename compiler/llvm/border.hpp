// The border between a caller's buffers and the code for one pattern.
//
// A border's function takes the inputs, the outputs, and then the blocks Parameters, Tape, Scratch and State. It
// converts the inputs if they need it, runs the module's `tile` entry, and hands over the outputs and the next state.
// It returns 0; or else the number of a fault, from 1, with the outputs NaN and the state as it was.
#pragma once

#include <optional>
#include <span>

#include "compiler/loops/routine.hpp"

namespace netc {

struct Border {
  struct Place {
    Region region = Region::Scratch;
    int64_t offset = 0;
  };
  // One of the caller's buffers. Nothing beyond its `count` elements is touched.
  struct Buffer {
    Place inside;  // the inputs lie end to end, as the row of data, unless the caller's own can serve
    int64_t count = 0;
    // Where in Region::Tape, in doubles, `count` shifts lie, followed by as many factors. An input becomes
    // (x − shift) · factor and an output x · factor + shift, in f64, so that a large mean costs no digits.
    std::optional<int64_t> figures;
  };
  struct Memory {
    Place next;
    int64_t offset = 0, count = 0;  // in Region::State
  };
  struct Function {
    std::string name;
    Precision buffers;
  };

  std::vector<Buffer> inputs, outputs;
  std::vector<Memory> state;
  std::vector<Place> faults;  // scalars, which are not 0 when something is wrong
  std::vector<Function> functions;
};

// A border's functions as C sees them: they take the state, if there is any, and then the buffers.
struct Export {
  Module module;
  Border border;
  std::string tape;  // its bytes
  size_t scratch_bytes = 0;
  bool has_state = false;
  bool returns_status = false;  // it must, if its scratch memory is not on the stack
};

// An export's scratch memory is on the stack up to this size, and comes from malloc beyond it.
inline constexpr size_t most_scratch_on_stack = 48 << 10;

// The bytes of an object file that defines these functions and no other symbol.
std::string object_file(const Target& target, std::span<const Export> exports, std::string_view parameters);

}  // namespace netc
