// What the calls of netc.hpp take, and what they throw.
#pragma once

#include <array>
#include <charconv>
#include <functional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "netc/netc.h"

namespace netc::inline v1 {

// what() is the whole message, ready to print.
class Error : public std::runtime_error {
 public:
  Error(netc_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  netc_status status() const { return status_; }

 private:
  netc_status status_;
};

template <class T>
concept Number = std::is_arithmetic_v<T>;

// A named view of numbers, or of labels as `const char*`, which must outlive it.
class Array {
 public:
  template <Number T>
  Array(std::string name, const T& number) : Array(std::move(name), std::span(&number, 1)) {}

  // With no shape it is flat.
  template <std::ranges::contiguous_range Range, class T = std::ranges::range_value_t<Range>>
    requires Number<T> || std::is_same_v<T, const char*>
  Array(std::string name, const Range& elements, std::vector<int64_t> shape = {})
      : Array(std::move(name), type_of<T>, sizeof(T), static_cast<const void*>(std::ranges::data(elements)),
              std::move(shape)) {
    const auto size = static_cast<int64_t>(std::ranges::size(elements));
    if (shape_.empty()) shape_ = {size};
    double claimed = 1;
    for (const int64_t extent : shape_) claimed *= static_cast<double>(extent);
    if (claimed != static_cast<double>(size))
      throw Error(NETC_MISUSED, "error: the array " + name_ + " has not as many elements as its shape");
  }

  Array(std::string name, netc_type type, size_t element_size, const void* data, std::vector<int64_t> shape,
        std::vector<int64_t> strides = {})
      : name_(std::move(name)),
        shape_(std::move(shape)),
        strides_(std::move(strides)),
        type_(type),
        element_size_(element_size),
        data_(data) {
    if (!strides_.empty() && strides_.size() != shape_.size())
      throw Error(NETC_MISUSED, "error: the array " + name_ + " needs one stride for each axis");
  }

  Array(const netc_array& view)
      : Array(view.name, view.type, view.element_size, view.data, {view.shape, view.shape + view.rank},
              {view.strides, view.strides + (view.strides ? view.rank : 0)}) {}

  netc_array view() const {
    return {name_.c_str(),
            type_,
            element_size_,
            data_,
            shape_.size(),
            shape_.data(),
            strides_.empty() ? nullptr : strides_.data()};
  }

 private:
  template <class T>
  static constexpr netc_type type_of = std::is_pointer_v<T>          ? NETC_TEXT
                                       : std::is_floating_point_v<T> ? NETC_FLOAT
                                       : std::is_signed_v<T>         ? NETC_INT
                                                                     : NETC_UNSIGNED;

  std::string name_;
  std::vector<int64_t> shape_, strides_;
  netc_type type_;
  size_t element_size_;
  const void* data_;
};
using Arrays = std::vector<Array>;

// A number, a truth value or a word, as a train block would have it.
struct OptionValue {
  OptionValue() = default;
  OptionValue(std::string word) : text(std::move(word)), given(true) {}
  OptionValue(const char* word) : OptionValue(std::string(word ? word : "")) {}
  template <Number T>
  OptionValue(T number) : given(true) {
    if constexpr (std::is_same_v<T, bool>) {
      text = number ? "true" : "false";
    } else {
      std::array<char, 64> digits;
      text.assign(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
    }
  }

  std::string text;
  bool given = false;
};
using Options = std::vector<std::pair<std::string, OptionValue>>;

using Progress = netc_progress;

// Those that are left out come from the model's train blocks. C++ wants them named in this order.
struct Settings {
  OptionValue data = {}, validation = {}, method = {}, rate = {}, batch = {}, epochs = {}, momentum = {}, decay = {},
              clip = {}, schedule = {}, reduce = {}, until = {}, patience = {}, shuffle = {}, seed = {}, precision = {},
              mode = {}, threads = {}, freeze = {}, sequence = {}, window = {}, patterns = {}, settle_tolerance = {},
              settle_limit = {}, cpu = {};
  Options options = {};                                   // any others, by key
  std::function<bool(const Progress&)> on_progress = {};  // returns whether to go on
  std::function<void(netc_channel, std::string_view)> on_text = {};
  const netc_cluster* cluster = nullptr;
};

// Making a fresh one would take a tenth of a small call.
inline const Settings no_settings;

namespace detail {

[[noreturn, gnu::noinline]] inline void raise(netc_status status) { throw Error(status, netc_last_error()); }

inline void require(netc_status status) {
  if (status != NETC_OK) raise(status);
}

// C would see only the part before a zero.
inline const char* whole(const std::string& text) {
  if (text.find('\0') != std::string::npos) throw Error(NETC_MISUSED, "error: a text has a zero byte in it");
  return text.c_str();
}

inline std::vector<netc_array> listed(const Arrays& arrays) {
  std::vector<netc_array> list;
  list.reserve(arrays.size());
  for (const Array& array : arrays) list.push_back(array.view());
  return list;
}

inline std::vector<netc_option> listed(const Options& options) {
  std::vector<netc_option> list;
  for (const auto& [key, value] : options) {
    if (value.given) list.push_back({whole(key), whole(value.text)});
  }
  return list;
}

inline std::vector<netc_option> listed(const Settings& settings) {
  using S = Settings;
  // clang-format off
  static constexpr auto keys = std::to_array<std::pair<const char*, OptionValue S::*>>({
      {"data", &S::data}, {"validation", &S::validation}, {"method", &S::method}, {"rate", &S::rate},
      {"batch", &S::batch}, {"epochs", &S::epochs}, {"momentum", &S::momentum}, {"decay", &S::decay},
      {"clip", &S::clip}, {"schedule", &S::schedule}, {"reduce", &S::reduce}, {"until", &S::until},
      {"patience", &S::patience}, {"shuffle", &S::shuffle}, {"seed", &S::seed}, {"precision", &S::precision},
      {"mode", &S::mode}, {"threads", &S::threads}, {"freeze", &S::freeze}, {"sequence", &S::sequence},
      {"window", &S::window}, {"patterns", &S::patterns}, {"settle_tolerance", &S::settle_tolerance},
      {"settle_limit", &S::settle_limit}, {"cpu", &S::cpu}});
  // clang-format on
  std::vector<netc_option> list = listed(settings.options);
  for (const auto& [key, member] : keys) {
    if ((settings.*member).given) list.push_back({key, whole((settings.*member).text)});
  }
  return list;
}

}  // namespace detail
}  // namespace netc::inline v1
