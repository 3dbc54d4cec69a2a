#include "runtime/report/chart.hpp"

#include <algorithm>
#include <array>

#include "runtime/report/axes.hpp"

namespace netc {
namespace {

enum class Ink { Training = 36, Validation = 33, Faint = 2 };  // as a terminal numbers them

// Braille characters, each of which has two columns of four dots.
class Dots {
 public:
  Dots(int columns, int rows) : columns_(columns), rows_(rows), cells_(static_cast<size_t>(columns) * rows) {}

  void draw(const std::vector<Spot>& spots) {
    for (size_t k = 0; k < spots.size(); ++k) {
      const Spot from = spots[k > 0 ? k - 1 : 0], to = spots[k];
      const int steps = 1 + static_cast<int>(4 * columns_ * (to.x - from.x) + 8 * rows_ * std::abs(to.y - from.y));
      for (int step = 0; step <= steps; ++step) {
        const double part = static_cast<double>(step) / steps;
        set({std::lerp(from.x, to.x, part), std::lerp(from.y, to.y, part)});
      }
    }
  }

  uint8_t at(int column, int row) const { return cells_[row * columns_ + column]; }
  static std::string character(uint8_t dots) {
    return {'\xe2', static_cast<char>(0xa0 | dots >> 6), static_cast<char>(0x80 | (dots & 0x3f))};
  }

 private:
  void set(Spot spot) {
    constexpr std::array<std::array<uint8_t, 4>, 2> bits = {{{1, 2, 4, 64}, {8, 16, 32, 128}}};
    const auto dot = [](double place, int dots) {
      return std::clamp<int64_t>(std::lround(place * (dots - 1)), 0, dots - 1);
    };
    const int64_t x = dot(spot.x, 2 * columns_), y = dot(1 - spot.y, 4 * rows_);
    cells_[y / 4 * columns_ + x / 2] |= bits[x % 2][y % 4];
  }

  int columns_, rows_;
  std::vector<uint8_t> cells_;
};

bool has_validation(const Curve& curve) {
  return std::ranges::any_of(curve.points(),
                             [](const Curve::Point& point) { return !std::isnan(point.validation_error); });
}

std::string xml_text(const std::string& text) {
  std::string escaped;
  for (const char byte : printable(text))
    escaped += byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : std::string(1, byte);
  return escaped;
}

class Svg {
 public:
  static constexpr int width = 720, height = 420, left = 84, right = 690, top = 48, bottom = 368;

  static double x(double place) { return std::lerp(left, right, place); }
  static double y(double place) { return std::lerp(bottom - 6, top + 6, place); }

  void label(double at_x, double at_y, const char* anchor, const std::string& text, std::string_view style = "") {
    add(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}"{}>{}</text>)", at_x, at_y, anchor, style, xml_text(text));
  }

