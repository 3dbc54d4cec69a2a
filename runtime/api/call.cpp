#include "runtime/api/call.hpp"

#include <charconv>
#include <ranges>

#include "runtime/api/cluster.hpp"
#include "runtime/report/report.hpp"

namespace netc::api {

Call::Call(netc_model* handle, const netc_call& given, FloatMode& mode, Cluster processes)
    : live(handle),
      cancel(handle->cancel),
      cluster(std::move(processes)),
      options(read_options(given.options, given.option_count)),
      data(given.data, given.data_count),
      vectors(given.vectors, given.vector_count),
      given_(given),
      mode_(mode) {}

std::string Call::take(const std::string& key) {
  auto option = options.extract(key);
  return option ? std::move(option.mapped()) : "";
}

bool Call::take_flag(const std::string& key) {
  const std::string text = take(key);
  if (text.empty() || text == "true" || text == "false") return text == "true";
  throw OverrideError(fmt::format("`{}` cannot be {}: it takes true or false", key, quote(text)));
}

std::optional<double> Call::take_number(const std::string& key, double most) {
  const std::string text = take(key);
  if (text.empty()) return std::nullopt;
  double number = -1;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr == end && number >= 0 && number <= most) return number;
  throw OverrideError(fmt::format("`{}` cannot be {}: it takes a number from 0 to {}", key, quote(text), most));
}

std::vector<std::string> Call::take_list(const std::string& key) {
  const std::string text = take(key);
  std::vector<std::string> items;
  for (const auto item : std::views::split(text, ',')) items.emplace_back(item.begin(), item.end());
  return items;
}

void Call::say(netc_channel channel, std::string_view text) {
  if (given_.on_text && !mode_.call_back(given_.on_text, given_.context, channel, text.data(), text.size()))
    fail("error: on_text stopped the call");
}

bool Call::show(const Progress& progress) {
  const netc_progress shown = {progress.block,  progress.blocks, name_of(progress.method),
                               progress.epoch,  progress.epochs, progress.epoch_ended,
                               progress.part,   progress.error,  progress.validation_error.value_or(NAN),
                               progress.seconds};
  return !given_.on_progress || mode_.call_back(given_.on_progress, given_.context, &shown);
}

DataCallback Call::warner(std::function<std::string(const Dataset&)> report) {
  if (!given_.on_text) return {};
  return [this, report = std::move(report)](const Dataset& rows) {
    if (report) say(NETC_REPORT, report(rows));
    for (const std::string& warning : rows.report.warnings) say(NETC_WARNING, warning);
  };
}

DataCallback Call::reporter() {
  return warner([this](const Dataset& rows) { return describe_binding(live->model().signature(), rows); });
}

netc_status answer(netc_model* model, const netc_call* given, netc_result** result, Outcome (*work)(Call&),
                   Vectors vectors) noexcept {
  if (result) *result = nullptr;
  return guarded([&](FloatMode& mode) {
    const netc_call nothing = {};
    const Cluster cluster = cluster_of(given ? given->cluster : nullptr, model ? &model->cancel : nullptr, mode);
    Outcome outcome;
    together(cluster, [&] {
      Call call(model, given ? *given : nothing, mode, cluster);
      if (vectors == Vectors::Refused && !call.vectors.views.empty())
        throw OverrideError("only jvp, vjp and hvp take vectors");
      outcome = work(call);
    });
    if (result) *result = sealed(std::move(outcome)).release();
  });
}

void add_figures(const Evaluation& evaluation, netc_result& into) {
  into.add("error", evaluation.error);
  into.add("patterns", static_cast<double>(evaluation.patterns));
  for (const Evaluation::Fit& fit : evaluation.outputs) {
    into.add(fit.name + (fit.is_class ? ".accuracy" : ".rmse"), fit.is_class ? fit.accuracy : fit.rmse);
    if (!fit.is_class) into.add(fit.name + ".r2", fit.r2);
  }
}

}  // namespace netc::api
