// The compiled half of the Python package: netc.hpp with NumPy's arrays, and without the interpreter's lock.
#include <chrono>
#include <map>
#include <optional>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "netc/netc.hpp"
#include "runtime/python/predictor.hpp"

namespace netc::python {
namespace {

using namespace nb::literals;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Texts = std::vector<std::pair<std::string, std::string>>;

Options options_of(const Texts& texts) { return {texts.begin(), texts.end()}; }

// Views of a dictionary's arrays. A value is an array of numbers, or a list of labels with its shape.
class Borrowed {
 public:
  explicit Borrowed(const nb::dict& named) {
    for (const auto& [key, value] : named) {
      auto name = nb::cast<std::string>(key);
      nb::isinstance<nb::tuple>(value) ? add_labels(std::move(name), value) : add_numbers(std::move(name), value);
    }
  }

  Arrays arrays;

 private:
  void add_numbers(std::string name, nb::handle value) {
    const auto& array = numbers_.emplace_back(nb::cast<nb::ndarray<nb::ro, nb::device::cpu>>(value));
    const auto code = static_cast<nb::dlpack::dtype_code>(array.dtype().code);
    const netc_type type = code == nb::dlpack::dtype_code::Float ? NETC_FLOAT
                           : code == nb::dlpack::dtype_code::Int ? NETC_INT
                                                                 : NETC_UNSIGNED;
    std::vector<int64_t> strides(array.stride_ptr(), array.stride_ptr() + array.ndim());
    for (int64_t& stride : strides) stride *= static_cast<int64_t>(array.itemsize());
    arrays.emplace_back(std::move(name), type, array.itemsize(), array.data(),
                        std::vector(array.shape_ptr(), array.shape_ptr() + array.ndim()), std::move(strides));
  }

  void add_labels(std::string name, nb::handle value) {
    std::vector<const char*>& labels = labels_.emplace_back();
    for (const nb::handle label : value[0]) {
      labels.push_back(PyUnicode_AsUTF8(label.ptr()));
      if (!labels.back()) throw nb::python_error();
    }
    arrays.emplace_back(std::move(name), labels, nb::cast<std::vector<int64_t>>(value[1]));
  }

  std::vector<nb::ndarray<nb::ro, nb::device::cpu>> numbers_;
  std::vector<std::vector<const char*>> labels_;
};

nb::str decoded(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

// The arrays stay where they are, and keep the result alive.
nb::dict arrays_of(nb::pointer_and_handle<Result> result) {
  nb::dict named;
  for (const netc_array& array : result.p->arrays()) {
    if (array.type == NETC_TEXT) {
      nb::list texts;
      for (const std::string& text : result.p->texts(array.name)) texts.append(decoded(text));
      named[array.name] = texts;
      continue;
    }
    const std::vector<size_t> shape(array.shape, array.shape + array.rank);
    named[array.name] =
        nb::ndarray<nb::numpy, double>(const_cast<void*>(array.data), shape.size(), shape.data(), result.h).cast();
  }
  return named;
}

// Epochs can take less time than it takes to get the lock, so Ctrl-C is looked for only now and then.
std::function<bool(const Progress&)> watcher(nb::handle callback) {
  using Clock = std::chrono::steady_clock;
  return [callback, next = Clock::now()](const Progress& progress) mutable {
    if (callback.is_none() && Clock::now() < next) return true;
    next = Clock::now() + std::chrono::milliseconds(50);
    const nb::gil_scoped_acquire locked;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    return callback.is_none() ||
           nb::cast<bool>(callback(progress.block, progress.method, progress.epoch, progress.epochs,
                                   progress.epoch_ended != 0, progress.error, progress.validation_error));
  };
}

std::pair<Result, std::vector<std::string>> call(const Model& model, const std::string& name, const nb::dict& data,
                                                 const nb::dict& vectors, const Texts& options,
                                                 nb::handle on_progress) {
  static const std::map<std::string, netc_function*> functions = {
      {"train", netc_train},       {"step", netc_step},         {"predict", netc_predict}, {"evaluate", netc_evaluate},
      {"gradient", netc_gradient}, {"jacobian", netc_jacobian}, {"jvp", netc_jvp},         {"vjp", netc_vjp},
      {"hvp", netc_hvp},           {"show", netc_show},         {"build", netc_build}};
  const Borrowed given(data), along(vectors);
  std::vector<std::string> warnings;
  Settings settings = {.options = options_of(options), .on_text = [&](netc_channel channel, std::string_view text) {
                         if (channel == NETC_WARNING) warnings.emplace_back(text);
                       }};
  if (name == "train") settings.on_progress = watcher(on_progress);
  const nb::gil_scoped_release unlocked;
  return {model.call(functions.at(name), given.arrays, along.arrays, settings), std::move(warnings)};
}

void define_errors(nb::module_& module) {
  PyObject* type =
      PyErr_NewExceptionWithDoc("netc.Error", "A fault in a model, in data or in a run.", PyExc_ValueError, nullptr);
  module.attr("Error") = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* error) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& problem) {
          PyErr_SetObject(problem.status() == NETC_NO_MEMORY ? PyExc_MemoryError : static_cast<PyObject*>(error),
                          decoded(problem.what()).ptr());
        }
      },
      type);
}

