// A model elaborated from text, whose values the plain evaluator works out.
#pragma once

#include <algorithm>
#include <cmath>

#include <doctest/doctest.h>

#include "compiler/elaborate/elaborate.hpp"
#include "compiler/graph/evaluate.hpp"

namespace netc {

inline constexpr double empty_cell = std::numeric_limits<double>::quiet_NaN();

struct Model {
  explicit Model(std::string text) : Model(Sources{.main = {"test.net", std::move(text)}}) {}
  explicit Model(Sources sources) : network(elaborate(sources)) {}

  Value operator[](std::string_view name) {
    const auto found = std::ranges::find(network.values, name, &Network::Named::name);
    REQUIRE(found != network.values.end());
    return network.graph[found->node];
  }

  Elements value(std::string_view name) { return value((*this)[name].id); }
  Elements value(NodeId node) {
    return evaluate(network.graph[node], [&](Site site) { return read(site); });
  }

  Elements terms() {
    Elements numbers;
    for (const Network::Term& term : network.terms) numbers.push_back(value(term.node).at(0));
    return numbers;
  }

  // "h.w[2, 3] h.b[3]"
  std::string weights() const {
    std::vector<std::string> parts;
    parts.reserve(network.signature.weights.size());
    for (const Weight& weight : network.signature.weights) parts.push_back(weight.name + to_string(weight.shape));
    return fmt::format("{}", fmt::join(parts, " "));
  }

  Elements read(Site site) const {
    if (site.role == Role::Cells) return given.at(network.signature.fields[site.index].name);
    if (site.role == Role::Weight) return given.at(network.signature.weights[site.index].name);
    return other_sites.at(site);
  }

  Network network;
  std::map<std::string, Elements> given;  // cells and weights, by name
  std::map<Site, Elements> other_sites;
};

// Compares equal to elements that differ from these by rounding only.
struct Near {
  Elements elements;
  bool operator==(const Elements& other) const {
    return std::ranges::equal(elements, other, [](double a, double b) { return std::abs(a - b) < 1e-9; });
  }
};

}  // namespace netc

template <>
struct doctest::StringMaker<netc::Elements> {
  static String convert(const netc::Elements& x) { return fmt::format("[{}]", fmt::join(x, ", ")).c_str(); }
};
