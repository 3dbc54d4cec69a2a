#include "runtime/run/cluster.hpp"

#include "runtime/data/allowance.hpp"

namespace netc {

Cluster::Cluster(Transport transport, const CancelFlag* cancel)
    : state_(transport.size > 1 ? new State{std::move(transport), cancel} : nullptr) {}

int Cluster::threads_for(double wanted) const {
  if (wanted < 2) return 1;
  if (state_ && state_->transport.cores > 0) wanted = std::min<double>(wanted, state_->transport.cores);
  return static_cast<int>(std::min<double>(wanted, usable_cores()));
}

double Cluster::meet(Purpose purpose, double own, Failure failure) const {
  const bool fails = !failure.message.empty();
  std::array<double, 5> votes = {own, static_cast<double>(purpose), 1.0 * (fails && !failure.unsettled),
                                 1.0 * failure.unsettled, 1.0 * (state_->own_cancel && *state_->own_cancel)};
  sum(votes.data(), votes.size(), Precision::F64);
  const auto [total, purposes, failed, unsettled, cancelling] = votes;
  if (failed > 0) throw_first(failure.unsettled ? "" : failure.message, false);
  if (unsettled > 0) throw_first(failure.message, true);
  if (purposes != size() * static_cast<double>(purpose)) {
    state_->broken = true;
    fail("error: the processes fell out of step\n  hint: run the same netc on processors of one kind");
  }
  if (cancelling > 0) state_->cancelled = true;
  return total;
}

void Cluster::throw_first(std::string_view own, bool unsettled) const {
  state_->broken = !unsettled;
  const std::vector<std::string> messages = exchange(std::string(own));
  const auto first = std::ranges::find_if_not(messages, &std::string::empty);
  if (unsettled) throw NotSettled(*first);
  if (first == messages.begin()) throw Error(*first);
  fail("{}\n  (in the process of rank {})", *first, first - messages.begin());
}

void Cluster::share_failure(const std::string& message) const {
  if (!alone() && !state_->broken) meet(Purpose::Number, 0, {message, false});
  throw Error(message);
}

void Cluster::sum(void* elements, size_t count, Precision precision) const {
  if (alone() || count == 0) return;
  const bool broken = std::exchange(state_->broken, true);  // if the transport throws
  state_->transport.sum(elements, count, precision);
  state_->broken = broken;
}

std::vector<std::string> Cluster::gather(std::string own) const {
  if (alone()) return {std::move(own)};
  require_memory(2.0 * size() * static_cast<double>(own.size()), "what the other processes send");
  meet(Purpose::Bytes, 0);
  return exchange(std::move(own));
}

std::vector<std::string> Cluster::exchange(std::string own) const {
  std::vector<double> lengths(size());
  lengths[rank()] = static_cast<double>(own.size());
  sum(lengths.data(), lengths.size(), Precision::F64);
  own.resize(static_cast<size_t>(std::ranges::max(lengths)));
  std::string all(own.size() * size(), '\0');
  state_->transport.gather(own.data(), own.size(), all.data());
  std::vector<std::string> parts;
  parts.reserve(size());
  for (const double length : lengths)
    parts.push_back(all.substr(parts.size() * own.size(), static_cast<size_t>(length)));
  return parts;
}

}  // namespace netc
