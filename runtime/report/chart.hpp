// The error curve: for a terminal, as SVG and as CSV.
#pragma once

#include "runtime/train/curve.hpp"

namespace netc {

std::string terminal_chart(const Curve& curve, bool coloured, int width);
std::string svg_chart(const Curve& curve, const std::string& title);
std::string history_csv(const Curve& curve);

}  // namespace netc
