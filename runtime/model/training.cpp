// Runs a model's train blocks in order.
#include "runtime/model/checkpoint.hpp"
#include "runtime/model/model.hpp"

namespace netc {
namespace {

bool reads_alike(const Settings& a, const Settings& b) {
  const auto reading = [](const Settings& s) {
    return std::tie(s.data, s.validation, s.validation_file, s.precision, s.sequence);
  };
  return reading(a) == reading(b) && (a.validation == 0 || a.seed == b.seed) &&
         (!a.data.empty() || a.patterns == b.patterns);
}

}  // namespace

class Model::TrainingRun {
 public:
  TrainingRun(Model& model, std::vector<Settings> blocks, const Supervision& supervision)
      : model_(model), blocks_(std::move(blocks)), supervision_(supervision), cluster_(supervision.cluster) {}

  Training run() {
    std::optional<SavedModel> checkpoint;
    if (supervision_.resume) checkpoint = load_model(supervision_.checkpoint);
    read_all_data();
    if (!cluster_.alone()) require_same_run(cluster_, identity(), find_target(blocks_[0].cpu));
    ResumePoint point;
    if (checkpoint) point = unpack_checkpoint(checkpoint->resume, identity(), supervision_.checkpoint);
    Weights weights =
        checkpoint ? match_weights(std::move(checkpoint->tensors), model_.signature().weights, supervision_.checkpoint)
                   : model_.weights(blocks_[0].seed);
    checkpoint.reset();

    Training result;
    size_t index = point.block;
    for (;; ++index, point.state.clear()) {
      run_block(index, point.state, weights, result);
      if (result.stopped == Stop::Cancelled || index + 1 == blocks_.size()) break;
    }
    const Dataset& data = sets_[set_of_[index]].training;
    model_.weights_ = std::move(weights);
    model_.codings_ = data.codings;
    model_.precision_ = data.precision;
    model_.sequence_column_ = blocks_[index].sequence;
    return result;
  }

 private:
  struct Data {
    Dataset training;
    std::optional<Dataset> validation;
  };

  // Before any training, so that a fault in a later block's file costs no time.
  void read_all_data() {
    int piped = 0;
    for (const Settings& settings : blocks_) {
      const auto first =
          std::ranges::find_if(blocks_, [&](const Settings& other) { return reads_alike(other, settings); });
      if (&*first != &settings) {
        set_of_.push_back(set_of_[first - blocks_.begin()]);
        continue;
      }
      piped += (settings.data == "-") + (settings.validation_file == "-");
      if (piped > 0 && !cluster_.alone()) fail("error: several processes cannot share standard input; name a file");
      if (piped > 1) fail("error: standard input can be read only once, and these settings would read it again");
      set_of_.push_back(sets_.size());
      sets_.push_back(read(settings));
    }
    for (Settings& settings : blocks_) {
      if (settings.data.empty())
        settings.patterns = model_.network_.recurrent ? 1 : settings.patterns.value_or(patterns_without_data);
    }
  }

  Data read(const Settings& settings) const {
    if (settings.validation > 0 && settings.data.empty())
      fail("{}: error: `validation` needs data to hold rows out of", printable(model_.sources_.main.name));
    // Labels and scaling figures come from the first data, as the weights go on meaning the same.
    DataRequest request = model_.request_for(settings, evaluation_query(model_.network_), Purpose::Training,
                                             sets_.empty() ? model_.codings_ : sets_.back().training.codings);
    Data data = {model_.read_data(settings, request, supervision_.on_data)};
    if (settings.validation_file.empty()) return data;

    request.path = settings.validation_file;
    request.arrays = {};
    request.training = false;
    request.known = data.training.codings;
    for (size_t k = 0; k < request.needs.size(); ++k)
      request.needs[k] = data.training.layout.offsets[k] ? Need::Needed : Need::Unused;
    data.validation = load_dataset(request);
    if (data.validation->training.empty()) fail("{}: error: no row has all the inputs", printable(request.path));
    if (supervision_.on_validation_data) supervision_.on_validation_data(*data.validation);
    return data;
  }

  // Most runs never need it, and it reads all the data. Those of a block that is running are in its setup.
  const RunIdentity& identity(const Setup* running = nullptr, size_t its_set = 0) {
    if (identity_) return *identity_;
    identity_.emplace(essence(model_.network_), model_.weights(blocks_[0].seed), blocks_);
    for (size_t k = 0; k < sets_.size(); ++k) {
      identity_->add(running && k == its_set ? running->data : sets_[k].training);
      if (sets_[k].validation) identity_->add(*sets_[k].validation);
    }
    return *identity_;
  }

  void run_block(size_t index, std::string_view resume, Weights& weights, Training& result) {
    const Settings& settings = blocks_[index];
    Data& data = sets_[set_of_[index]];
    Setup setup(model_.network_, find_target(settings.cpu), settings.settling, std::exchange(weights, {}),
                std::move(data.training), settings.frozen, weight_order(settings));
    setup.cluster = cluster_;
    setup.programs = model_.programs_;
    Block block = {setup,
                   settings,
                   data.validation ? &*data.validation : nullptr,
                   index,
                   blocks_.size(),
                   supervision_.on_progress,
                   cluster_.agreed(supervision_.cancel)};
    block.resume = resume;
    block.checkpoint_seconds = supervision_.checkpoint_seconds;
    if (!supervision_.checkpoint.empty()) {
      block.save_checkpoint = [&](std::string state) {
        if (!cluster_.is_first()) return;
        SavedModel saved = model_.to_saved(setup.unpack(setup.parameters), setup.data.codings, setup.data.precision,
                                           settings.sequence);
        saved.resume = pack_checkpoint(identity(&setup, set_of_[index]), {index, std::move(state)});
        save_model(supervision_.checkpoint, saved);
      };
    }
    netc::train(block, result);
    weights = setup.unpack(setup.parameters);
    data.training = std::move(setup.data);
  }

  Model& model_;
  std::vector<Settings> blocks_;
  const Supervision& supervision_;
  const Cluster& cluster_;
  std::vector<Data> sets_;
  std::vector<size_t> set_of_;  // by block
  std::optional<RunIdentity> identity_;
};

Training Model::train(std::vector<Settings> blocks, const Supervision& supervision) {
  return TrainingRun(*this, std::move(blocks), supervision).run();
}

}  // namespace netc
