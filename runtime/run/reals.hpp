// A zeroed block of floats or doubles for generated code, read and written here as doubles.
#pragma once

#include <cstring>

#include "compiler/schedule/layout.hpp"
#include "runtime/data/memory.hpp"

namespace netc {

using Elements = std::vector<double>;  // row-major

inline double read_real(const void* block, Precision precision, int64_t position) {
  return precision == Precision::F32 ? static_cast<const float*>(block)[position]
                                     : static_cast<const double*>(block)[position];
}

class Reals {
 public:
  Reals() = default;
  Reals(Precision precision, int64_t size, std::string_view what) : precision_(precision) {
    constexpr int64_t widest_vector = 64;  // generated code may load one that starts at the last element
    pages_.resize(size * bytes_of(precision) + widest_vector, what);
  }

  void* at(int64_t position = 0) const { return pages_.as<char>() + position * bytes_of(precision_); }
  double get(int64_t position) const { return read_real(pages_.data(), precision_, position); }
  void set(int64_t position, double number) {
    if (precision_ == Precision::F32) {
      pages_.as<float>()[position] = static_cast<float>(number);
    } else {
      pages_.as<double>()[position] = number;
    }
  }

  Elements get(const Layout& layout) const {
    Elements elements;
    elements.reserve(size_of(layout.shape));
    layout.for_each_position([&](int64_t position) { elements.push_back(get(position)); });
    return elements;
  }
  void set(const Layout& layout, const Elements& elements) {
    auto element = elements.begin();
    layout.for_each_position([&](int64_t position) { set(position, *element++); });
  }
  // Adds so many elements to totals in f64, which are 0 if there are none yet.
  void add_to(Elements& totals, int64_t first, int64_t count) const {
    totals.resize(count);
    for (int64_t k = 0; k < count; ++k) totals[k] += get(first + k);
  }
  // Adds so many elements to the first ones, and leaves zeros behind.
  void move_onto_start(int64_t first, int64_t count) {
    const auto add = [&](auto* elements) {
      for (int64_t k = 0; k < count; ++k) elements[k] += std::exchange(elements[first + k], 0);
    };
    precision_ == Precision::F32 ? add(pages_.as<float>()) : add(pages_.as<double>());
  }
  void copy_from(const Reals& other) { std::memcpy(pages_.data(), other.pages_.data(), other.pages_.size()); }

 private:
  Precision precision_ = Precision::F32;
  Pages pages_;
};

}  // namespace netc
