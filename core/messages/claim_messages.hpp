#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

/// The text of errors and quotations for core/language, defined in core/diagnostics. No result
/// affects the meaning of a claim.
namespace trilemma {

enum class Type : std::uint8_t;
struct Claim;
struct Span;
struct Token;
namespace syntax {
struct Block;
struct Expr;
}  // namespace syntax

enum class InputLimit : std::uint8_t {
  state_count,
  model_depth,
  variables,
  definition_depth,
  expanded_terms,
  digits,
  list_length,
  nesting_depth,
  expression_depth,
  graph_size,
  tokens,
  index_sets,
  index_size,
};

/// A noun phrase for error messages.
std::string_view describe_type(Type type);

[[nodiscard]] std::string describe_limit(InputLimit limit);
[[nodiscard]] std::string describe_unknown_model(
    const Span& name, const std::map<std::string, const syntax::Block*, std::less<>>& models);
[[nodiscard]] std::string describe_duplicate_model(const syntax::Block& first_model);
[[nodiscard]] std::string describe_argument_count(const syntax::Expr& call,
                                                  std::size_t expected_count);
[[nodiscard]] std::string describe_invalid_statement(const Token& first);
[[nodiscard]] std::string describe_undeclared(const Span& name, const Claim& claim);
[[nodiscard]] std::string describe_excluded_length(int length, std::string_view keyword);
/// `text` starts with the character.
[[nodiscard]] std::string describe_invalid_character(std::string_view text);
[[nodiscard]] std::string describe_domain_mismatch(const std::string& expected_domain,
                                                   const std::string& actual_domain);
[[nodiscard]] std::string describe_unknown_domain(const Span& name,
                                                  const std::vector<std::string>& domain_names);
[[nodiscard]] std::string describe_invalid_domain(const std::string& variable, bool is_family);
[[nodiscard]] std::string describe_type_mismatch(Type expected_type, Type actual_type);
[[nodiscard]] std::string describe_invalid_comparison(const std::string& relation, Type left,
                                                      Type right);
[[nodiscard]] std::string describe_length_mismatch(int length, int earlier_length);

/// The source text for reports. The sides are those of the lowered comparison, which is never `>`.
[[nodiscard]] std::string quote_term(const syntax::Expr& expr);
[[nodiscard]] std::pair<std::string, std::string> quote_sides(const syntax::Expr& comparison);

/// Gives the error a location. parse_decimal enforces the same limit.
[[nodiscard]] bool exceeds_digit_limit(std::string_view literal);

}  // namespace trilemma
