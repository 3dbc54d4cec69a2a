#include "runtime/host/c_header.hpp"

#include "compiler/products.hpp"
#include "runtime/host/named.hpp"

namespace netc {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_letter(char byte) { return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z'; }

std::string identifier(std::string_view name) {
  std::string result = !name.empty() && is_letter(name[0]) ? "" : "net_";
  for (const char byte : name) result += is_letter(byte) || is_digit(byte) ? byte : '_';
  return result;
}

// Octal escapes have a fixed length, and also keep out trigraphs.
std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char byte : text) {
    const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    literal += plain ? std::string(1, byte) : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  }
  return literal + '"';
}

const char* c_type(Precision precision) { return precision == Precision::F32 ? "float" : "double"; }

struct Declaration {
  const char *name, *buffers, *comment;
};

constexpr std::array<Declaration, 3> declarations = {{
    {"predict", "const {0}* inputs, {0}* outputs",
     "The outputs for one pattern, in the data's units. A class goes in as its index and comes out as probabilities.\n"
     "   NaN is an empty cell. An index that names no class makes all the outputs NaN."},
    {"jacobian", "const {0}* inputs, {0}* jacobian",
     "The derivative of output i by input j, at [i * {0}_inputs + j]. It is 0 for the index of a class."},
    {"gradient", "const {0}* inputs, const {0}* targets, {0}* error, {0}* gradient",
     "The error of one pattern, and its {0}_weights derivatives by the weights."},
}};

}  // namespace

CHeader::CHeader(std::string_view name, const Network& network, std::span<const Coding> codings)
    : name_(identifier(name)), network_(network) {
  const std::vector<Field>& fields = network.signature.fields;
  Arrays inputs, outputs;
  for (const Field& field : fields) {
    if (!field.is_target) inputs.emplace_back(field.name, field.shape);
  }
  for (const Network::Output& output : network.outputs)
    outputs.emplace_back(fields[output.field].name, output_shape(network, output));
  add_offsets("input", inputs);
  add_offsets("output", outputs);
  for (size_t k = 0; k < fields.size(); ++k) {
    if (fields[k].classes > 0 && !codings[k].numbered) add_labels(fields[k], labels_of(fields, codings, k));
  }
}

void CHeader::add_offsets(std::string_view kind, const Arrays& arrays) {
  body_ += fmt::format("\n/* Where each {} starts, and how many numbers there are in all. */\nenum {{\n", kind);
  int64_t offset = 0;
  std::set<std::string> taken;
  for (const auto& [name, shape] : arrays) {
    std::string constant = identifier(fmt::format("{}_{}_{}", name_, kind, name));
    while (!taken.insert(constant).second) constant += '_';  // h.w and h_w
    body_ += fmt::format("  {} = {},{}\n", constant, offset, shape.empty() ? "" : " /* " + to_string(shape) + " */");
    offset += size_of(shape);
  }
  body_ += fmt::format("  {}_{}s = {}\n}};\n", name_, kind, offset);
}

void CHeader::add_labels(const Field& field, std::span<const std::string> labels) {
  body_ += fmt::format("\nstatic const char* const {}_labels_{}[{}] = {{\n", name_, field.name, field.classes);
  for (const std::string& label : labels) body_ += fmt::format("  {},\n", string_literal(label));
  body_ += "};\n";
}

void CHeader::add_state(Precision precision, int64_t size) {
  body_ += fmt::format(
      "\n/* What {0}_predict carries from one step to the next. All zeros start a sequence; a copy goes on alike. */\n"
      "typedef struct {0}_state {{\n  {1} values[{2}];\n}} {0}_state;\n\n"
      "static inline void {0}_reset({0}_state* state) {{ memset(state, 0, sizeof *state); }}\n",
      name_, c_type(precision), size);
}

std::vector<Border::Function> CHeader::add_functions(Answer answer, Precision precision, const Export& exported) {
  if (answer == Answer::Gradient) {
    Arrays targets, weights;
    for (const Field& field : network_.signature.fields) {
      if (field.is_target) targets.emplace_back(field.name, field.shape);
    }
    for (const Weight& weight : network_.signature.weights) weights.emplace_back(weight.name, weight.shape);
    add_offsets("target", targets);
    add_offsets("weight", weights);
  }
  const auto& [verb, buffers, comment] = declarations[static_cast<size_t>(answer)];
  const bool on_stack = exported.scratch_bytes <= most_scratch_on_stack;
  body_ +=
      fmt::format("\n/* {}\n   It works in {} bytes {}.", fmt::format(fmt::runtime(comment), name_),
                  exported.scratch_bytes, on_stack ? "of the stack" : "from the heap, and returns -1 without them");
  if (exported.returns_status)
    body_ +=
        "\n   It returns 0; or a positive number, with NaN results, for a wrong class or a value that did not settle.";
  body_ += " */\n";

  const std::string state =
      !exported.has_state ? "" : fmt::format("{}{}_state* state, ", answer == Answer::Outputs ? "" : "const ", name_);
  std::vector<Border::Function> functions = {{fmt::format("{}_{}", name_, verb), Precision::F32}};
  if (precision == Precision::F64) functions.push_back({functions[0].name + "_f64", precision});
  for (const Border::Function& function : functions) {
    body_ += fmt::format("{} {}({}{});\n", exported.returns_status ? "int" : "void", function.name, state,
                         fmt::format(fmt::runtime(buffers), c_type(function.buffers)));
  }
  return functions;
}

std::string CHeader::text() const {
  return fmt::format(
      "/* Made by netc build. Link with the object file and libm. Any number of threads may call at once. */\n"
      "#ifndef NETC_BUILT_{0}_H\n#define NETC_BUILT_{0}_H\n\n{2}"
      "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n{1}\n#ifdef __cplusplus\n}}\n#endif\n\n#endif\n",
      name_, body_, network_.recurrent ? "#include <string.h>\n\n" : "");
}

}  // namespace netc
