// Random numbers that are the same with every standard library, as those of <random>'s distributions are not.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>

namespace netc {

// Steele, Lea and Flood's SplitMix: each number is a hash of a counter, so any part of a stream can be had directly.
class Random {
 public:
  enum class Use : uint64_t { Weights = 1, Order, Noise, Evaluation };

  Random(uint64_t seed, Use use, uint64_t round = 0)
      : state_(mix(mix(mix(seed) + static_cast<uint64_t>(use)) + round)) {}

  uint64_t at(uint64_t position) const { return mix(state_ + position * step); }
  uint64_t at(uint64_t position, uint64_t second) const { return mix(at(position) + second * step); }
  Random from(uint64_t position) const {
    Random rest = *this;
    rest.state_ += position * step;
    return rest;
  }

  uint64_t bits() { return mix(state_ += step); }
  double uniform() { return (static_cast<double>(bits() >> 12) + 0.5) * 0x1p-52; }  // in (0, 1)
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  void shuffle(std::span<uint32_t> items) {
    for (size_t left = items.size(); left > 1; --left) {
      std::swap(items[left - 1], items[static_cast<size_t>(static_cast<__uint128_t>(bits()) * left >> 64)]);
    }
  }

 private:
  static constexpr uint64_t step = 0x9e3779b97f4a7c15;
  static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
  }

  uint64_t state_;
};

}  // namespace netc
