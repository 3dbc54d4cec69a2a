#include "runtime/train/least_squares.hpp"

#include <algorithm>

#include <Eigen/Cholesky>
#include <Eigen/QR>

namespace netc {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

// The factor is worked on again with each block of rows, so a block is several times as tall.
int64_t height_for(int64_t columns) { return 5 * columns + 250; }

void triangulate(Eigen::Ref<MatrixXd> matrix) {
  const Eigen::HouseholderQR<Eigen::Ref<MatrixXd>> in_place(matrix);
  for (Eigen::Index k = 0; k < matrix.cols(); ++k) matrix.col(k).segment(k + 1, matrix.cols() - k - 1).setZero();
}

// The factor, with each unknown measured in `scale`.
MatrixXd scaled_factor(const std::vector<double>& cells, int64_t height, std::span<const double> scale) {
  const int64_t columns = std::ssize(scale) + 1;
  MatrixXd factor = Eigen::Map<const MatrixXd>(cells.data(), height, columns).topRows(columns);
  for (int64_t k = 0; k + 1 < columns; ++k) factor.col(k) /= scale[k];
  return factor;
}

// The factor after adding the rows of a diagonal matrix. `floor`, relative to each column, keeps it from being
// singular.
MatrixXd damped(const MatrixXd& factor, double damping, double floor) {
  const Eigen::Index unknowns = factor.cols() - 1;
  MatrixXd stacked = MatrixXd::Zero(2 * unknowns + 1, unknowns + 1);
  stacked.topRows(unknowns + 1) = factor;
  for (Eigen::Index k = 0; k < unknowns; ++k) {
    const double square = factor.col(k).squaredNorm();
    stacked(unknowns + 1 + k, k) = std::sqrt(damping + floor * (square > 1e-200 ? square : 1));
  }
  triangulate(stacked);
  return stacked.topRows(unknowns);
}

MatrixXd scaled_normal_matrix(const std::vector<double>& cells, std::span<const double> scale) {
  const int64_t columns = std::ssize(scale) + 1;
  VectorXd units = VectorXd::Ones(columns);
  units.head(columns - 1) = Eigen::Map<const VectorXd>(scale.data(), columns - 1).cwiseInverse();
  return units.asDiagonal() * Eigen::Map<const MatrixXd>(cells.data(), columns, columns) * units.asDiagonal();
}

// What damped() gives, from a normal matrix whose diagonal is at most 1. Rounding may have left it indefinite.
MatrixXd damped_normal(const MatrixXd& normal, double damping, double floor) {
  const Eigen::Index unknowns = normal.cols() - 1;
  Eigen::LLT<MatrixXd> cholesky;
  do {
    floor *= 100;
    cholesky.compute(normal.topLeftCorner(unknowns, unknowns) +
                     (damping + floor) * MatrixXd::Identity(unknowns, unknowns));
  } while (cholesky.info() != Eigen::Success && floor < 1);
  MatrixXd solved(unknowns, unknowns + 1);
  solved.leftCols(unknowns) = cholesky.matrixU();
  solved.col(unknowns) = cholesky.matrixL().solve(normal.col(unknowns).head(unknowns));
  return solved;
}

}  // namespace

LeastSquares::LeastSquares(int64_t unknowns)
    : columns_(unknowns + 1),
      height_(height_for(columns_)),
      filled_(columns_),
      cells_(height_ * columns_),
      unsound_(columns_) {}

double LeastSquares::bytes(int64_t unknowns, int problems) {
  const auto columns = static_cast<double>(unknowns + 1);
  return sizeof(double) * columns *
         (problems * static_cast<double>(height_for(unknowns + 1)) + (6 + problems) * columns);
}

void LeastSquares::clear() {
  Eigen::Map<MatrixXd>(cells_.data(), height_, columns_).topRows(columns_).setZero();
  normal_.clear();
  unsound_.assign(columns_, false);
  filled_ = columns_;
}

void LeastSquares::add(std::span<const double> rows) {
  for (; !rows.empty(); rows = rows.subspan(columns_)) {
    if (filled_ == height_) fold();
    for (int64_t k = 0; k < columns_; ++k) cells_[k * height_ + filled_] = rows[k];
    ++filled_;
  }
}

