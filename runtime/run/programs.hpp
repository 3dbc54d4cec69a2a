// The code that a model has run. Compiling takes a hundred times as long as a small fit, and a host may
// make thousands of those.
#pragma once

#include <deque>
#include <mutex>

#include "compiler/pipeline.hpp"

namespace netc {

// A program for a process's part of a batch, and how threads divide that.
struct SharedProgram : Division {
  Program program;
};

// For one network. Any thread may use it.
class ProgramStore {
 public:
  // All that a program depends on.
  struct Request {
    Query query;
    Load load;
    int threads, processes;
    Target target;
    Precision precision;
    std::vector<uint32_t> trained, by_columns;
    RowLayout row;
    Patience patience;
    bool operator==(const Request&) const = default;
  };

  bool knows(const Request& request);
  SharedProgram answer(Request request, const std::function<SharedProgram()>& make);
  // Another request, such as one for a few more rows, often comes to the same code.
  Program compile(Schedule scheduled);

 private:
  template <class Key, class Kept>
  using Recent = std::deque<std::pair<Key, Kept>>;

  template <class Key, class Kept, class Make>
  Kept find_or_make(Recent<Key, Kept>& recent, Key&& key, const Make& make);

  std::mutex mutex_;
  Recent<Request, SharedProgram> programs_;
  Recent<Module, std::shared_ptr<const MachineCode>> codes_;
};

}  // namespace netc
