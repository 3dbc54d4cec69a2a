// A model in a host program. It keeps the code that it has compiled, so a repeated call costs only its work.
#pragma once

#include "compiler/products.hpp"
#include "runtime/data/refill.hpp"
#include "runtime/host/named.hpp"
#include "runtime/host/predictor.hpp"
#include "runtime/host/stepper.hpp"
#include "runtime/model/model.hpp"
#include "runtime/run/pass.hpp"

namespace netc {

// A host may well change the rate from one step to the next.
bool same_but_for_rate(const Overrides& one, const Overrides& other);

class LiveModel {
 public:
  explicit LiveModel(Model model);
  LiveModel(const LiveModel&) = delete;
  ~LiveModel();

  const Model& model();
  // For anything that changes its weights or codings. The method of step() then starts afresh.
  Model& change();

  // Makes these arrays the data, if there are any. They must outlive the settings.
  void use(Views& data, Settings& settings) const;
  Settings settings(const Overrides& overrides, Views& data) const;

  const Weights& weights(uint64_t seed);
  void set_weights(std::span<const ArrayView> arrays);

  // `vectors` are the tangents or traversing values that the product needs; one that is missing is 0.
  std::vector<Tensor> answer(Product product, const Overrides& overrides, Views data, Views vectors,
                             const DataCallback& on_data);
  Evaluation evaluate(const Overrides& overrides, Views data, const DataCallback& on_data);
  double step(const Overrides& overrides, bool carry, Views data);

  struct Source {
    std::shared_ptr<const PredictorCode> code;
    const Setup& setup;
  };
  // What a predictor with these settings is made from, or takes its weights from.
  Source predictor_source(const Settings& settings);

 private:
  // The settings that all code depends on.
  using Machine = std::tuple<Precision, std::string, std::optional<double>, int64_t>;
  enum class Use { Answer, Evaluation, Step };
  struct Errand {
    Use use;
    Question question;
    auto operator<=>(const Errand&) const = default;
  };
  using PassKey =
      std::tuple<Machine, Errand, std::vector<std::optional<int64_t>>, int64_t, std::optional<int64_t>, int>;
  struct KeptPass {
    std::unique_ptr<Setup> setup;
    std::unique_ptr<Pass> pass;
    std::unique_ptr<EvaluationPass> evaluation;  // instead, for that use
    uint64_t version = 0, last_use = 0;
  };
  // A call's settings and rows, which serve a later call that differs only in its numbers.
  struct Reading {
    Errand errand;
    Overrides overrides;
    uint64_t version;
    Settings settings;
    Dataset rows;
    std::optional<Refill> refill;
    KeptPass* pass = nullptr;

    Batch all() const { return {rows.training, {settings.seed, Random::Use::Evaluation}}; }
    void require_rows() const {
      if (rows.training.empty()) fail("error: no row has all the inputs");
    }
  };
  struct KeptPredictor {
    std::unique_ptr<Setup> setup;
    std::shared_ptr<const PredictorCode> code;
    uint64_t version = 0, codings_version = 0;
  };

  static Machine machine_of(const Settings& settings);
  std::unique_ptr<Setup> set_up(const Settings& settings, Dataset layout, const std::vector<bool>& frozen = {});
  KeptPass& pass_for(Reading& reading);
  KeptPass& find_pass(const Reading& reading);
  void take_weights(Weights weights, Precision precision);
  std::vector<Tensor> name_answers(Product product, Pass::Answers answers, const Dataset& data,
                                   const Views& given) const;
  void leave_threads_behind();

  // readings.cpp
  std::shared_ptr<Reading> read(const Errand& errand, const Overrides& overrides, Views& arrays,
                                const DataCallback& on_data);
  Dataset load(const Errand& errand, const Settings& settings);
  void keep_codings(const Dataset& data, bool has_targets);

  Model model_;
  uint64_t version_ = 1, codings_version_ = 1, uses_ = 0;  // the first changes with the weights or the codings
  std::optional<uint64_t> seed_;                           // that `weights_` would start from, if they are current
  Weights weights_;
  std::map<PassKey, KeptPass> passes_;
  std::deque<std::shared_ptr<Reading>> readings_;  // the latest first
  uint64_t readings_version_ = 1;  // changes with the codings, with what the settings follow from, and when a pass goes
  std::map<Machine, KeptPredictor> predictors_;

  std::unique_ptr<Stepper> stepper_;
  std::pair<Overrides, bool> stepper_key_;
  uint64_t stepper_version_ = 0;
  bool stepper_is_ahead_ = false;  // it has the weights, and the model older ones
  int forks_;
};

}  // namespace netc
