// The problem min |J p + r|², taken in row by row. It keeps only the triangular factor of [J r], so its memory does
// not grow with the rows, and it has the accuracy that forming JᵀJ would lose.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/run/archive.hpp"

namespace netc {

class LeastSquares {
 public:
  explicit LeastSquares(int64_t unknowns);
  // The memory of so many problems, and of a solution of one.
  static double bytes(int64_t unknowns, int problems);

  void clear();
  void add(std::span<const double> rows);  // each a row of J and then its r
  void add(const LeastSquares& folded);
  // Brings the rows into the factor. All that follows needs it.
  void fold();
  // Of a problem that is folded.
  void transfer(Archive& archive);

  // Takes [J r]ᵀ[J r] instead of the rows. It is far cheaper to find and to solve, and has half the digits.
  void assign(std::vector<double> normal_matrix) { normal_ = std::move(normal_matrix); }

  // Not finite for a column that was given such a number.
  std::vector<double> column_lengths() const;

  struct Step {
    std::vector<double> move;
    double length;   // of scale · move
    double fall;     // of the sum of squares, were the problem linear
    double damping;  // 0 for the Gauss–Newton step
  };
  // The best step whose scaled length is at most about `radius` (Moré, 1978). The search starts from `damping`.
  // `epsilon` is the relative precision of the rows.
  Step step(std::span<const double> scale, double radius, double damping, double epsilon) const;

  // The diagonal of (JᵀJ)⁻¹; infinite for an unknown that the rows do not determine.
  std::vector<double> variances(double epsilon) const;

 private:
  int64_t columns_, height_, filled_;
  std::vector<double> cells_;  // by column: the factor, and below it the rows that wait
  std::vector<double> normal_;
  std::vector<uint8_t> unsound_;  // by column
};

}  // namespace netc