void define_model(nb::module_& module) {
  nb::class_<Result>(module, "Result").def("arrays", arrays_of).def("text", &Result::text).def("json", &Result::json);

  nb::class_<Model>(module, "Model")
      .def_static(
          "compile",
          [](const std::string& source, const Texts& defines) { return Model::compile(source, options_of(defines)); },
          Unlocked())
      .def_static(
          "load", [](const std::string& path, const Texts& defines) { return Model::load(path, options_of(defines)); },
          Unlocked())
      .def_static("parse", [](const nb::bytes& bytes) { return Model::parse({bytes.c_str(), bytes.size()}); })
      .def("serialise",
           [](const Model& model) {
             const std::string bytes = (nb::gil_scoped_release(), model.serialise());
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("save", &Model::save, Unlocked())
      .def("describe", &Model::describe, Unlocked())
      .def("weights", &Model::weights, Unlocked())
      .def("set_weights",
           [](Model& model, const nb::dict& weights) {
             const Borrowed given(weights);
             const nb::gil_scoped_release unlocked;
             model.set_weights(given.arrays);
           })
      .def("load_weights", &Model::load_weights, Unlocked())
      .def("cancel", &Model::cancel)
      .def("call", call, "name"_a, "data"_a, "vectors"_a, "options"_a, "on_progress"_a.none())
      .def("predictor", [](nb::pointer_and_handle<Model> model, const Texts& options) {
        Predictor made = (nb::gil_scoped_release(), model.p->predictor({.options = options_of(options)}));
        return ArrayPredictor(std::move(made), model.h);
      });
}

void define_predictor(nb::module_& module) {
  nb::class_<ArrayPredictor>(module, "Predictor", "Predicts one pattern at a time, and holds the recurrent state.")
      .def("__call__", &ArrayPredictor::run, "inputs"_a, "out"_a.none() = nb::none())
      .def_prop_ro("inputs", [](const ArrayPredictor& self) { return self.predictor.inputs(); })
      .def_prop_ro("outputs", [](const ArrayPredictor& self) { return self.predictor.outputs(); })
      .def_prop_rw("state", &ArrayPredictor::state, &ArrayPredictor::set_state)
      .def("reset", [](ArrayPredictor& self) { self.predictor.reset(); })
      .def("refresh", &ArrayPredictor::refresh);
}

}  // namespace
}  // namespace netc::python

NB_MODULE(_core, module) {
  module.attr("version") = netc_version();
  netc::python::define_errors(module);
  netc::python::define_predictor(module);
  netc::python::define_model(module);
}
