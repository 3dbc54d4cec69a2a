// What the C API's handles point at.
#pragma once

#include <mutex>

#include "runtime/api/guard.hpp"
#include "runtime/host/live_model.hpp"

// NOLINTBEGIN(readability-identifier-naming): C has named them

struct netc_model {
  explicit netc_model(netc::Model model) : live(std::move(model)) {}

  netc::LiveModel live;
  std::recursive_mutex turn;  // a callback may read the model that is calling it
  int turns = 0;              // more than one, in such a callback
  netc::CancelFlag cancel = false;
};

struct netc_result {
  using Writer = std::function<std::string(const netc_result&)>;

  explicit netc_result(std::vector<netc::Tensor> arrays = {}) : tensors(std::move(arrays)) {}

  void add(std::string name, double number) { tensors.push_back({std::move(name), {}, {number}}); }
  void add(std::string name, std::vector<std::string> texts);
  // Makes the views, once all arrays are there.
  void seal();

  // Most callers want neither form, so each is written when it is first asked for. By default they list the arrays.
  class Form {
   public:
    void operator=(Writer writer) { writer_ = std::move(writer); }
    void operator=(std::string text) { text_ = std::move(text), writer_ = nullptr; }
    const std::string& of(const netc_result& result) const;

   private:
    friend netc_result;
    explicit Form(Writer writer) : writer_(std::move(writer)) {}

    Writer writer_;
    mutable std::string text_;
    mutable std::once_flag written_;
  };

  std::vector<netc::Tensor> tensors;
  std::vector<netc_array> views;
  Form text{listing}, json{json_listing};

 private:
  struct Texts {
    std::string name;
    std::vector<std::string> texts;
    std::vector<const char*> pointers;
    int64_t count;
  };

  static std::string listing(const netc_result& result);
  static std::string json_listing(const netc_result& result);

  std::vector<Texts> texts_;
};

// NOLINTEND(readability-identifier-naming)

namespace netc::api {

using Outcome = std::unique_ptr<netc_result>;

inline Outcome sealed(Outcome outcome) {
  outcome->seal();
  return outcome;
}

// A model, for as long as it is this thread's turn.
class Turn {
 public:
  explicit Turn(netc_model* model) : model_(*not_null(model, "model")), lock_(model_.turn) { ++model_.turns; }
  ~Turn() { --model_.turns; }

  LiveModel* operator->() const { return &model_.live; }
  // For a call that changes the model.
  LiveModel& alone() const {
    return model_.turns == 1 ? model_.live : throw OverrideError("a callback cannot change the model that calls it");
  }

 private:
  netc_model& model_;
  std::lock_guard<std::recursive_mutex> lock_;
};

}  // namespace netc::api
