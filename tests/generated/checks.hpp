// What the named tests share.
#pragma once

#include <doctest/doctest.h>
#include <fmt/ranges.h>

#include "tests/generated/trial.hpp"

namespace netc {

inline constexpr std::array precisions = {Precision::F32, Precision::F64};

// Compares equal to elements that differ from these by a fraction of their size. So a 0 must be 0, or nearly denormal.
struct Close {
  Elements elements;
  double fraction;

  Close(Elements elements, double fraction) : elements(std::move(elements)), fraction(fraction) {}
  Close(Elements elements, Precision precision)
      : Close(std::move(elements), precision == Precision::F32 ? 5e-6 : 1e-13) {}

  bool operator==(const Elements& other) const {
    return std::ranges::equal(elements, other, [&](double a, double b) {
      return std::isfinite(a) ? std::abs(a - b) <= fraction * std::abs(a) + 1e-36
                              : a == b || (std::isnan(a) && std::isnan(b));
    });
  }
};

}  // namespace netc

template <>
struct doctest::StringMaker<netc::Elements> {
  static String convert(const netc::Elements& x) { return fmt::format("[{}]", fmt::join(x, ", ")).c_str(); }
};

template <>
struct doctest::StringMaker<netc::Close> {
  static String convert(const netc::Close& x) { return StringMaker<netc::Elements>::convert(x.elements); }
};
