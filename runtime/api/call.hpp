// One netc_call, while it is being answered.
#pragma once

#include "runtime/api/arguments.hpp"
#include "runtime/api/handles.hpp"

namespace netc::api {

class Call {
 public:
  Call(netc_model* handle, const netc_call& given, FloatMode& mode, Cluster processes);

  // Each removes one of a function's own options, so that only settings are left.
  std::string take(const std::string& key);
  bool take_flag(const std::string& key);
  std::optional<double> take_number(const std::string& key, double most);
  std::vector<std::string> take_list(const std::string& key);
  Settings settings() { return live->settings(options, data.views); }

  void say(netc_channel channel, std::string_view text);
  bool show(const Progress& progress);
  // Passes on the data's warnings, after any report.
  DataCallback warner(std::function<std::string(const Dataset&)> report = {});
  // With the report of which columns went where.
  DataCallback reporter();

  Turn live;
  CancelFlag& cancel;
  Cluster cluster;
  Overrides options;
  GivenArrays data, vectors;

 private:
  const netc_call& given_;
  FloatMode& mode_;
};

enum class Vectors { Refused, Taken };

// The body of a netc_function.
netc_status answer(netc_model* model, const netc_call* given, netc_result** result, Outcome (*work)(Call&),
                   Vectors vectors = Vectors::Refused) noexcept;

// Adds the figures by the names that netc_evaluate gives them.
void add_figures(const Evaluation& evaluation, netc_result& into);

}  // namespace netc::api
