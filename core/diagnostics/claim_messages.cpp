#include "core/messages/claim_messages.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <vector>

#include "core/language/limits.hpp"
#include "core/language/syntax.hpp"

namespace trilemma {
namespace {

/// Maximum length of a subterm's source text in reports.
constexpr std::size_t max_quotation_length = 160;

}  // namespace

std::string describe_limit(InputLimit limit) {
  switch (limit) {
    case InputLimit::state_count:
      return fmt::format("the number of states must be an integer from 1 to the limit of {}",
                         limits::max_claim_states);
    case InputLimit::model_depth:
      return fmt::format("models are nested past the limit of {} levels",
                         limits::max_nesting_depth);
    case InputLimit::variables:
      return fmt::format("the claim is past the limit of {} variables", limits::max_variables);
    case InputLimit::definition_depth:
      return fmt::format("definitions are nested past the limit of {} levels",
                         limits::max_graph_depth);
    case InputLimit::expanded_terms:
      return fmt::format("the definitions expand past the limit of {} terms",
                         limits::max_expanded_terms);
    case InputLimit::digits:
      return fmt::format("this number is past the limit of {} digits", limits::max_digits);
    case InputLimit::list_length:
      return fmt::format("a list has one entry for each state, from 1 to the limit of {}",
                         limits::max_claim_states);
    case InputLimit::nesting_depth:
      return fmt::format("this is nested past the limit of {} levels", limits::max_nesting_depth);
    case InputLimit::expression_depth:
      return fmt::format("this expression is past the limit of {} levels", limits::max_graph_depth);
    case InputLimit::graph_size:
      return fmt::format(
          "with its definitions expanded, the claim is past the limit of {} levels or {} terms",
          limits::max_graph_depth, limits::max_graph_nodes);
    case InputLimit::tokens:
      return fmt::format("the text is past the limit of {} tokens", limits::max_tokens);
    case InputLimit::index_sets:
      return fmt::format("the claim is past the limit of {} index sets", limits::max_index_sets);
    case InputLimit::index_size:
      return fmt::format("the size of an index set must be an integer from 1 to the limit of {}",
                         limits::max_index_size);
  }
  return "";
}

std::string describe_unknown_model(
    const Span& name, const std::map<std::string, const syntax::Block*, std::less<>>& models) {
  std::vector<std::string> known_names;
  known_names.reserve(models.size());
  for (const auto& model : models) known_names.push_back(model.first);
  return fmt::format("unknown model '{}'{}", name.get_raw_text(),
                     suggest_name(name.get_raw_text(), known_names));
}

std::string describe_duplicate_model(const syntax::Block& first_model) {
  return fmt::format("the model '{}' is already defined at {}:{}", first_model.name.get_raw_text(),
                     first_model.span.source->name, first_model.line);
}

std::string describe_argument_count(const syntax::Expr& call, std::size_t expected_count) {
  return fmt::format("'{}' takes {} argument{}, not {}",
                     call.parts[0]->span.get_normalized_text(40), expected_count,
                     expected_count == 1 ? "" : "s", call.parts.size() - 1);
}

std::string describe_invalid_statement(const Token& first) {
  return fmt::format("expected a statement, but found {}{}", first.describe_token(),
                     suggest_name(first.get_text(), get_statement_keywords()));
}

std::string describe_undeclared(const Span& name, const Claim& claim) {
  std::vector<std::string> known_names;
  known_names.reserve(claim.variables.size());
  for (const Variable& variable : claim.variables) known_names.push_back(variable.name);
  return fmt::format("'{}' is not a declared variable{}", name.get_normalized_text(40),
                     suggest_name(name.get_raw_text(), known_names));
}

std::string describe_excluded_length(int length, std::string_view keyword) {
  return fmt::format("this list has {} entries, which '{}' does not allow", length, keyword);
}

std::string describe_invalid_character(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 12> hints{
      {{"²", "^2"},
       {"³", "^3"},
       {"√", "sqrt(...)"},
       {"÷", "/"},
       {"–", "- or .."},
       {"∉", "not x in S"},
       {"⊂", "<= or <"},
       {"⊃", ">= or >"},
       {"∣", "abs(...) or size(...)"},
       {"‖", "TV(p, q) or a sum"},
       {"!", "factorial(n), not or !="},
       {"\\", "a name or symbol without LaTeX"}}};
  std::string message = "this character is not part of the claim language";
  for (const auto& [character, replacement] : hints) {
    if (text.starts_with(character)) message += fmt::format("; write {}", replacement);
  }
  return message;
}

std::string describe_domain_mismatch(const std::string& expected_domain,
                                     const std::string& actual_domain) {
  return fmt::format("this mixes two sets: one operand is on {}, and another on {}",
                     expected_domain, actual_domain);
}

std::string describe_unknown_domain(const Span& name,
                                    const std::vector<std::string>& domain_names) {
  const std::string suggestion = suggest_name(name.get_raw_text(), domain_names);
  return fmt::format("'{}' is not X or an index set{}", name.get_normalized_text(40),
                     suggestion.empty() ? "; declare it above with 'index'" : suggestion);
}

std::string describe_invalid_domain(const std::string& variable, bool is_family) {
  return fmt::format("'{1}' needs a {2}; write 'reward {0} on ...' for one number for each element",
                     variable, is_family ? "per" : "on",
                     is_family ? "reward or dist" : "reward, dist, state or subset");
}

std::string describe_type_mismatch(Type expected_type, Type actual_type) {
  const bool is_number_for_state = expected_type == Type::state && actual_type == Type::number;
  return fmt::format("expected {}, but this is {}{}", describe_type(expected_type),
                     describe_type(actual_type),
                     is_number_for_state ? "; the first state is state(1)" : "");
}

std::string describe_invalid_comparison(const std::string& relation, Type left, Type right) {
  return fmt::format("'{}' cannot compare {} with {}", relation, describe_type(left),
                     describe_type(right));
}

std::string describe_length_mismatch(int length, int earlier_length) {
  return fmt::format("this list has {} entries, but an earlier one has {}", length, earlier_length);
}

std::string quote_term(const syntax::Expr& expr) {
  return expr.span.get_normalized_text(max_quotation_length);
}

std::pair<std::string, std::string> quote_sides(const syntax::Expr& comparison) {
  const std::size_t first = comparison.text.starts_with('>') ? 1 : 0;
  return {quote_term(*comparison.parts[first]), quote_term(*comparison.parts[1 - first])};
}

bool exceeds_digit_limit(std::string_view literal) {
  const std::size_t e = literal.find_first_of("eE");
  long exponent = 0;
  if (e != std::string_view::npos) {
    const std::string_view digits = literal.substr(literal.find_first_of("0123456789", e));
    if (std::from_chars(digits.begin(), digits.end(), exponent).ec != std::errc()) return true;
  }
  return exponent > limits::max_digits ||
         literal.size() > static_cast<std::size_t>(limits::max_digits);
}

}  // namespace trilemma
