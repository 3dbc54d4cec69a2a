// ONNX Runtime through its C API, on one thread, with tensors that are made once.
#include "tests/bench/predictor/peers.hpp"

#ifdef WITH_ONNXRUNTIME
#include <onnxruntime_cxx_api.h>
#endif

namespace netc::bench {

#ifdef WITH_ONNXRUNTIME
namespace {

Ort::SessionOptions on_one_thread() {
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1);
  return options;
}

class OnnxModel {
 public:
  explicit OnnxModel(const Case& model) : session_(environment_, (model.stem + ".onnx").c_str(), on_one_thread()) {
    const Ort::AllocatorWithDefaultOptions allocator;
    const auto zeros = [&](int64_t size) {
      const std::array<int64_t, 3> shape = {1, 1, size};
      const size_t rank = model.kind == "dense" ? 2 : 3;
      Ort::Value value = Ort::Value::CreateTensor<float>(allocator, &shape[3 - rank], rank);
      std::fill_n(value.GetTensorMutableData<float>(), size, 0);
      return value;
    };
    for (size_t k = 0; k < session_.GetInputCount(); ++k) {
      given_.push_back(zeros(k == 0 ? inputs : model.units));
      found_.push_back(zeros(k == 0 ? 1 : model.units));
    }
  }

  float run(const float* x) {
    constexpr std::array given_names = {"x", "h0", "c0"}, found_names = {"y", "h", "c"};
    std::copy_n(x, inputs, given_[0].GetTensorMutableData<float>());
    session_.Run(options_, given_names.data(), given_.data(), given_.size(), found_names.data(), found_.data(),
                 found_.size());
    for (size_t k = 1; k < given_.size(); ++k) std::swap(given_[k], found_[k]);
    return *found_[0].GetTensorData<float>();
  }

 private:
  Ort::Env environment_{ORT_LOGGING_LEVEL_ERROR};
  Ort::Session session_;
  Ort::RunOptions options_;
  std::vector<Ort::Value> given_, found_;
};

}  // namespace

Peer with_onnx_runtime(const Case& model) {
  return [session = std::make_shared<OnnxModel>(model)](const float* x) { return session->run(x); };
}
#else
Peer with_onnx_runtime(const Case&) { return {}; }
#endif

}  // namespace netc::bench
