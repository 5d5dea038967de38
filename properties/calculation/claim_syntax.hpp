#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/language/syntax.hpp"

namespace trilemma {

using NameSet = std::set<std::string, std::less<>>;

/// The statements of one claim, in which each model's statements replace its first `use`.
class ClaimSyntax {
 public:
  /// `source` is the standalone text of a claim that type-checks.
  explicit ClaimSyntax(std::string source);

  [[nodiscard]] const std::vector<const syntax::Line*>& get_lines() const { return lines_; }
  [[nodiscard]] std::vector<const syntax::Line*> find_lines(std::string_view keyword) const;
  /// The statement that declares or defines `name`, or null.
  [[nodiscard]] const syntax::Line* find_declaration(std::string_view name) const;
  /// Likewise, but null unless the statement has `keyword`.
  [[nodiscard]] const syntax::Line* find_declaration(std::string_view name,
                                                     std::string_view keyword) const;
  /// The last `fix` of the variable `name`, or null.
  [[nodiscard]] const syntax::Line* find_fix(std::string_view name) const;
  [[nodiscard]] NameSet list_declared_names() const;
  /// The names of the claim that `expr` uses, directly or through definitions, ranges and `fix`.
  [[nodiscard]] NameSet collect_dependencies(const syntax::Expr& expr) const;

 private:
  void append_block(const syntax::Block& block, NameSet& used_models);

  /// Spans point to it, so its address must not change.
  std::unique_ptr<const Source> source_;
  syntax::File file_;
  std::vector<const syntax::Line*> lines_;
  std::map<std::string, const syntax::Line*, std::less<>> declarations_;
};

/// Whether `line` declares variables, as `real a, b` and `exists real c` do.
[[nodiscard]] bool declares_variables(const syntax::Line& line);
/// Whether `line` is a `loop` or a `sequence`.
[[nodiscard]] bool defines_recurrence(const syntax::Line& line);
[[nodiscard]] std::string get_name(const syntax::Line& line, std::size_t index = 0);

/// The text of `expr` on one line.
[[nodiscard]] std::string get_text(const syntax::Expr& expr);
/// Whether `expr` binds the name `expr.text` in its last part.
[[nodiscard]] bool binds_name(const syntax::Expr& expr);
/// The name that `expr` calls, or an empty string if it is not a call of a name.
[[nodiscard]] std::string_view get_callee(const syntax::Expr& expr);
[[nodiscard]] NameSet collect_free_names(const syntax::Expr& expr);
/// The name of each binder in `expr`.
[[nodiscard]] std::multiset<std::string> collect_bound_names(const syntax::Expr& expr);

/// An expression that owns its text.
class ParsedExpression {
 public:
  /// Throws InputError.
  explicit ParsedExpression(std::string text);

  [[nodiscard]] const syntax::Expr& get_root() const { return *root_; }

 private:
  std::unique_ptr<const Source> source_;
  syntax::ExprPtr root_;
};

using Substitution = std::map<std::string, std::string, std::less<>>;

/// The text of `expr`, in which each free name in `substitution` is replaced. A sum or difference
/// of integers that contains a replaced name is evaluated, so t + 1 becomes 1 and not 0 + 1.
[[nodiscard]] std::string substitute_names(const syntax::Expr& expr,
                                           const Substitution& substitution);

/// The text of `expr`, in which each outermost subexpression for which `replace` returns text is
/// replaced by that text in parentheses.
[[nodiscard]] std::string replace_subexpressions(
    const syntax::Expr& expr,
    const std::function<std::optional<std::string>(const syntax::Expr&)>& replace);

}  // namespace trilemma
