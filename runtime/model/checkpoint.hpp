// What identifies a run, so that no other goes on from its checkpoint, or trains together with it.
#pragma once

#include "runtime/train/method.hpp"

namespace netc {

struct RunIdentity {
  RunIdentity(std::string_view network_text, const Weights& weights, std::span<const Settings> blocks);
  void add(const Dataset& set);

  uint32_t network = 0, start = 0, data = 0;       // checksums
  std::vector<std::vector<std::string>> settings;  // by block, each "KEY = VALUE"
};

// Fails in every process, naming what differs, unless all have the same run before them.
void require_same_run(const Cluster& cluster, RunIdentity identity, const Target& target);

struct ResumePoint {
  uint64_t block = 0;
  std::string state;  // the trainer's
};

std::string pack_checkpoint(RunIdentity identity, ResumePoint point);

// Fails, naming `path` and what differs, unless the bytes are of a run with this identity.
ResumePoint unpack_checkpoint(std::string_view bytes, const RunIdentity& identity, const std::string& path);

}  // namespace netc
