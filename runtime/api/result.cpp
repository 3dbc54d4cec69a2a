// Results, and the functions that read them.
#include "runtime/api/handles.hpp"
#include "runtime/report/json.hpp"
#include "runtime/report/report.hpp"

void netc_result::add(std::string name, std::vector<std::string> texts) {
  texts_.push_back({std::move(name), std::move(texts)});
}

void netc_result::seal() {
  views.reserve(tensors.size() + texts_.size());
  for (const auto& [name, shape, elements] : tensors)
    views.emplace_back(name.c_str(), NETC_FLOAT, sizeof(double), elements.data(), shape.size(), shape.data());
  for (auto& [name, texts, pointers, count] : texts_) {
    for (const std::string& one : texts) pointers.push_back(one.c_str());
    count = std::ssize(texts);
    views.push_back({name.c_str(), NETC_TEXT, sizeof(const char*), static_cast<void*>(pointers.data()), 1, &count});
  }
}

const std::string& netc_result::Form::of(const netc_result& result) const {
  std::call_once(written_, [&] {
    if (writer_) netc::api::guarded([&](netc::api::FloatMode&) { text_ = writer_(result); });
  });
  return text_;
}

std::string netc_result::listing(const netc_result& result) {
  std::string text;
  for (const auto& [name, shape, elements] : result.tensors) text += netc::describe_array(name, shape, elements);
  return text;
}

std::string netc_result::json_listing(const netc_result& result) { return netc::to_json(result.tensors); }

const netc_array* netc_result_arrays(const netc_result* result, size_t* count) {
  if (count) *count = result ? result->views.size() : 0;
  return result ? result->views.data() : nullptr;
}

const netc_array* netc_result_find(const netc_result* result, const char* name) {
  if (!result || !name) return nullptr;
  const auto found = std::ranges::find(result->views, std::string_view(name), &netc_array::name);
  return found == result->views.end() ? nullptr : &*found;
}

const char* netc_result_text(const netc_result* result, size_t* size) {
  const std::string_view text = result ? std::string_view(result->text.of(*result)) : "";
  if (size) *size = text.size();
  return text.data();
}

const char* netc_result_json(const netc_result* result) { return result ? result->json.of(*result).c_str() : ""; }

void netc_result_free(netc_result* result) { delete result; }
