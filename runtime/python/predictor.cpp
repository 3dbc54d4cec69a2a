#include "runtime/python/predictor.hpp"

#include <algorithm>

namespace netc::python {
namespace {

// An object's elements, if they lie in order with no gaps.
class Buffer {
 public:
  Buffer(nb::handle owner, int access) {
    held_ = PyObject_GetBuffer(owner.ptr(), &view_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | access) == 0;
    if (!held_) PyErr_Clear();
  }
  Buffer(const Buffer&) = delete;
  ~Buffer() {
    if (held_) PyBuffer_Release(&view_);
  }

  // As the module `struct` has it, or 0.
  char type() const { return held_ && view_.format[0] != 0 && view_.format[1] == 0 ? view_.format[0] : '\0'; }
  template <class Real>
  std::span<Real> as() const {
    return {static_cast<Real*>(view_.buf), view_.len / sizeof(Real)};
  }

 private:
  Py_buffer view_;
  bool held_;
};

}  // namespace

ArrayPredictor::ArrayPredictor(Predictor made, nb::handle model)
    : predictor(std::move(made)), model_(nb::borrow(model)), output_count_(nb::int_(predictor.outputs())) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  empty_ = numpy.attr("empty");
  as_contiguous_ = numpy.attr("ascontiguousarray");
  floats_ = numpy.attr("dtype")("float32");
  doubles_ = numpy.attr("dtype")("float64");
}

nb::object ArrayPredictor::run(nb::handle inputs, nb::handle out) {
  const Buffer given(inputs, PyBUF_SIMPLE);
  if (given.type() != 'f' && given.type() != 'd') {
    const bool floats = !out.is_none() && Buffer(out, PyBUF_SIMPLE).type() == 'f';
    return run(as_contiguous_(inputs, floats ? floats_ : doubles_).attr("copy")(), out);
  }
  nb::object result = out.is_none() ? empty_(output_count_, given.type() == 'f' ? floats_ : doubles_) : nb::borrow(out);
  const Buffer room(result, PyBUF_WRITABLE);
  if (room.type() != given.type())
    throw Error(NETC_MISUSED, "error: `out` must be a contiguous, writable array of the inputs' type");
  given.type() == 'f' ? predictor(given.as<float>(), room.as<float>())
                      : predictor(given.as<double>(), room.as<double>());
  return result;
}

nb::object ArrayPredictor::state() const {
  nb::object array = empty_(predictor.state_size(), doubles_);
  std::ranges::copy(predictor.state(), Buffer(array, PyBUF_WRITABLE).as<double>().begin());
  return array;
}

void ArrayPredictor::set_state(nb::handle elements) {
  predictor.set_state(Buffer(as_contiguous_(elements, doubles_).attr("copy")(), PyBUF_SIMPLE).as<double>());
}

void ArrayPredictor::refresh() {
  const auto& model = nb::cast<const Model&>(model_);
  const nb::gil_scoped_release unlocked;
  predictor.refresh(model);
}

}  // namespace netc::python
