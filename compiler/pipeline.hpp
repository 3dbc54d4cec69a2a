// The compiler's front door: from a network, and what is wanted of it, to machine code.
#pragma once

#include <set>

#include "compiler/derive/derive.hpp"
#include "compiler/elaborate/network.hpp"
#include "compiler/llvm/jit.hpp"
#include "compiler/parameters.hpp"
#include "compiler/schedule/schedule.hpp"
#include "compiler/update.hpp"

namespace netc {

// What one pass over the patterns computes. Its results are `values`, and then what the goal adds.
struct Query {
  enum class Goal {
    Values,
    Backpropagated,  // ∂E/∂variable for each pattern
    Gradient,        // E for each pattern, and then ∂E/∂w for the batch, in Region::Gradient
    Tangent,         // E for each pattern, and its slope in the direction that Region::State holds
    Step,            // E for a batch of one pattern, and then the update, in place. Not with links.
    Rows,            // E as a sum of squares: how many a pattern has, their jacobian_rows(), and those of the penalties
    Normal,          // the same, but with the batch's RᵀR in place of each pattern's rows R
  };
  Goal goal = Goal::Values;
  std::vector<NodeId> values;
  NodeId variable = 0;        // a Mark
  Mode mode = Mode::Reverse;  // for Backpropagated
  bool training = false;      // dropout is on
  UpdateRule rule;
  bool operator==(const Query&) const = default;
};

// For fixed points.
struct Patience {
  std::optional<double> tolerance;  // by default, as the precision allows
  int64_t rounds = 1000;
  bool operator==(const Patience&) const = default;
};

// What the code is made for.
struct Context {
  const Network& network;
  Target target;
  Precision precision;
  const ParameterLayout& parameters;
  RowLayout row;
  Patience patience;
};

std::set<Site> sites_read(const Network& network, const Query& query);

// The stages, each of which starts with those before it.
Computation error_graph(const Context& context, const Query& query);
Computation gradient_graph(const Context& context, const Query& query);
Job job_for(const Context& context, const Query& query);
// The same for an error graph to which the caller has added derivatives of its own.
Job job_of(const Context& context, const Computation& computation);

// Each thread has a share of a batch, or else there is one share and they are its crew.
struct Division {
  int threads = 1, shares = 1;
};

// Applies the rule to one thread's equal run of the weights that `layout` trains, from the sum of the shares'
// gradients. Its regions start where that run does.
Job update_job(const Context& context, const ParameterLayout& layout, const UpdateRule& rule, Division division);
// The squared length of that sum, over the same run.
Job norm_job(const Context& context, Division division);

// Fails, naming a term, unless the error is fit for Goal::Rows.
void require_squares(const Context& context);

struct Program {
  Function entry(Phase phase) const { return code->entry(static_cast<size_t>(phase)); }

  Schedule schedule;  // whose module need not have its routines any more
  std::shared_ptr<const MachineCode> code;
};

}  // namespace netc
