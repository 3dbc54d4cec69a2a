#include "runtime/train/least_squares.hpp"

#include <algorithm>
#include <utility>

#include <Eigen/Cholesky>

namespace netc {
namespace {

using Matrix = Eigen::Map<Eigen::MatrixXd>;
using Numbers = Eigen::Map<Eigen::VectorXd>;

// So many rows wait at a time. They fit in the cache, and their columns start in different sets of it.
int64_t height_for(int64_t columns) { return 8 * (std::clamp<int64_t>(4096 / columns, 4, 30) | 1); }

Matrix matrix_in(std::vector<double>& cells, int64_t rows, int64_t columns) {
  cells.resize(rows * columns);
  return {cells.data(), rows, columns};
}

Numbers numbers_in(std::vector<double>& cells, int64_t size) {
  cells.resize(size);
  return {cells.data(), size};
}

// Makes `factor` that of itself with `rows` below it, by Householder reflections that skip the zeros of both. A general
// QR would work on those too, which for the triangle of a damping is five times the work.
void absorb(Matrix factor, Eigen::Ref<Eigen::MatrixXd> rows, bool triangular) {
  for (Eigen::Index k = 0; k < factor.cols(); ++k) {
    auto rest = rows.topRows(triangular ? std::min(k + 1, rows.rows()) : rows.rows());
    const double square = rest.col(k).squaredNorm(), first = factor(k, k);
    if (square <= std::numeric_limits<double>::min()) continue;
    const double length = factor(k, k) = -std::copysign(std::sqrt(first * first + square), first);
    rest.col(k) /= first - length;
    for (Eigen::Index j = k + 1; j < factor.cols(); ++j) {
      const double along = (length - first) / length * (factor(k, j) + rest.col(k).dot(rest.col(j)));
      factor(k, j) -= along;
      rest.col(j) -= along * rest.col(k);
    }
  }
}

// Cholesky's factor, in the lower triangle, if there is one. It goes by tiles, for which Eigen needs no heap.
bool factorise(Eigen::Ref<Eigen::MatrixXd> square) {
  constexpr Eigen::Index side = 96;
  const Eigen::Index size = square.rows();
  const auto tile = [&](Eigen::Index row, Eigen::Index column) -> Eigen::Ref<Eigen::MatrixXd> {
    return square.block(row, column, std::min(side, size - row), std::min(side, size - column));
  };
  for (Eigen::Index k = 0; k < size; k += side) {
    Eigen::Ref<Eigen::MatrixXd> pivot = tile(k, k);
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(pivot);
    if (factor.info() != Eigen::Success) return false;
    for (Eigen::Index i = k + side; i < size; i += side) {
      factor.matrixU().solveInPlace<Eigen::OnTheRight>(tile(i, k));
      for (Eigen::Index j = k + side; j < i; j += side) tile(i, j).noalias() -= tile(i, k) * tile(j, k).transpose();
      tile(i, i).selfadjointView<Eigen::Lower>().rankUpdate(tile(i, k), -1);
    }
  }
  return true;
}

}  // namespace

LeastSquares::LeastSquares(int64_t unknowns)
    : columns_(unknowns + 1),
      height_(height_for(columns_)),
      cells_(columns_ * columns_),
      waiting_(height_ * columns_),
      unsound_(columns_) {}

double LeastSquares::bytes(int64_t unknowns, int problems) {
  const auto columns = static_cast<double>(unknowns + 1);
  return sizeof(double) * columns *
         (problems * (static_cast<double>(height_for(unknowns + 1)) + 2 * columns) + 4 * columns);
}

void LeastSquares::clear() {
  std::ranges::fill(cells_, 0);
  unsound_.assign(columns_, false);
  is_normal_ = false;
  filled_ = 0;
}

void LeastSquares::add_row(const double* row, int64_t stride) {
  if (filled_ == height_) fold();
  for (int64_t k = 0; k < columns_; ++k) waiting_[k * height_ + filled_] = row[k * stride];
  ++filled_;
}

void LeastSquares::add(std::span<const double> rows) {
  for (; !rows.empty(); rows = rows.subspan(columns_)) add_row(rows.data(), 1);
}

void LeastSquares::add(const LeastSquares& folded) {
  for (int64_t k = 0; k < columns_; ++k) {
    add_row(&folded.cells_[k], columns_);
    if (folded.unsound_[k]) unsound_[k] = true;
  }
}

void LeastSquares::fold() {
  auto rows = Matrix(waiting_.data(), height_, columns_).topRows(std::exchange(filled_, 0));
  // A NaN would spread to the other columns, and hide which one it came from.
  for (int64_t k = 0; k < columns_; ++k) {
    if (std::isfinite(rows.col(k).squaredNorm())) continue;
    unsound_[k] = true;
    rows.col(k).setZero();
  }
  absorb({cells_.data(), columns_, columns_}, rows, false);
}

void LeastSquares::transfer(Archive& archive) {
  for (int64_t k = 0; k < columns_; ++k) {
    std::span column(&cells_[k * columns_], k + 1);
    archive.fixed(column);
  }
  archive.fixed(unsound_);
}

std::span<double> LeastSquares::clear_to_normal() {
  clear();
  is_normal_ = true;
  return cells_;
}

void LeastSquares::measure_columns(std::span<double> lengths) const {
  for (int64_t k = 0; k + 1 < columns_; ++k) {
    lengths[k] = is_normal_    ? std::sqrt(cells_[k * columns_ + k])
                 : unsound_[k] ? NAN
                               : Eigen::Map<const Eigen::VectorXd>(&cells_[k * columns_], k + 1).norm();
  }
}

void LeastSquares::measure_in(std::span<const double> scale) {
  scaled_ = cells_;
  Matrix scaled(scaled_.data(), columns_, columns_);
  for (int64_t k = 0; k + 1 < columns_; ++k) {
    scaled.col(k) /= scale[k];
    for (int64_t j = 0; is_normal_ && j + 1 < columns_; ++j) scaled(j, k) /= scale[j];
    if (is_normal_) scaled(k, columns_ - 1) /= scale[k];
  }
}

// `floor`, relative to each column, keeps the factor from being singular.
void LeastSquares::damp_factor(double damping, double floor) {
  damped_ = scaled_;
  const Matrix factor(damped_.data(), columns_, columns_);
  Matrix diagonal = matrix_in(diagonal_, columns_ - 1, columns_);
  diagonal.setZero();
  for (int64_t k = 0; k + 1 < columns_; ++k) {
    const double square = factor.col(k).squaredNorm();
    diagonal(k, k) = std::sqrt(damping + floor * (square > 1e-200 ? square : 1));
  }
  absorb(factor, diagonal, true);
}

// The same from a normal matrix whose diagonal is at most 1. Rounding may have left it indefinite.
void LeastSquares::damp_normal(double damping, double floor) {
  const int64_t unknowns = columns_ - 1;
  Matrix damped = matrix_in(damped_, columns_, columns_);
  Eigen::Ref<Eigen::MatrixXd> square = damped.topLeftCorner(unknowns, unknowns);
  do {
    floor *= 100;
    std::ranges::copy(scaled_, damped_.begin());
    square.diagonal().array() += damping + floor;
  } while (!factorise(square) && floor < 1);
  square.triangularView<Eigen::Lower>().solveInPlace(damped.col(unknowns).head(unknowns));
  square.triangularView<Eigen::StrictlyUpper>() = square.transpose();
}

LeastSquares::Step LeastSquares::step(std::span<const double> scale, double radius, double damping, double epsilon) {
  constexpr double slack = 0.1;
  constexpr int most_rounds = 20;
  const int64_t unknowns = columns_ - 1;
  measure_in(scale);
  Numbers move = numbers_in(move_, unknowns), other = numbers_in(other_, columns_);
  for (int round = 1;; ++round) {
    is_normal_ ? damp_normal(damping, epsilon) : damp_factor(damping, epsilon);
    const Matrix damped(damped_.data(), columns_, columns_);
    const auto triangle = damped.topLeftCorner(unknowns, unknowns).triangularView<Eigen::Upper>();
    move = -damped.col(unknowns).head(unknowns);
    triangle.solveInPlace(move);
    const double excess = move.norm() / radius - 1;
    if (excess <= slack && (damping == 0 || excess >= -slack)) break;
    if (round == most_rounds || !std::isfinite(excess)) {
      move /= 1 + std::max(excess, 0.0);
      break;
    }
    // Newton's method on 1 / length, which is nearly linear in the damping.
    other.head(unknowns) = move / move.norm();
    triangle.transpose().solveInPlace(other.head(unknowns));
    damping = std::max(0.0, damping + excess / other.head(unknowns).squaredNorm());
  }

  const Matrix scaled(scaled_.data(), columns_, columns_);
  other.noalias() = scaled.leftCols(unknowns) * move;
  const auto twice_on = other + 2 * scaled.col(unknowns);
  const Step step = {move_, move.norm(), is_normal_ ? -move.dot(twice_on.head(unknowns)) : -other.dot(twice_on),
                     damping};
  for (int64_t k = 0; k < unknowns; ++k) move[k] /= scale[k];
  return step;
}

std::vector<double> LeastSquares::variances(double epsilon) {
  const int64_t unknowns = columns_ - 1;
  std::vector<double> lengths(unknowns), variances(unknowns);
  measure_columns(lengths);
  for (double& length : lengths) length = length > 0 ? length : 1;
  // With columns of length 1, a variance near 1 / floor comes from the floor and not from the rows.
  const double floor = std::pow(epsilon, 1.75), undetermined = 1e-4 / floor;
  measure_in(lengths);
  damp_factor(0, floor);
  Matrix inverse = matrix_in(diagonal_, unknowns, unknowns);
  inverse.setIdentity();
  Matrix(damped_.data(), columns_, columns_)
      .topLeftCorner(unknowns, unknowns)
      .triangularView<Eigen::Upper>()
      .solveInPlace(inverse);
  for (int64_t k = 0; k < unknowns; ++k) {
    const double scaled = inverse.row(k).squaredNorm();
    variances[k] = scaled < undetermined && !unsound_[k] ? scaled / lengths[k] / lengths[k] : INFINITY;
  }
  return variances;
}

}  // namespace netc
