// netc's C++ API: netc.h, which says what each call does, with ownership, spans and exceptions.
#pragma once

#include <exception>
#include <memory>
#include <utility>

#include "netc/arguments.hpp"

namespace netc::inline v1 {

// The arrays that a call gives. They last as long as it does.
class Result {
 public:
  explicit Result(netc_result* handle) : handle_(handle, netc_result_free) {}

  std::span<const netc_array> arrays() const {
    size_t count = 0;
    const netc_array* first = netc_result_arrays(handle_.get(), &count);
    return {first, count};
  }
  bool contains(const std::string& name) const { return netc_result_find(handle_.get(), name.c_str()) != nullptr; }
  std::span<const double> operator[](const std::string& name) const& { return elements<double>(name, NETC_FLOAT); }
  std::vector<double> operator[](const std::string& name) const&& {
    const std::span<const double> found = (*this)[name];
    return {found.begin(), found.end()};
  }
  std::vector<std::string> texts(const std::string& name) const {
    const auto found = elements<const char*>(name, NETC_TEXT);
    return {found.begin(), found.end()};
  }
  std::string text() const {
    size_t size = 0;
    const char* first = netc_result_text(handle_.get(), &size);
    return {first, size};
  }
  std::string json() const { return netc_result_json(handle_.get()); }

  // To hand them on, as weights or vectors.
  operator Arrays() const { return {arrays().begin(), arrays().end()}; }

 private:
  template <class T>
  std::span<const T> elements(const std::string& name, netc_type type) const {
    const netc_array* array = netc_result_find(handle_.get(), name.c_str());
    if (!array || array->type != type) throw Error(NETC_MISUSED, "error: the result has no such array as " + name);
    size_t size = 1;
    for (const int64_t extent : std::span(array->shape, array->rank)) size *= static_cast<size_t>(extent);
    return {static_cast<const T*>(array->data), size};
  }

  std::shared_ptr<netc_result> handle_;
};

namespace detail {

template <auto release>
struct Freeing {
  void operator()(auto* handle) const { release(handle); }
};

template <class Handle, class... Parameters>
Handle* made(netc_status (*make)(Parameters...), auto... arguments) {
  Handle* handle = nullptr;
  require(make(arguments..., &handle));
  return handle;
}

// Carries an exception from a callback around the C API.
struct Relay {
  const Settings& settings;
  std::exception_ptr thrown = nullptr;

  static int pass(void* context, auto call) {
    Relay& relay = *static_cast<Relay*>(context);
    try {
      return !relay.thrown && call(relay.settings);
    } catch (...) {
      relay.thrown = std::current_exception();
      return 0;
    }
  }
  static int progress(void* context, const Progress* now) {
    return pass(context, [&](const Settings& given) { return given.on_progress(*now); });
  }
  static int text(void* context, netc_channel channel, const char* first, size_t size) {
    return pass(context, [&](const Settings& given) { return given.on_text(channel, {first, size}), true; });
  }
};

}  // namespace detail

class Model;

class Predictor {
 public:
  explicit Predictor(netc_predictor* handle) : handle_(handle) {}
  netc_predictor* handle() const { return handle_.get(); }

  size_t inputs() const { return netc_predictor_inputs(handle()); }
  size_t outputs() const { return netc_predictor_outputs(handle()); }
  size_t state_size() const { return netc_predictor_state_size(handle()); }

  void operator()(std::span<const float> input, std::span<float> output) {
    detail::require(netc_predictor_run(handle(), input.data(), input.size(), output.data(), output.size()));
  }
  void operator()(std::span<const double> input, std::span<double> output) {
    detail::require(netc_predictor_run_f64(handle(), input.data(), input.size(), output.data(), output.size()));
  }

  void reset() { detail::require(netc_predictor_reset(handle())); }
  std::vector<double> state() const {
    std::vector<double> elements(state_size());
    detail::require(netc_predictor_get_state(handle(), elements.data(), elements.size()));
    return elements;
  }
  void set_state(std::span<const double> elements) {
    detail::require(netc_predictor_set_state(handle(), elements.data(), elements.size()));
  }
  void refresh(const Model& model);

 private:
  std::unique_ptr<netc_predictor, detail::Freeing<netc_predictor_free>> handle_;
};

class Model {
 public:
  explicit Model(netc_model* handle) : handle_(handle) {}
  netc_model* handle() const { return handle_.get(); }

