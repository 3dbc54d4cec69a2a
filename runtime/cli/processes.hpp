// The other processes, if mpirun or a scheduler started this one among several.
#pragma once

#include <optional>

#include "netc/netc.hpp"

namespace netc::cli {

class Processes {
 public:
  Processes() = default;
  Processes(const Processes&) = delete;
  ~Processes();

  // Loads MPI if it is called for. After that, only the first process prints.
  void start();
  bool is_first() const { return !cluster_ || cluster_->rank == 0; }

  // For netc_train, which from here on tells the others of any failure. Null if there are none.
  const netc_cluster* hand_over();
  // Tells the others, if they are still to hear of it. Gives the message of the first process that failed.
  std::string share_failure(const std::string& message);
  // Hears of any failure, for a process that does not train.
  void finish();

 private:
  std::optional<netc_cluster> cluster_;
  void (*stop_)() = nullptr;
  bool agreed_ = false;
};

}  // namespace netc::cli
