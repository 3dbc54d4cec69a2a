// Spells a node at one point of a kernel's loops as terms, with all that is not stored inlined.
#pragma once

#include "compiler/schedule/plan.hpp"
#include "compiler/schedule/storage.hpp"

namespace netc {

class Formulas {
 public:
  using Buffers = std::function<BufferId(NodeId)>;

  Formulas(const Job& job, const Plan& plan, std::span<const Storage> storage, Buffers buffer_of)
      : job_(job), graph_(job.computation.graph), plan_(plan), storage_(storage), buffer_of_(std::move(buffer_of)) {}

  // `index` maps the kernel's loops to the node's axes. The first loads a node that is stored; the second computes it.
  TermId term(Kernel& kernel, NodeId id, const IndexMap& index);
  TermId formula(Kernel& kernel, NodeId id, const IndexMap& index);

  Access access(const Kernel& kernel, BufferId buffer, IndexMap index) const;

 private:
  IndexMap in_buffer(NodeId id, IndexMap index, size_t rank) const;
  Access element(const Kernel& kernel, NodeId id, const IndexMap& index);
  TermId arithmetic(Kernel& kernel, const Node& node, const IndexMap& index);

  const Job& job_;
  const Graph& graph_;
  const Plan& plan_;
  std::span<const Storage> storage_;
  Buffers buffer_of_;
};

}  // namespace netc
