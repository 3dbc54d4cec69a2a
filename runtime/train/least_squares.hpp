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

  // Gives zeros, to which to add [J r]ᵀ[J r] instead of the rows. That is far cheaper to find and to solve, and has
  // half the digits.
  std::span<double> clear_to_normal();

  // Not finite for a column that was given such a number.
  void measure_columns(std::span<double> lengths) const;

  struct Step {
    std::span<const double> move;  // until the next step
    double length;                 // of scale · move
    double fall;                   // of the sum of squares, were the problem linear
    double damping;                // 0 for the Gauss–Newton step
  };
  // The best step whose scaled length is at most about `radius` (Moré, 1978). The search starts from `damping`.
  // `epsilon` is the relative precision of the rows.
  Step step(std::span<const double> scale, double radius, double damping, double epsilon);

  // The diagonal of (JᵀJ)⁻¹; infinite for an unknown that the rows do not determine.
  std::vector<double> variances(double epsilon);

 private:
  void add_row(const double* row, int64_t stride);
  void measure_in(std::span<const double> scale);
  void damp_factor(double damping, double floor);
  void damp_normal(double damping, double floor);

  // All matrices lie by column.
  int64_t columns_, height_, filled_ = 0;
  std::vector<double> cells_;  // the factor, or the normal matrix
  bool is_normal_ = false;
  std::vector<double> waiting_;   // rows
  std::vector<uint8_t> unsound_;  // by column
  // Kept from step to step: the cells with each unknown measured in its scale, and the factor of that with a damping.
  std::vector<double> scaled_, damped_, diagonal_, move_, other_;
};

}  // namespace netc