  void grid(const Curve& curve) {
    const Axis across = epoch_axis(curve), up = error_axis(curve);
    for (const double tick : across.ticks()) {
      if (tick != std::floor(tick)) continue;
      add(R"(<path d="M{:.1f} {}V{}" stroke="#e4e4e4"/>)", x(across.place(tick)), top, bottom);
      label(x(across.place(tick)), bottom + 18, "middle", fmt::format("{:.0f}", tick));
    }
    for (const double tick : up.ticks()) {
      add(R"(<path d="M{} {:.1f}H{}" stroke="#e4e4e4"/>)", left, y(up.place(tick)), right);
      label(left - 8, y(up.place(tick)) + 4, "end", fmt::format("{:.6g}", tick));
    }
    add(R"(<path d="M{} {}V{}H{}" fill="none" stroke="#555"/>)", left, top, bottom, right);
    label(x(0.5), height - 12, "middle", "epoch");
    label(-y(0.5), 18, "middle", "error per pattern", " transform=\"rotate(-90)\"");
  }

  void line(const Curve& curve, Series series, const char* colour, const char* name, int legend_x) {
    const std::vector<Spot> spots = trace(curve, series, right - left);
    std::string points;
    for (const Spot spot : spots) points += fmt::format("{:.1f},{:.1f} ", x(spot.x), y(spot.y));
    add(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.6" stroke-linejoin="round"/>)", points,
        colour);
    if (!spots.empty())
      add(R"(<circle cx="{:.1f}" cy="{:.1f}" r="2.5" fill="{}"/>)", x(spots.back().x), y(spots.back().y), colour);
    add(R"(<path d="M{} {}h18" stroke="{}" stroke-width="2.5"/>)", legend_x, top - 20, colour);
    label(legend_x + 24, top - 16, "start", name);
  }

  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  std::string text;
};

}  // namespace

// The validation curve has marks of its own, so that it needs no colour.
std::string terminal_chart(const Curve& curve, bool coloured, int width) {
  const auto paint = [&](Ink ink, const std::string& text) {
    return coloured ? fmt::format("\033[{}m{}\033[0m", static_cast<int>(ink), text) : text;
  };
  constexpr int rows = 9, margin = 12, least_columns = 30, most_columns = 60;
  const int columns = std::min(width - margin - 1, most_columns);
  if (curve.points().size() < 2 || columns < least_columns) return "";
  Dots training(columns, rows), validation(columns, rows);
  training.draw(trace(curve, &Curve::Point::error, 2 * columns));
  validation.draw(trace(curve, &Curve::Point::validation_error, 2 * columns));

  const Axis up = error_axis(curve);
  std::string text;
  for (int row = 0; row < rows; ++row) {
    const double error = up.value_at(1 - static_cast<double>(row) / (rows - 1));
    text += paint(Ink::Faint, row % (rows / 2) == 0 ? fmt::format("{:>{}.4g} ┤", error, margin - 2)
                                                    : fmt::format("{:>{}}", "│", margin));
    for (int column = 0; column < columns; ++column) {
      text += training.at(column, row)     ? paint(Ink::Training, Dots::character(training.at(column, row)))
              : validation.at(column, row) ? paint(Ink::Validation, "∘")
                                           : " ";
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  const std::string last = fmt::format("epoch {}", curve.points().back().epoch);
  const bool legend = has_validation(curve);
  constexpr int legend_width = 13;
  text += paint(Ink::Faint, fmt::format("{:>{}}{:─<{}}", "└", margin, "", columns)) + "\n";
  text += fmt::format("{:>{}}{}", "", margin, legend ? paint(Ink::Validation, "∘ validation ") : "");
  return text + paint(Ink::Faint, fmt::format("{:>{}}", last, columns - (legend ? legend_width : 0))) + "\n";
}

std::string svg_chart(const Curve& curve, const std::string& title) {
  Svg svg;
  svg.add(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
          R"(font-family="sans-serif" font-size="12" fill="#222">)",
          Svg::width, Svg::height);
  svg.add(R"(<rect width="100%" height="100%" fill="white"/>)");
  svg.label(Svg::left, Svg::top - 16, "start", title, R"( font-size="15" font-weight="bold")");
  svg.grid(curve);
  const bool both = has_validation(curve);
  if (both) svg.line(curve, &Curve::Point::validation_error, "#e69f00", "validation", Svg::right - 85);
  svg.line(curve, &Curve::Point::error, "#0072b2", "training", Svg::right - (both ? 175 : 75));
  return svg.text + "</svg>\n";
}

std::string history_csv(const Curve& curve) {
  const bool both = has_validation(curve);
  std::string text = both ? "epoch,error,validation_error\n" : "epoch,error\n";
  for (const auto& [epoch, error, validation_error] : curve.points()) {
    text += fmt::format("{},{}{}", epoch, error, both ? "," : "");
    text += std::isnan(validation_error) ? "\n" : fmt::format("{}\n", validation_error);
  }
  return text;
}

}  // namespace netc
