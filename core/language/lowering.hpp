#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/language/claim.hpp"
#include "core/language/graph_builder.hpp"
#include "core/language/syntax.hpp"

namespace trilemma {

/// Is notified while a claim is built, and may reject its text with an InputError. The checker
/// builds claims without one. Expressions of the prelude are not reported.
class BuildObserver {
 public:
  virtual ~BuildObserver() = default;

  /// Called before the claim, a model that it uses, or a statement is read.
  virtual void on_block(const syntax::Block& block) = 0;
  virtual void on_statement(const syntax::Line& line) = 0;
  /// `node` is the result of lowering `expr`, whose subexpressions are already reported.
  virtual void on_expression(const syntax::Expr& expr, NodeId node) = 0;
  /// `variable` is the node that `binder` binds. Its scope has ended.
  virtual void on_binder(const syntax::Expr& binder, NodeId variable) = 0;
  /// `start` and `step` are not yet converted to functions. `current` is the loop's own variable.
  virtual void on_loop(const syntax::Line& line, NodeId start, NodeId step, NodeId current) = 0;
  /// Called after each step of a sequence, or of a loop that is not reported to on_loop.
  virtual void on_recurrence(Slot round_slot) = 0;
  /// `value` is given where a distribution is expected.
  virtual void on_distribution(NodeId value, const Span& location) = 0;
};

/// The variable of `forall KIND NAME` or `exists KIND NAME`.
struct QuantifiedVariable {
  Kind kind = Kind::real;
  NodeId node = 0;
  const syntax::Range* range = nullptr;
};

/// Resolves names, checks types, expands definitions, and adds the result to a claim's graph.
class Lowering {
 public:
  Lowering(Claim& claim, BuildObserver* observer)
      : claim_(claim), builder_(claim.graph), observer_(observer) {}

  /// Makes a name stand for a node, or for a `let` with parameters, in all that follows.
  void define_name(const Span& name, NodeId node);
  void define_name(const syntax::Line& function);
  /// Records, for error messages, that `name` is defined only at the statement of `later_name`.
  void defer_name(const Span& name, const Span& later_name) {
    deferred_names_.emplace(name.get_raw_text(), later_name.get_raw_text());
  }
  /// Replaces the local names, which hide the defined ones.
  void set_locals(std::vector<NamedNode> locals) { scope_.locals = std::move(locals); }

  NodeId lower_expression(const syntax::Expr& expr);
  /// A number is converted to a constant function if `expected_type` is a function.
  NodeId lower_expression(const syntax::Expr& expr, Type expected_type);
  /// Normalises the value. `where` is the statement.
  NodeId lower_distribution(const syntax::Expr& expr, const Span& location);
  /// The value of the declared `variable`, which is normalised if that is a distribution. Its lists
  /// are on the variable's domain.
  NodeId lower_value(const syntax::Expr& expr, NodeId variable, const Span& location);
  /// Adds a variable of the kind and domain that `declaration` gives.
  NodeId add_declared_variable(const syntax::Line& declaration, const std::string& name,
                               const Span& location);
  /// The formulas for the lower and then the upper end of `range`, where it has them.
  std::vector<NodeId> lower_bounds(const syntax::Range& range, NodeId variable);
  /// Lowers loops and sequences that advance together, and returns one node for each.
  std::vector<NodeId> lower_recurrences(const std::vector<const syntax::Line*>& lines);
  /// Reports an error at `location` if `node` reads a random loop outside `mean` and `prob`.
  void require_deterministic(NodeId node, const Span& location) const;
  /// As GraphBuilder::substitute_variable. The copies keep their source text.
  NodeId substitute_variable(NodeId root, Slot slot, NodeId replacement, const Span& location);
  NodeId lower_comparison(const std::string& relation, NodeId left, NodeId right,
                          const Span& location);

  [[nodiscard]] GraphBuilder& get_builder() { return builder_; }
  [[nodiscard]] bool is_defined(const std::string& name) const { return globals_.contains(name); }
  /// What a name, or a part of the expression that is being lowered, means in the current scope.
  [[nodiscard]] std::optional<NodeId> find_value(const std::string& name) const;
  [[nodiscard]] const syntax::Line* find_function(const std::string& name) const;
  [[nodiscard]] NodeId get_node(const syntax::Expr& expr) const { return lowered_.at(&expr); }
  /// The length of the list literals on `domain` so far, and the span of the first one.
  [[nodiscard]] std::optional<std::pair<int, Span>> get_literal_length(Domain domain = 0) const;
  [[nodiscard]] const std::map<Slot, QuantifiedVariable>& get_quantified_variables() const {
    return quantified_variables_;
  }
  [[nodiscard]] static bool is_builtin(const std::string& name);

