#pragma once

#include <map>
#include <set>
#include <string>

#include "core/language/lowering.hpp"

namespace trilemma {

using Models = std::map<std::string, const syntax::Block*, std::less<>>;

/// Returns `models` with those of `file`. Throws InputError if a name is defined twice.
Models add_models(Models models, const syntax::File& file);

/// Turns the statements of one claim, and of the models that it uses, into a Claim.
class ClaimBuilder {
 public:
  explicit ClaimBuilder(const syntax::Block& block, BuildObserver* observer = nullptr)
      : block_(block), observer_(observer) {}

  /// Call each of these once, in this order.
  void read_statements(const Models& models);
  Claim build_claim();

  /// The claim so far, and the means to add expressions that use its names.
  [[nodiscard]] const Claim& get_claim() const { return claim_; }
  [[nodiscard]] Lowering& get_lowering() { return lowering_; }

 private:
  void read_block(const syntax::Block& block, const Models& models);
  void read_statement(const syntax::Line& line, const Models& models);
  void use_model(const Span& name, const Models& models);
  void collect_recurrences(const syntax::Block& block, const Models& models,
                           std::set<const syntax::Block*>& visited, int depth);
  void define_recurrence(const syntax::Line& line);
  void declare_index_set(const syntax::Line& line, const Span& name);
  NodeId lower_statement(const syntax::Expr& formula);
  void declare_variable(const syntax::Line& line, const Span& name);
  void add_assumption(const syntax::Expr& formula);
  Variable& get_declared_variable(const Span& name);
  void resolve_state_count();
  void sort_pinned_variables();
  void check_large_pools() const;

  const syntax::Block& block_;
  BuildObserver* observer_;
  Claim claim_;
  Lowering lowering_{claim_, observer_};
  std::set<const syntax::Block*> used_models_;
  std::set<const syntax::Block*> active_models_;
  const syntax::Line* states_line_ = nullptr;
  /// The loops and sequences of the claim and its models, and the result of group_recurrences().
  std::vector<const syntax::Line*> recurrences_;
  std::vector<std::size_t> recurrence_groups_;
  bool defines_sample_ = false;
  /// By variable name, for messages.
  std::map<std::string, Span> fix_spans_;
  std::map<std::string, Span> large_spans_;
};

}  // namespace trilemma
