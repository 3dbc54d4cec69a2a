#include "runtime/run/programs.hpp"

#include <ranges>

namespace netc {

template <class Key, class Kept, class Make>
Kept ProgramStore::find_or_make(Recent<Key, Kept>& recent, Key&& key, const Make& make) {
  constexpr size_t most = 32;
  std::unique_lock lock(mutex_);
  if (const auto found = std::ranges::find(recent, key, &std::pair<Key, Kept>::first); found != recent.end()) {
    std::rotate(recent.begin(), found, found + 1);
    return recent.front().second;
  }
  lock.unlock();  // so that two programs compile side by side
  Kept made = make();
  lock.lock();
  if (recent.size() == most) recent.pop_back();
  recent.emplace_front(std::forward<Key>(key), made);
  return made;
}

bool ProgramStore::knows(const Request& request) {
  const std::lock_guard lock(mutex_);
  return std::ranges::count(std::views::keys(programs_), request) > 0;
}

SharedProgram ProgramStore::answer(Request request, const std::function<SharedProgram()>& make) {
  return find_or_make(programs_, std::move(request), make);
}

Program ProgramStore::compile(Schedule scheduled) {
  Module module = std::exchange(scheduled.module, {.precision = scheduled.module.precision});
  const auto make = [&] { return std::make_shared<const MachineCode>(module); };
  return {std::move(scheduled), find_or_make(codes_, std::move(module), make)};
}

}  // namespace netc
