#include "runtime/model/checkpoint.hpp"

#include <zlib.h>

namespace netc {
namespace {

constexpr uint32_t state_version = 1;

void add_bytes(uint32_t& checksum, const void* bytes, size_t count) {
  if (count > 0) checksum = crc32_z(checksum, static_cast<const Bytef*>(bytes), count);
}

template <class Elements>
void add_all(uint32_t& checksum, const Elements& elements) {
  add_bytes(checksum, elements.data(), elements.size() * sizeof elements[0]);
}

void transfer(Archive& archive, RunIdentity& identity, uint64_t& block) {
  uint32_t version = state_version;
  archive(version);
  Archive::require(version == state_version);
  archive(identity.network, identity.start, identity.data, identity.settings, block);
}

std::optional<std::string> difference(const RunIdentity& old, const RunIdentity& now) {
  if (old.network != now.network) return "a different model";
  if (old.settings.size() != now.settings.size()) return "a different number of train blocks";
  for (size_t block = 0; block < now.settings.size(); ++block) {
    Archive::require(old.settings[block].size() == now.settings[block].size());
    const auto [was, is] = std::ranges::mismatch(old.settings[block], now.settings[block]);
    if (was != old.settings[block].end())
      return fmt::format("`{}`, and this one has `{}`", printable(*was), printable(*is));
  }
  if (old.data != now.data) return "different data";
  if (old.start != now.start) return "different starting weights";
  return std::nullopt;
}

}  // namespace

RunIdentity::RunIdentity(std::string_view network_text, const Weights& weights, std::span<const Settings> blocks) {
  add_all(network, network_text);
  for (const Elements& elements : weights) add_all(start, elements);
  for (const Settings& block : blocks) {
    settings.emplace_back();
    for (const auto& [key, value] : spell_out(block)) settings.back().push_back(fmt::format("{} = {}", key, value));
  }
}

void RunIdentity::add(const Dataset& set) {
  // Of large data, rows at even steps stand for all.
  std::vector<char> cells(set.layout.width * bytes_of(set.precision));
  for (int64_t row = 0; row < set.rows; row += 1 + set.rows * std::ssize(cells) / large_data_bytes) {
    copy_rows(set, std::array{static_cast<uint32_t>(row)}, cells.data());
    add_all(data, cells);
  }
  add_all(data, std::array{set.rows});
  add_all(data, set.validation);
  for (const Sequence& sequence : set.sequences) add_all(data, std::array{sequence.first, sequence.steps});
  for (const Coding& coding : set.codings) {
    add_all(data, coding.mean);
    add_all(data, coding.deviation);
    add_all(data, fmt::to_string(fmt::join(coding.labels, "\n")));
  }
}

void require_same_run(const Cluster& cluster, RunIdentity identity, const Target& target) {
  Archive own;
  uint64_t vector_bytes = target.vector_bytes;
  transfer(own, identity, vector_bytes);
  const std::vector<std::string> all = cluster.gather(own.take());
  RunIdentity first = identity;
  uint64_t firsts_bytes = 0;
  Archive firsts(all[0]);
  transfer(firsts, first, firsts_bytes);
  if (const auto what = difference(first, identity)) fail("error: the processes differ: the first has {}", *what);
  if (firsts_bytes != vector_bytes)
    fail("error: the processors have vectors of different widths\n  hint: give all one --cpu, such as x86-64-v3");
}

std::string pack_checkpoint(RunIdentity identity, ResumePoint point) {
  Archive archive;
  transfer(archive, identity, point.block);
  archive(point.state);
  return archive.take();
}

ResumePoint unpack_checkpoint(std::string_view bytes, const RunIdentity& identity, const std::string& path) {
  if (bytes.empty()) fail("{}: error: this file holds no state of training to resume", printable(path));
  Archive archive(bytes);
  RunIdentity old = identity;
  ResumePoint point;
  transfer(archive, old, point.block);
  if (const auto what = difference(old, identity)) {
    fail(
        "{}: error: cannot resume: that run had {}\n  hint: repeat its command with --resume, or start afresh with "
        "--force",
        printable(path), *what);
  }
  archive(point.state);
  Archive::require(point.block < identity.settings.size() && !point.state.empty());
  return point;
}

}  // namespace netc
