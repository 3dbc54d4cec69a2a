// The walk over the syntax tree. Its member functions are spread over the files that the sections below name.
#pragma once

#include <deque>
#include <set>

#include "compiler/elaborate/arguments.hpp"
#include "compiler/elaborate/builder.hpp"
#include "compiler/elaborate/scope.hpp"
#include "compiler/elaborate/sources.hpp"

namespace netc {

using NameSet = std::set<std::string_view>;

// What inlining the calls of a statement will take. It is known beforehand, so a limit is refused at once.
struct Survey {
  size_t operations = 0;
  size_t call_depth = 0;
  Exprs owning_calls;  // those that get weights of their own
};

// A node or layer.
struct Definition {
  const Statement& syntax;
  const Scope& file;
  size_t visible;  // how many of the file's names are above it
  std::vector<Formal> formals;
  Survey survey;
  bool owns_weights;
  NameSet differentiated;  // the names that its body takes a `deriv` by
};

class Elaborator {
 public:
  Elaborator(Sources& sources, const ImportReader& read) : sources_(sources), read_(read) {}

  Network run() &&;

 private:
  // Thrown to give up a statement without a message, because it uses something whose fault is reported already.
  struct Abandoned {};

  struct File {
    std::shared_ptr<const SourceFile> source;
    std::string key;
    SyntaxTree tree;
    Scope scope;
    bool finished = false;
  };

  // One call of a shared layer.
  struct SharedCall {
    const Definition* layer = nullptr;
    size_t number = 0;
  };

  struct OwnedWeight {
    Item item;
    Span owner;  // the top-level statement that made it
    SharedCall shared;
  };

  // The place being elaborated: the top level of a file, or the body of one call.
  struct Context {
    File* file = nullptr;  // of the top-level statement
    Scope* scope = nullptr;
    Scope* home = scope;  // that of the block, around any others
    std::span<const Statement> block;
    const Statement* statement = nullptr;
    const Definition* definition = nullptr;
    SharedCall shared;
    std::string call_name;  // weights declared here are named under it
    // For the weights of the statement's calls.
    std::string statement_name;
    size_t owning_calls = 0;
    size_t closed_calls = 0;
  };

  // elaborate.cpp: files
  void predefine();
  File& load(SourceFile source, std::string key, const Scope& parent);
  void run_file(File& file);
  void attempt(const Statement& statement, const std::function<void()>& work);
  void import(const Statement& statement);
  File& load_import(const std::string& key, Span where);
  void check_defines();
  void finish_error();
  void warn_of_zero_derivatives();

  // statements.cpp
  void top_level(const Statement& statement);
  void begin(const Statement& statement);
  void local(const Statement& statement);
  void constant(const Statement& statement);
  const Expr* replacement(const Statement& constant);
  Item with_stated_shape(const Statement& statement, const Item& item);
  Shape shape_of(const Exprs& sizes);
  void define_value(Span name, Item item, std::optional<size_t> field = std::nullopt);
  Item marked(const Item& item, std::string_view name);
  void error_term(const Statement& statement);
  void train(const Statement& block);
  std::variant<double, std::string> setting_value(const Statement& setting);

  // weights.cpp
  void weight(const Statement& statement);
  Item declare_weight(const Statement& statement, const std::string& name, const Shape& shape);
  decltype(Weight::start) starting_values(const Statement& statement, const Shape& shape);
  decltype(Weight::start) distribution(const Expr& call);
  std::string name_for_call(const Definition& callee);

  // fields.cpp
  void input(const Statement& statement);
  void output(const Statement& statement);
  Field describe(const Statement& statement);
  void read_classes(const Expr& type, Field& field);
  Column column(const Expr& written);
  size_t add_field(const Statement& statement, Field field);
  Value draw(const Statement& statement, const Shape& shape);
  Item class_scores(const Statement& statement, const Item& scores, const Field& field);

  // expressions.cpp
  Item expression(const Expr& root);
  Item combine(const Expr& expr, Items operands);
  void enter_loop(const Expr& loop, const Item& bound);
  Item leave_loop(const Item& body);
  Item named(Span name);
  const Binding& resolve(Span name, bool as_function);
  Diagnostic unknown(Span name, bool as_function) const;

  // recurrence.cpp
  std::optional<Item> awaited(const Expr& call, size_t argument);
  Shape stated_shape(const Statement& later, Span read);
  const Statement* find_definition(std::span<const Statement> block, std::string_view name) const;
  void supply(Span name, const Item& item);
  void settle(const Statement& statement);
  void check_targets_in_time();

  // calls.cpp
  void define_function(const Statement& statement);
  Survey survey(const Statement& statement);
  Item call(const Expr& expr, Items given);
  Item call_node(const Definition& node, const Expr& expr, std::vector<Item> arguments);
  Item call_layer(const Definition& layer, std::vector<Item> arguments);
  Item with_stated_derivatives(const Definition& node, Items arguments);
  template <class Work>
  Item inside(const Definition& callee, Work work);
  Item with_parameter_shape(const Parameter& parameter, const Item& argument);
  Item run_body(const Definition& callee, Items arguments);
  Item scalar_result(const Statement& statement);

  Sources& sources_;
  const ImportReader& read_;
  NetworkBuilder builder_;
  Frame& frame_ = builder_.frame;
  Faults faults_;
  Context context_;

  Scope predefined_;
  std::deque<File> files_;
  File* library_ = nullptr;
  File* main_ = nullptr;
  std::vector<const File*> importers_;  // the files being run, outermost first
  size_t source_bytes_ = 0, written_operations_ = 0;
  std::deque<Definition> definitions_;
  std::deque<Scope> loop_scopes_;
  std::vector<Scope*> outside_loops_;
  size_t operations_ = 0;

  // Each block's statements by name, once one has been looked for.
  mutable std::map<const Statement*, std::map<std::string_view, const Statement*>> blocks_;
  NameSet excused_;  // names that a faulty statement may have meant to define
  bool lost_import_ = false;
  NameSet differentiated_;  // the names that the main file takes a `deriv` by, anywhere
  std::vector<std::string> constants_;
  const Statement* top_statement_ = nullptr;
  std::map<std::string, OwnedWeight> weights_;
  size_t shared_calls_ = 0;
  std::vector<Network::Term> default_terms_;
  Scope term_names_;
  std::optional<Span> first_error_, first_output_;
};

// Adds the names that a statement takes a `deriv` by.
void collect_differentiated(const Statement& statement, NameSet& names);

}  // namespace netc