void LeastSquares::add(const LeastSquares& folded) {
  if (filled_ + columns_ > height_) fold();
  for (int64_t k = 0; k < columns_; ++k) {
    std::copy_n(&folded.cells_[k * height_], columns_, &cells_[k * height_ + filled_]);
    if (folded.unsound_[k]) unsound_[k] = true;
  }
  filled_ += columns_;
}

void LeastSquares::fold() {
  if (filled_ == columns_) return;
  auto rows = Eigen::Map<MatrixXd>(cells_.data(), height_, columns_).topRows(filled_);
  // A NaN would spread to the other columns, and hide which one it came from.
  for (int64_t k = 0; k < columns_; ++k) {
    if (std::isfinite(rows.col(k).squaredNorm())) continue;
    unsound_[k] = true;
    rows.col(k).setZero();
  }
  triangulate(rows);
  filled_ = columns_;
}

void LeastSquares::transfer(Archive& archive) {
  for (int64_t k = 0; k < columns_; ++k) {
    std::span column(&cells_[k * height_], k + 1);
    archive.fixed(column);
  }
  archive.fixed(unsound_);
}

std::vector<double> LeastSquares::column_lengths() const {
  std::vector<double> lengths(columns_ - 1);
  for (int64_t k = 0; k + 1 < columns_; ++k) {
    lengths[k] = !normal_.empty() ? std::sqrt(normal_[k * columns_ + k])
                 : unsound_[k]    ? NAN
                                  : Eigen::Map<const VectorXd>(&cells_[k * height_], k + 1).norm();
  }
  return lengths;
}

LeastSquares::Step LeastSquares::step(std::span<const double> scale, double radius, double damping,
                                      double epsilon) const {
  constexpr double slack = 0.1;
  constexpr int most_rounds = 20;
  const int64_t unknowns = columns_ - 1;
  const bool rough = !normal_.empty();
  const MatrixXd matrix = rough ? scaled_normal_matrix(normal_, scale) : scaled_factor(cells_, height_, scale);
  VectorXd move;
  for (int round = 1;; ++round) {
    const MatrixXd solved = rough ? damped_normal(matrix, damping, epsilon) : damped(matrix, damping, epsilon);
    const auto triangle = solved.leftCols(unknowns).triangularView<Eigen::Upper>();
    move = -triangle.solve(solved.col(unknowns));
    const double excess = move.norm() / radius - 1;
    if (excess <= slack && (damping == 0 || excess >= -slack)) break;
    if (round == most_rounds || !std::isfinite(excess)) {
      move /= 1 + std::max(excess, 0.0);
      break;
    }
    // Newton's method on 1 / length, which is nearly linear in the damping.
    damping = std::max(0.0, damping + excess / triangle.transpose().solve(move.normalized()).squaredNorm());
  }

  const VectorXd change = matrix.leftCols(unknowns) * move, twice_on = change + 2 * matrix.col(unknowns);
  Step step = {{}, move.norm(), rough ? -move.dot(twice_on.head(unknowns)) : -change.dot(twice_on), damping};
  for (int64_t k = 0; k < unknowns; ++k) step.move.push_back(move[k] / scale[k]);
  return step;
}

std::vector<double> LeastSquares::variances(double epsilon) const {
  const int64_t unknowns = columns_ - 1;
  std::vector<double> lengths = column_lengths();
  for (double& length : lengths) length = length > 0 ? length : 1;
  // With columns of length 1, a variance near 1 / floor comes from the floor and not from the rows.
  const double floor = std::pow(epsilon, 1.75), undetermined = 1e-4 / floor;
  MatrixXd inverse = MatrixXd::Identity(unknowns, unknowns);
  const MatrixXd solved = damped(scaled_factor(cells_, height_, lengths), 0, floor);
  solved.leftCols(unknowns).triangularView<Eigen::Upper>().solveInPlace(inverse);
  std::vector<double> variances(unknowns);
  for (int64_t k = 0; k < unknowns; ++k) {
    const double scaled = inverse.row(k).squaredNorm();
    variances[k] = scaled < undetermined && !unsound_[k] ? scaled / lengths[k] / lengths[k] : INFINITY;
  }
  return variances;
}

}  // namespace netc
