// Turns a graph for one pattern into vector loops for a tile of patterns.
#pragma once

#include <map>

#include "compiler/graph/rewrite.hpp"
#include "compiler/schedule/layout.hpp"
#include "compiler/signature.hpp"

namespace netc {

// What the lanes of a vector hold, for values that differ between patterns.
enum class LanesAre {
  Patterns,  // any scalar formula vectorises, and no width wastes lanes; needs a vector's worth of patterns
  Units,     // for few patterns at a time
};

struct Tile {
  LanesAre lanes = LanesAre::Units;
  int64_t patterns = 1;
  bool whole_batch = false;  // a Total is then written once, rather than cleared and added to
};

// The entries of a scheduled module. A batch calls the first, then the second for each tile, then the third.
enum class Phase : uint8_t { Prepare, Tile, Finish };

struct Job {
  Computation computation;  // free of marks and derivatives
  Target target;
  Precision precision = Precision::F32;
  RowLayout row;
  std::map<Site, Layout> sites;      // those not listed get a place in the scratch memory
  std::map<size_t, Layout> results;  // by root, likewise. One may overwrite a site, after its last use.
};

struct Schedule {
  Module module;
  Tile tile;
  std::map<Site, Layout> sites;  // all that the code reads, but for cells
  std::vector<Layout> results;
  int64_t scratch_size = 0;
  double cycles = 0;  // an estimate, for one tile
};

Schedule schedule(const Job& job, Tile tile);

// With the best tile for a thread whose share of a batch is at most `patterns`.
Schedule schedule(const Job& job, int64_t patterns);

}  // namespace netc
