// Writes a diagram as DOT.
#include "compiler/draw/draw.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "compiler/draw/diagram.hpp"

namespace netc {
namespace {

constexpr const char* faint = "#777777";
constexpr const char* backward = "#b3401f";
constexpr const char* stored_fill = "#fde8dc";
constexpr const char* left_break = R"(<br align="left"/>)";

const char* fill_of(Unit::Form form) {
  switch (form) {
    case Unit::Form::Input: return "#dff0d8";
    case Unit::Form::Target: return "#eeeeee";
    case Unit::Form::Weight: return "#fff4c2";
    default: return "#dfeaf7";
  }
}

// Text for an HTML-like label, with long lines broken.
std::string escaped(std::string_view text) {
  constexpr size_t line_length = 56;
  std::string html;
  size_t column = 0;
  for (const char c : text) {
    if (c == ' ' && column > line_length) {
      html += left_break;
      column = 0;
      continue;
    }
    column += (c & 0xc0) != 0x80;  // UTF-8 continues a character with 10xxxxxx
    html += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  }
  return html;
}

std::string coloured(const char* colour, std::string_view text) {
  return fmt::format(R"(<font color="{}">{}</font>)", colour, escaped(text));
}

std::string cell(const char* fill, const std::string& html) {
  return fmt::format(R"(<td bgcolor="{}">{}</td>)", fill, html);
}

class DotWriter {
 public:
  DotWriter(Diagram diagram, Drawing drawing) : diagram_(std::move(diagram)), drawing_(drawing) {}

