// The library's front door: a model, and all that can be done with one. Faults are thrown as Error.
#pragma once

#include "compiler/elaborate/sources.hpp"
#include "runtime/store/saved_model.hpp"
#include "runtime/train/train.hpp"

namespace netc {

using Defines = std::map<std::string, std::string>;

// Told of each data set once it has been read.
using DataCallback = std::function<void(const Dataset&)>;

// How a caller follows a training run, stops it, and goes on with it.
struct Supervision {
  DataCallback on_data, on_validation_data;  // the second for a file of its own
  ProgressCallback on_progress;
  const CancelFlag* cancel = nullptr;
  std::string checkpoint;  // a file to write on cancelling, and every so often
  double checkpoint_seconds = 60;
  bool resume = false;  // from that file
  Cluster cluster;      // whose first process alone writes it
};

// Takes a result with one row for each row of the data.
class TableSink {
 public:
  struct Column {
    std::string name;
    const Coding* labels = nullptr;  // if its cells are the indices of classes
    Precision precision = Precision::F64;
  };

  virtual ~TableSink() = default;
  virtual void start(std::vector<Column> columns) = 0;
  virtual void row(std::span<const double> cells) = 0;  // none, for a row that was left out
};

struct Gradient {
  double error = 0;
  Weights by_weight;
};

// The slope of E in one random direction of one weight, found in each way.
struct SlopeCheck {
  std::string weight;
  double reverse = 0, forward = 0;
  std::optional<double> differences;  // none where `stop` or a stated derivative makes them differ
  enum class Verdict { Agree, Differ, NotFinite } verdict = Verdict::Agree;
};

// All that decides what a network computes. Comments, layout and settings leave it the same.
std::string essence(const Network& network);

enum class Stage { Network, Error, Gradient, Loops, Llvm, Assembly };

class Model {
 public:
  // Paths in the model's settings are relative to `folder`. With none they are not followed.
  static Model compile(Sources sources, const ImportReader& read = {}, std::optional<std::string> folder = {});
  // A .net file, or a saved model.
  static Model open(const std::string& path, const Defines& defines = {});
  // `name` starts its messages.
  static Model restore(SavedModel saved, const std::string& name, const Defines& defines = {});

  const Network& network() const { return network_; }
  const Signature& signature() const { return network_.signature; }
  const std::vector<Coding>& codings() const { return codings_; }
  const std::vector<std::string>& files_read() const { return files_read_; }
  // Those of the first train block, for all but training.
  Settings settings(const Overrides& overrides = {}) const;
  // Those of each block. Fails if a block's method would ignore one, or cannot train this model.
  std::vector<Settings> train_blocks(const Overrides& overrides = {}) const;

  // Until it is trained or given weights, a model uses its starting weights.
  bool has_weights() const;
  Weights weights(uint64_t seed) const;
  // Also takes the file's labels and scaling figures, if it has any. With patterns such as "code.*" in `take`, the
  // weights that they do not pick stay as they are.
  void load_weights(const std::string& path, const std::string& take = "");
  // The same, from a model that must have been trained with this very network.
  void load_trained(const std::string& path);
  void save(const std::string& path) const;
  SavedModel to_saved() const;

  // For hosts, which change weights themselves and keep compiled code between calls.
  const std::shared_ptr<ProgramStore>& programs() const { return programs_; }
  Precision precision() const { return precision_; }
  const Weights& given_weights() const { return *weights_; }
  void set_weights(Weights weights, Precision precision) { weights_ = std::move(weights), precision_ = precision; }
  void set_coding(size_t field, Coding coding) { codings_[field] = std::move(coding); }
  enum class Purpose { Training, Evaluating, Other };
  DataRequest request_for(const Settings& settings, const Query& query, Purpose purpose,
                          std::vector<Coding> known) const;
  Dataset read_data(const Settings& settings, const DataRequest& request, const DataCallback& on_data) const;

  // These read the file that `settings.data` names. A failed run leaves the model as it was.
  // A cancelled one leaves it with the weights so far.
  Training train(std::vector<Settings> blocks, const Supervision& supervision = {});
  Evaluation evaluate(const Settings& settings, const DataCallback& on_data = {}) const;
  Gradient gradient(const Settings& settings, const DataCallback& on_data = {}) const;
  // The outputs, or else the top-level values with these names.
  void predict(const Settings& settings, std::span<const std::string> names, TableSink& sink,
               const DataCallback& on_data = {}) const;
  // ∂E/∂name for each row, in the model's units.
  void backpropagate(const Settings& settings, const std::string& name, TableSink& sink,
                     const DataCallback& on_data = {}) const;
  // In f64, on the first rows of the data, or on made-up patterns if there are none.
  std::vector<SlopeCheck> check(Settings settings, const DataCallback& on_data = {}) const;

  // The top-level values that depend only on the weights.
  std::vector<std::pair<Network::Named, Elements>> fixed_values(uint64_t seed) const;
  // A stage of the compiler's work on the training step.
  std::string show(const Settings& settings, Stage stage) const;
  // One of the first three stages, in Graphviz's DOT language.
  std::string draw(Stage stage) const;

 private:
  class Tabulation;
  class TrainingRun;

  static constexpr int64_t patterns_without_data = 1024;

  Model() = default;
  std::vector<Settings> resolve(const Overrides& overrides, Unused unused) const;
  void adopt(SavedModel saved, const std::string& path, const std::vector<bool>& taken = {});
  SavedModel to_saved(Weights weights, std::span<const Coding> codings, Precision precision,
                      const std::string& sequence_column) const;
  const std::set<Site>& sites_read_by(const Query& query) const;
  NodeId find_value(const std::string& name) const;
  Dataset read_data(const Settings& settings, const Query& query, Purpose purpose, const DataCallback& on_data) const;
  Setup set_up(const Settings& settings, Dataset data) const;

  Sources sources_;
  Network network_;
  std::optional<std::string> folder_;
  std::vector<std::string> files_read_;
  std::optional<Weights> weights_;        // one that is empty has its starting value
  Precision precision_ = Precision::F32;  // unless a setting says otherwise
  std::string sequence_column_;           // that it was trained with
  std::vector<Coding> codings_;           // by field
  mutable std::vector<std::pair<Query, std::set<Site>>> sites_read_;
  std::shared_ptr<ProgramStore> programs_ = std::make_shared<ProgramStore>();
};

}  // namespace netc