  static Model compile(const std::string& source, const Options& defines = {}) {
    const auto list = detail::listed(defines);
    return Model(detail::made<netc_model>(netc_compile, detail::whole(source), list.data(), list.size()));
  }
  static Model load(const std::string& path, const Options& defines = {}) {
    const auto list = detail::listed(defines);
    return Model(detail::made<netc_model>(netc_load, detail::whole(path), list.data(), list.size()));
  }
  static Model parse(std::string_view bytes) {
    return Model(detail::made<netc_model>(netc_parse, bytes.data(), bytes.size()));
  }
  void save(const std::string& path) const { detail::require(netc_save(handle(), detail::whole(path))); }
  std::string serialise() const { return result_of(netc_serialise).text(); }
  Result describe() const { return result_of(netc_describe); }

  Result weights() const { return result_of(netc_get_weights); }
  void set_weights(const Arrays& weights) {
    const auto list = detail::listed(weights);
    detail::require(netc_set_weights(handle(), list.data(), list.size()));
  }
  void load_weights(const std::string& path, const std::string& take = "") {
    detail::require(netc_load_weights(handle(), detail::whole(path), detail::whole(take)));
  }
  void load_trained(const std::string& path) { detail::require(netc_load_trained(handle(), detail::whole(path))); }

  Result train(const Arrays& data = {}, const Settings& settings = no_settings) {
    return call(netc_train, data, {}, settings);
  }
  double step(const Arrays& data, const Settings& settings = no_settings) {
    return call(netc_step, data, {}, settings)["error"][0];
  }
  void cancel() const { netc_cancel(handle()); }

  Result predict(const Arrays& data, const Settings& settings = no_settings) const {
    return call(netc_predict, data, {}, settings);
  }
  Result evaluate(const Arrays& data, const Settings& settings = no_settings) const {
    return call(netc_evaluate, data, {}, settings);
  }
  Result gradient(const Arrays& data, const Settings& settings = no_settings) const {
    return call(netc_gradient, data, {}, settings);
  }
  Result jacobian(const Arrays& data, const Settings& settings = no_settings) const {
    return call(netc_jacobian, data, {}, settings);
  }
  Result jvp(const Arrays& data, const Arrays& vectors, const Settings& settings = no_settings) const {
    return call(netc_jvp, data, vectors, settings);
  }
  Result vjp(const Arrays& data, const Arrays& vectors, const Settings& settings = no_settings) const {
    return call(netc_vjp, data, vectors, settings);
  }
  Result hvp(const Arrays& data, const Arrays& vectors, const Settings& settings = no_settings) const {
    return call(netc_hvp, data, vectors, settings);
  }

  // Any function of netc.h that takes a netc_call.
  Result call(netc_function* function, const Arrays& data, const Arrays& vectors, const Settings& settings) const {
    const auto data_list = detail::listed(data), vector_list = detail::listed(vectors);
    const auto options = detail::listed(settings);
    detail::Relay relay = {settings};
    const netc_call arguments = {data_list.data(),
                                 data_list.size(),
                                 vector_list.data(),
                                 vector_list.size(),
                                 options.data(),
                                 options.size(),
                                 settings.on_progress ? detail::Relay::progress : nullptr,
                                 settings.on_text ? detail::Relay::text : nullptr,
                                 &relay,
                                 settings.cluster};
    netc_result* made = nullptr;
    const netc_status status = function(handle(), &arguments, &made);
    Result result(made);
    if (relay.thrown) std::rethrow_exception(relay.thrown);
    detail::require(status);
    return result;
  }

  Predictor predictor(const Settings& settings = no_settings) const {
    const auto options = detail::listed(settings);
    return Predictor(detail::made<netc_predictor>(netc_predictor_create, handle(), options.data(), options.size()));
  }

 private:
  Result result_of(netc_status (*make)(netc_model*, netc_result**)) const {
    return Result(detail::made<netc_result>(make, handle()));
  }

  std::unique_ptr<netc_model, detail::Freeing<netc_model_free>> handle_;
};

inline void Predictor::refresh(const Model& model) {
  detail::require(netc_predictor_refresh(handle(), model.handle()));
}

inline Result list_settings() { return Result(detail::made<netc_result>(netc_list_settings)); }

}  // namespace netc::inline v1
