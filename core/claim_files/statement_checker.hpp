#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/claim_files/ambiguity_checker.hpp"
#include "core/language/claim_builder.hpp"

namespace trilemma {

/// The statements in which ambiguous text is refused. The source in a certificate has none, so that
/// it keeps the meaning that it had when the certificate was written.
enum class CheckedStatements : std::uint8_t { last, all };

/// Observes a ClaimBuilder, and refuses ambiguous text and notes with unknown names.
class StatementChecker final : private BuildObserver {
 public:
  StatementChecker(const syntax::Block& block, CheckedStatements checked);
  StatementChecker(const StatementChecker&) = delete;
  StatementChecker& operator=(const StatementChecker&) = delete;

  /// Returns the claim that read_claim would, or throws InputError. Call it once.
  Claim build_claim(const Models& models);

  /// Expressions that are added to the builder afterwards are checked if all statements are.
  [[nodiscard]] ClaimBuilder& get_builder() { return builder_; }
  /// The proof steps of the claim and of its models, in source order.
  [[nodiscard]] const std::vector<const syntax::Line*>& get_step_lines() const {
    return step_lines_;
  }

 private:
  void on_block(const syntax::Block& block) override;
  void on_statement(const syntax::Line& line) override;
  void on_expression(const syntax::Expr& expr, NodeId node) override;
  void on_binder(const syntax::Expr& binder, NodeId variable) override;
  void on_loop(const syntax::Line& line, NodeId start, NodeId step, NodeId current) override;
  void on_recurrence(Slot round_slot) override;
  void on_distribution(NodeId value, const Span& location) override;

  void check_statement(const syntax::Line& line) const;
  void check_note(const syntax::Line& line) const;
  void check_hidden_round() const;
  void check_list_length();
  void check_infinite_pools() const;

  const syntax::Block& block_;
  CheckedStatements checked_;
  ClaimBuilder builder_{block_, this};
  const Claim& claim_ = builder_.get_claim();
  AmbiguityChecker expression_checker_{claim_, builder_.get_lowering()};
  bool is_checking_expressions_;
  std::vector<const syntax::Line*> step_lines_;
  const syntax::Line* states_line_ = nullptr;
  /// By variable name.
  std::map<std::string, Span, std::less<>> fix_spans_;
  std::map<std::string, Span, std::less<>> ranges_without_infinity_;
  /// The uses of the name `t` in the current statement, if a global has that name.
  std::vector<std::pair<NodeId, Span>> round_name_uses_;
  /// The first use of the round `t` that hides a global.
  std::optional<Span> hiding_round_;
};

}  // namespace trilemma
