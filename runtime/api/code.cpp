// The C functions that show a model's insides, and write its code.
#include <filesystem>

#include "runtime/api/call.hpp"
#include "runtime/host/build.hpp"

namespace netc::api {
namespace {

Stage stage_named(const std::string& name) {
  const std::vector<std::string> names = {"network", "error", "gradient", "loops", "llvm", "asm"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) refuse_name("there is no stage named {}", name, names);
  return static_cast<Stage>(found - names.begin());
}

Outcome show(Call& call) {
  const Model& model = call.live->model();
  const std::string stage = call.take("stage");
  const bool dot = call.take_flag("dot");
  const Settings settings = call.settings();
  auto outcome = std::make_unique<netc_result>();
  if (dot || !stage.empty()) {
    outcome->text = dot ? model.draw(stage_named(stage)) : model.show(settings, stage_named(stage));
    return outcome;
  }
  append_weights(model.signature().weights, model.weights(settings.seed), outcome->tensors);
  for (auto& [value, elements] : model.fixed_values(settings.seed))
    outcome->tensors.push_back({value.name, model.network().graph.node(value.node).shape, std::move(elements)});
  return outcome;
}

Outcome build_files(Call& call) {
  const Model& model = call.live->model();
  const std::filesystem::path object = call.take("save");
  const std::string header = std::filesystem::path(object).replace_extension(".h").string();
  if (object.empty() || header == object)
    throw OverrideError("name the object file to write, such as model.o; the header goes beside it");
  BuildOptions options = {object.stem().string(), call.take("target"), call.take("cpu")};
  for (const std::string& extra : call.take_list("with")) {
    if (extra != "jacobian" && extra != "gradient")
      throw OverrideError(fmt::format("`with` cannot be {}: it takes jacobian and gradient", quote(extra)));
    (extra == "jacobian" ? options.jacobian : options.gradient) = true;
  }
  for (const std::string& path : {object.string(), header}) check_output_path(path, model.files_read());
  const OutputClaim claim(header);

  const Built built = build(model, call.settings(), options);
  write_files({{object.string(), built.object}, {header, built.header}});
  auto outcome = std::make_unique<netc_result>();
  outcome->text = fmt::format("wrote {} and {}\n", printable(object.string()), printable(header));
  return outcome;
}

}  // namespace
}  // namespace netc::api

netc_status netc_show(netc_model* model, const netc_call* call, netc_result** result) {
  return netc::api::answer(model, call, result, netc::api::show);
}
netc_status netc_build(netc_model* model, const netc_call* call, netc_result** result) {
  return netc::api::answer(model, call, result, netc::api::build_files);
}