 private:
  struct Global {
    /// How many names were defined before it.
    std::size_t position = 0;
    NodeId node = 0;
    const syntax::Line* function = nullptr;
  };
  struct Scope {
    std::vector<NamedNode> locals;
    /// The number of globals in scope: those defined earlier for a definition, none for the
    /// prelude.
    std::size_t visible_global_count = SIZE_MAX;
    /// Inside the prelude: the span of the user's call, at which errors are reported.
    const Span* caller = nullptr;
    /// The domain of lists, and in the prelude of `X`.
    Domain domain = 0;
  };
  /// The step of a loop or sequence that is being lowered.
  struct Step {
    NodeId round = 0;
    /// The variables for the current values of the recurrences that advance together.
    std::vector<NodeId> values;
    /// The slot of the sample, and once `sample(d, N)` has been read, d and N.
    std::optional<Slot> sample_slot;
    std::vector<NodeId> sample_arguments;
  };

  // lowering.cpp: names and operators.
  [[nodiscard]] const Span& get_error_span(const syntax::Expr& expr) const;
  [[nodiscard]] Type get_node_type(NodeId node) const { return claim_.graph[node].type; }
  [[nodiscard]] const Global* find_global(const std::string& name) const;
  [[noreturn]] void throw_unknown_name(const syntax::Expr& name) const;
  void add_global(const Span& name, Global global);
  NodeId convert_node(NodeId node, Type expected_type, const Span& location);
  NodeId lower_form(const syntax::Expr& expr);
  NodeId lower_name(const syntax::Expr& expr);
  NodeId lower_binary(const syntax::Expr& expr);
  NodeId lower_conditional(const syntax::Expr& expr);
  NodeId lower_list(const syntax::Expr& expr);
  void record_list_length(const syntax::Expr& list, Domain domain);
  NodeId lower_pointwise(Op op, const std::vector<syntax::ExprPtr>& operands, const Span& location);
  NodeId lower_numeric(const syntax::Expr& expr);
  NodeId add_literal(const std::string& text, const Span& location);
  NodeId add_negation(NodeId formula, const Span& location);

  // lowering_binders.cpp: quantifiers, comprehensions, sums and limits.
  /// Lowers the set or the range of `binder`, and adds its variable.
  std::pair<std::vector<NodeId>, NodeId> lower_binder_head(const syntax::Expr& binder);
  /// `expected_type` is Type::function for a number or a function.
  NodeId lower_binder_body(const syntax::Expr& binder, NodeId variable, Type expected_type);
  NodeId add_tabulation(NodeId set, NodeId variable, NodeId body, const Span& location);
  NodeId lower_binder(const syntax::Expr& expr);
  NodeId lower_fold(const syntax::Expr& call);
  NodeId lower_limit(const syntax::Expr& call);
  NodeId lower_value_quantifier(const syntax::Expr& expr);

  // lowering_recurrences.cpp: loops, sequences and samples.
  std::optional<NodeId> lower_plain_loop(const syntax::Line& line, NodeId start_value);
  /// Returns nullopt, and converts the start, if a step is a function and its start a number.
  std::optional<NodeId> lower_system(const std::vector<const syntax::Line*>& lines,
                                     std::vector<NodeId>& starts);
  NodeId lower_index(const syntax::Expr& expr);
  NodeId add_round(NodeId loop, NodeId round, const Span& location);
  NodeId add_sequence_limit(NodeId component, const Span& location);
  NodeId lower_loop_name(const syntax::Expr& expr);
  NodeId lower_sample(const syntax::Expr& call);
  NodeId lower_mean(const syntax::Expr& call);
  [[nodiscard]] bool is_random(NodeId node) const;

  // lowering_calls.cpp: expressions of the form f(...).
  NodeId lower_call(const syntax::Expr& expr);
  NodeId lower_primitive(const Operation& primitive, const syntax::Expr& call);
  NodeId lower_application(const syntax::Expr& expr);
  NodeId lower_reduction(const std::string& name, const syntax::Expr& operand,
                         const Span& location);
  NodeId expand_definition(const syntax::Line& function, const syntax::Expr& call, Scope scope);
  static const std::vector<std::string>& get_builtin_names();

  Claim& claim_;
  GraphBuilder builder_;
  std::map<std::string, Global> globals_;
  std::map<std::string, std::string> deferred_names_;
  Scope scope_;
  BuildObserver* observer_;
  int depth_ = 0;
  std::size_t terms_read_ = 0;
  std::map<const syntax::Expr*, NodeId> lowered_;
  std::map<std::pair<const syntax::Line*, std::vector<NodeId>>, NodeId> expansions_;
  std::map<Domain, std::pair<int, Span>> literal_lengths_;
  std::map<Slot, QuantifiedVariable> quantified_variables_;
  std::optional<Step> step_;
  /// A variable on which every random loop depends, until `mean` replaces it with its own.
  std::optional<NodeId> sample_space_;
};

}  // namespace trilemma
