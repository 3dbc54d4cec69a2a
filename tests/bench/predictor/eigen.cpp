// The models with every size known at compile time, as one would write them for speed.
#include <algorithm>

#include <Eigen/Core>

#include "tests/bench/predictor/peers.hpp"

namespace netc::bench {
namespace {

template <int size>
using Vector = Eigen::Matrix<float, size, 1>;

// By columns, Eigen's matrix is the transpose of netc's, so the elements keep their order.
template <int rows, int columns = 1>
struct Weight : Eigen::Matrix<float, rows, columns> {
  Weight(const Case& model, const char* name) { std::ranges::copy(model.weights[name], this->data()); }
};

// Eigen's general product pays only for the larger matrices, so each size is timed both ways.
template <bool lazy>
auto times(const auto& matrix, const auto& vector) {
  if constexpr (lazy) {
    return matrix.lazyProduct(vector);
  } else {
    return matrix * vector;
  }
}

// Eigen's tanh is quicker than its logistic function.
auto sigmoid(const auto& x) { return (x * 0.5F).tanh() * 0.5F + 0.5F; }

// NOLINTBEGIN(clang-analyzer-optin.performance.Padding): the best order depends on n

template <int n, bool lazy>
struct Dense {
  const Case& model;
  Weight<n, inputs> w1{model, "g.w"};
  Weight<n, n> w2{model, "h.w"};
  Weight<n> b1{model, "g.b"}, b2{model, "h.b"};
  Vector<n> h = Vector<n>::Zero();

  void step(const Vector<inputs>& x) {
    Vector<n> g = b1;
    g.noalias() += times<lazy>(w1, x);
    g = g.array().tanh();
    h = b2;
    h.noalias() += times<lazy>(w2, g);
    h = h.array().tanh();
  }
};

template <int n, bool lazy>
struct Gru {
  const Case& model;
  Weight<3 * n, inputs> wx{model, "h.wx"};
  Weight<3 * n, n> wh{model, "h.wh"};
  Weight<3 * n> bx{model, "h.bx"}, bh{model, "h.bh"};
  Vector<n> h = Vector<n>::Zero();

  void step(const Vector<inputs>& x) {
    Vector<3 * n> fed = bx, kept = bh;
    fed.noalias() += times<lazy>(wx, x);
    kept.noalias() += times<lazy>(wh, h);
    const Eigen::Array<float, 2 * n, 1> gates = sigmoid((fed + kept).template head<2 * n>().array());
    const auto reset = gates.template head<n>(), update = gates.template tail<n>();
    h = (1 - update) * (fed.template tail<n>().array() + reset * kept.template tail<n>().array()).tanh() +
        update * h.array();
  }
};

template <int n, bool lazy>
struct Lstm {
  const Case& model;
  Weight<4 * n, inputs> wx{model, "h.wx"};
  Weight<4 * n, n> wh{model, "h.wh"};
  Weight<4 * n> b{model, "h.b"};
  Vector<n> h = Vector<n>::Zero(), c = h;

  void step(const Vector<inputs>& x) {
    Vector<4 * n> gates = b;
    gates.noalias() += times<lazy>(wx, x);
    gates.noalias() += times<lazy>(wh, h);
    const auto gate = [&](int k) { return gates.template segment<n>(k * n).array(); };
    c = sigmoid(gate(1)) * c.array() + sigmoid(gate(0)) * gate(2).tanh();
    h = sigmoid(gate(3)) * c.array().tanh();
  }
};

// NOLINTEND(clang-analyzer-optin.performance.Padding)

template <class Hidden, int n>
Peer with_output(const Case& model) {
  return [hidden = Hidden{model}, w = Weight<n>(model, "y.w"), b = Weight<1>(model, "y.b")](const float* x) mutable {
    hidden.step(Eigen::Map<const Vector<inputs>>(x));
    return w.dot(hidden.h) + b[0];
  };
}

template <bool lazy, int n = 8>
Peer of_size(const Case& model) {
  if constexpr (n < 64) {
    if (model.units != n) return of_size<lazy, 2 * n>(model);
  }
  return model.kind == "dense" ? with_output<Dense<n, lazy>, n>(model)
         : model.kind == "gru" ? with_output<Gru<n, lazy>, n>(model)
                               : with_output<Lstm<n, lazy>, n>(model);
}

}  // namespace

Peer with_eigen(const Case& model) { return of_size<false>(model); }
Peer with_lazy_eigen(const Case& model) { return of_size<true>(model); }

}  // namespace netc::bench
