// How well a model fits some patterns.
#pragma once

#include "runtime/run/setup.hpp"
#include "runtime/run/team.hpp"

namespace netc {

struct Evaluation {
  struct Term {
    std::string name;
    double error;  // per pattern
  };
  // Over the cells of an output's target that are not empty, in the file's units.
  struct Fit {
    std::string name;
    int64_t cells = 0;
    bool is_class = false;
    double rmse = 0, r2 = 0, accuracy = 0;
    std::map<std::pair<int64_t, int64_t>, int64_t> confusion;  // by true class, then predicted
    std::vector<std::string> labels;
  };

  double error = 0;  // per pattern
  int64_t patterns = 0;
  std::vector<Term> terms;   // those with names
  std::vector<Fit> outputs;  // those with targets
};

// The outputs, then the terms of the error.
Query evaluation_query(const Network& network);

class EvaluationPass {
 public:
  enum class Terms { All, OfData };  // the second leaves out those that read only weights

  // `batch` is the most that it will be given.
  EvaluationPass(const Setup& setup, Load batch, int threads);

  // These work on any data set that is laid out like the setup's.
  double error(const Dataset& data, Batch batch, Terms terms);
  Evaluation evaluate(const Dataset& data, Batch batch, Terms terms);

 private:
  struct Tally;

  EvaluationPass(const Setup& setup, SharedProgram scheduled);
  Tally tally_share(Runner& runner, const Dataset& data, Batch batch, Tally tally) const;
  Tally tally(const Dataset& data, Batch batch, const Tally& empty);
  Evaluation run(const Dataset& data, Batch batch, Terms terms, bool with_outputs);

  const Setup& setup_;
  Program program_;
  std::vector<Runner> runners_;
  Team team_;
};

}  // namespace netc