  std::string write() {
    line("digraph {{");
    line(R"(  graph [fontname="Helvetica", fontsize=11, nodesep=0.4, ranksep=0.3, style="rounded", color="#bbbbbb"])");
    line(R"(  node [fontname="Helvetica", fontsize=12, shape=plain])");
    line(R"(  edge [fontname="Helvetica", fontsize=11, arrowsize=0.7])");
    for (const auto& [id, unit] : diagram_) {
      if (!unit.name.empty()) write_group(id);
    }
    for (const auto& [id, unit] : diagram_) {
      for (size_t k = 0; k < unit.inputs.size(); ++k) write_edge(id, k);
    }
    if (drawing_ == Drawing::Gradient) {
      line("  label=<{}>", coloured(faint, "stored derivative | function"));
      line("  one [label=<{}>]", coloured(backward, "1"));
      line(R"(  n{} -> one [dir=back, color="{}"])", diagram_.rbegin()->first, backward);
    }
    line("}}");
    return text_;
  }

 private:
  template <class... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  // A named unit, boxed with the nameless ones that it is the first to need.
  void write_group(NodeId named) {
    std::vector<NodeId> members = {named};
    for (size_t next = 0; next < members.size();) {
      for (const Edge& edge : diagram_.at(members[next++]).inputs) {
        if (edge.from && diagram_.at(*edge.from).name.empty() && grouped_.insert(*edge.from).second) {
          members.push_back(*edge.from);
        }
      }
    }
    if (members.size() > 1) line("  subgraph cluster_{} {{", named);
    for (const NodeId id : std::views::reverse(members)) write_unit(id);
    if (members.size() > 1) line("  }}");
  }

  void write_unit(NodeId id) {
    const Unit& unit = diagram_.at(id);
    line(R"(  n{} [label=<<table border="0" cellborder="1" cellspacing="0" cellpadding="5">{}</table>>])", id,
         rows_of(unit));
    for (size_t k = 0; k < unit.inputs.size(); ++k) {
      if (!unit.inputs[k].from) line("  {} [label=<{}>]", source_of(id, k), escaped(unit.inputs[k].value));
    }
  }

  // Each constant is drawn where it is used.
  std::string source_of(NodeId id, size_t k) const {
    const Edge& edge = diagram_.at(id).inputs[k];
    return edge.from ? fmt::format("n{}", *edge.from) : fmt::format("c{}_{}", id, k);
  }

  std::string rows_of(const Unit& unit) const {
    std::string title = unit.name.empty() ? "" : "<b>" + escaped(unit.name) + "</b>";
    if (drawing_ == Drawing::Gradient && unit.form == Unit::Form::WeightedSum && unit.learns) {
      title += coloured(backward, title.empty() ? "δ" : "  δ");
    }
    if (!unit.shape.empty()) title += coloured(faint, (title.empty() ? "" : "  ") + to_string(unit.shape));
    const std::string right = unit.function.empty() ? title : escaped(unit.function);
    const bool halved = drawing_ == Drawing::Gradient && unit.learns;
    std::string rows =
        "<tr>" + (halved ? cell(stored_fill, left_half(unit)) : "") + cell(fill_of(unit.form), right) + "</tr>";
    if (unit.function.empty() || title.empty()) return rows;
    return rows + fmt::format(R"(<tr><td colspan="{}" cellpadding="3">{}</td></tr>)", halved ? 2 : 1, title);
  }

  // Whether the traversing value runs back along the edge to its source.
  bool is_traversed(const Edge& edge) const {
    return edge.from && !edge.partial.empty() && diagram_.at(*edge.from).learns;
  }

  std::string left_half(const Unit& unit) const {
    if (unit.form == Unit::Form::Weight) return coloured(backward, "∂E/∂" + unit.name);
    if (unit.form == Unit::Form::WeightedSum) return "1";
    std::vector<const Edge*> edges;
    for (const Edge& edge : unit.inputs) {
      if (is_traversed(edge)) edges.push_back(&edge);
    }
    const auto like_first = [&](const Edge* edge) { return edge->partial == edges[0]->partial; };
    if (std::ranges::all_of(edges, like_first)) return escaped(edges[0]->partial);
    std::vector<std::string> lines;
    lines.reserve(edges.size());
    for (const Edge* edge : edges) {
      lines.push_back(coloured(faint, "∂" + edge->value + ":  ") + escaped(edge->partial) + left_break);
    }
    return fmt::format("{}", fmt::join(lines, ""));
  }

  std::string label_of(const Unit& unit, const Edge& edge) const {
    std::vector<std::string> lines;
    const bool nameless = edge.from && diagram_.at(*edge.from).name.empty();
    if (nameless && unit.inputs.size() > 1 && unit.function.find(edge.value) != std::string::npos)
      lines.push_back(escaped(edge.value));
    if (!edge.label.empty()) lines.push_back(coloured(faint, edge.label));
    if (!edge.weight.empty()) lines.push_back(escaped(edge.weight));
    if (!edge.weight.empty() && drawing_ == Drawing::Gradient) {
      lines.push_back(coloured(backward, edge.from ? fmt::format("∂E/∂w = {} · δ", edge.value) : "∂E/∂w = δ"));
    }
    std::string label;
    for (const std::string& html : lines) label += "  " + html + "  " + left_break;
    return label;
  }

  void write_edge(NodeId to, size_t k) {
    const Unit& unit = diagram_.at(to);
    const Edge& edge = unit.inputs[k];
    std::vector<std::string> attributes;
    if (const std::string label = label_of(unit, edge); !label.empty()) attributes.push_back("label=<" + label + ">");
    if (edge.from) attributes.emplace_back(edge.returns && *edge.from >= to ? "constraint=false" : "weight=4");
    if (edge.returns) attributes.emplace_back("style=dashed");
    if (drawing_ == Drawing::Gradient) {
      const bool back = is_traversed(edge) || !edge.weight.empty();
      attributes.push_back(fmt::format(R"({}color="{}")", back ? "dir=back, " : "", back ? backward : faint));
    }
    line("  {} -> n{} [{}]", source_of(to, k), to, fmt::join(attributes, ", "));
  }

  Diagram diagram_;
  Drawing drawing_;
  std::set<NodeId> grouped_;
  std::string text_;
};

}  // namespace

std::string draw(const Network& network, Drawing drawing) {
  return DotWriter(find_units(textbook_form(network, drawing != Drawing::Network), network.signature), drawing).write();
}

}  // namespace netc
