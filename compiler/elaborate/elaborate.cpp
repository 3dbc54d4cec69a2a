// Runs the library, the model and its imports, and makes the checks that need the whole model.
#include "compiler/elaborate/elaborate.hpp"

#include <algorithm>
#include <filesystem>
#include <numbers>
#include <utility>

#include "compiler/derive/derive.hpp"
#include "compiler/elaborate/builtins.hpp"
#include "compiler/elaborate/elaborator.hpp"
#include "compiler/elaborate/growth.hpp"
#include "grammar/lexer.hpp"
#include "grammar/limits.hpp"
#include "grammar/parser.hpp"

namespace netc {
namespace {

namespace fs = std::filesystem;

// The path of `relative`, which was written in the file `from`.
std::string beside(const std::string& from, const std::string& relative) {
  return (fs::path(from).parent_path() / relative).lexically_normal().generic_string();
}

std::string too_much_source() {
  return fmt::format("the source, with its imports, is past the limit of {} MiB", limits::source_bytes >> 20);
}

}  // namespace

Network elaborate(Sources& sources, const ImportReader& read) { return Elaborator(sources, read).run(); }

Network Elaborator::run() && {
  source_bytes_ = sources_.main.text.size();
  if (std::max(source_bytes_, sources_.library.size()) > limits::source_bytes) {
    fail("{}: error: {}", printable(sources_.main.name), too_much_source());
  }
  predefine();
  library_ = &load({"std.net", sources_.library}, "", predefined_);
  run_file(*library_);

  main_ = &load(sources_.main, fs::path(sources_.main.name).filename().generic_string(), library_->scope);
  for (const Statement& statement : main_->tree.statements) collect_differentiated(statement, differentiated_);
  builder_.graph().growth = growth_in_training;
  run_file(*main_);
  faults_.raise();

  check_defines();
  finish_error();
  check_targets_in_time();
  faults_.raise();
  require_room_for_derivatives(builder_.graph());
  warn_of_zero_derivatives();
  return std::move(builder_.network);
}

void Elaborator::predefine() {
  for (const Builtin& builtin : builtins()) {
    predefined_.define(builtin.name, {.kind = Binding::Kind::Function, .builtin = &builtin});
  }
  for (const auto& [name, number] :
       {std::pair("pi", std::numbers::pi), {"inf", std::numeric_limits<double>::infinity()}}) {
    predefined_.define(name, {.kind = Binding::Kind::Constant, .item = frame_.number(number, {})});
  }
}

Elaborator::File& Elaborator::load(SourceFile source, std::string key, const Scope& parent) {
  File& file = files_.emplace_back(std::make_shared<SourceFile>(std::move(source)), std::move(key), SyntaxTree{},
                                   Scope(&parent));
  file.tree = parse(*file.source, faults_, written_operations_);
  written_operations_ = file.tree.operations;
  excused_.merge(file.tree.unparsed_names);
  return file;
}

void Elaborator::run_file(File& file) {
  const Context outer = std::exchange(context_, {.file = &file, .scope = &file.scope, .block = file.tree.statements});
  importers_.push_back(&file);
  for (const Statement& statement : file.tree.statements) attempt(statement, [&] { top_level(statement); });
  importers_.pop_back();
  file.finished = true;
  context_ = outer;
}

// Does the work of a statement. If that fails, it notes the fault and makes ready for the next statement.
void Elaborator::attempt(const Statement& statement, const std::function<void()>& work) {
  const Context before = context_;
  try {
    return work();
  } catch (Diagnostic& fault) {
    faults_.add(std::move(fault));
  } catch (Abandoned) {  // NOLINT(bugprone-empty-catch): its cause has been reported
  }
  context_ = before;
  frame_.leave_all();
  loop_scopes_.clear();
  outside_loops_.clear();
  if (statement.name.empty() || statement.is(Statement::Kind::Setting)) return;
  excused_.insert(statement.name.text());
  Scope& names = statement.is(Statement::Kind::Error) ? term_names_ : *context_.scope;
  if (!names.find_here(statement.name.text())) names.define({.kind = Binding::Kind::Broken, .name = statement.name});
}

void Elaborator::import(const Statement& statement) {
  const Span where = statement.value->span;
  const std::string key = beside(context_.file->key, string_value(where.text()));
  const auto known = std::ranges::find(files_, key, &File::key);
  File& file = known != files_.end() && !key.empty() ? *known : load_import(key, where);
  if (!file.finished) {
    std::string cycle;
    for (auto link = std::ranges::find(importers_, &file); link != importers_.end(); ++link) {
      cycle += printable((*link)->source->name) + " → ";
    }
    throw Diagnostic(where, "the imports form a cycle: {}{}", cycle, printable(file.source->name));
  }
  context_.scope->include(file.scope, where);
}

Elaborator::File& Elaborator::load_import(const std::string& key, Span where) {
  const std::string name = beside(sources_.main.name, key);
  const auto lost = [&](Diagnostic fault) {
    lost_import_ = true;
    return fault;
  };
  if (importers_.size() > limits::nesting) {
    throw lost({where, "imports are nested deeper than the limit of {}", limits::nesting});
  }
  if (!sources_.imports.contains(key)) {
    std::optional<std::string> text = read_ ? read_(key) : std::nullopt;
    if (!text) {
      throw lost(Diagnostic(where, "cannot read {}", quote(name))
                     .hint("an import is found relative to the file that names it"));
    }
    sources_.imports[key] = std::move(*text);
  }
  source_bytes_ += sources_.imports[key].size();
  if (source_bytes_ > limits::source_bytes) throw lost({where, "{}", too_much_source()});
  File& file = load({name, sources_.imports[key]}, key, library_->scope);
  run_file(file);
  return file;
}

void Elaborator::check_defines() {
  for (const auto& [name, value] : sources_.defines) {
    if (std::ranges::find(constants_, name) != constants_.end()) continue;
    const std::string hint = did_you_mean(name, constants_);
    fail("{}: error: -D names {}, which is not a top-level constant of the model{}", printable(sources_.main.name),
         code(name), hint.empty() ? "" : "\n  hint: " + hint);
  }
}

// Extends a network that states no error with the default terms.
void Elaborator::finish_error() {
  std::vector<Network::Term>& terms = builder_.network.terms;
  if (terms.empty()) terms = std::move(default_terms_);
  if (terms.empty()) {
    fail("{}: error: the model has no `output` or `error`\n  hint: the least is `input x` and `output y = dense(x, 1)`",
         printable(sources_.main.name));
  }
  std::vector<NodeId> roots;
  roots.reserve(terms.size());
  for (const Network::Term& term : terms) roots.push_back(term.node);
  const auto is_input = [&](size_t field) { return !builder_.fields()[field].is_target; };
  if (std::ranges::all_of(builder_.fields(), &Field::is_target) ||
      std::ranges::any_of(builder_.fields_read_by(roots), is_input))
    return;
  Diagnostic fault(first_error_ ? *first_error_ : *first_output_, "the error depends on none of the model's inputs");
  if (first_error_) {
    fault.hint("`error` statements replace the default error, so state the fit too: `error = (y - target(y))^2 / 2`");
  }
  faults_.add(std::move(fault));
}

// All are expanded together, so this costs no more than compiling them does.
void Elaborator::warn_of_zero_derivatives() {
  if (builder_.derivatives.empty()) return;
  std::vector<NodeId> nodes;
  nodes.reserve(builder_.derivatives.size());
  for (const auto& [node, span] : builder_.derivatives) nodes.push_back(node);
  const auto [graph, slopes] = expand_derivatives(rewrite(builder_.graph(), nodes));
  std::vector<Span> warned;
  for (size_t k = 0; k < slopes.size() && warned.size() < limits::reported_faults; ++k) {
    const Span span = builder_.derivatives[k].second;
    if (!graph.node(slopes[k]).is(0.0) || std::ranges::count(warned, span) > 0) continue;
    warned.push_back(span);
    builder_.network.warnings.push_back(Diagnostic(span, "this derivative is always 0")
                                            .hint("steps such as `floor` have no slope, and straight pieces such as "
                                                  "`relu` no second derivative; `tanh` has both")
                                            .render("warning"));
  }
}

}  // namespace netc
