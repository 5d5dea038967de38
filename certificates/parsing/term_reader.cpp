// Proposes the terms of a certificate. replay_proof calls require_well_formed on the result.

#include "certificates/parsing/term_reader.hpp"

#include <algorithm>
#include <charconv>

#include "certificates/rules/general/replay.hpp"
#include "certificates/terms/summands.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

/// Reads one entry, whose words are separated by single spaces.
class TermReader {
 public:
  TermReader(std::string_view text, const std::vector<Ref>& terms) : text_(text), terms_(terms) {}

  Ref read_term() {
    const auto form = static_cast<Form>(read_name(get_form_signatures(), &FormSignature::name));
    if (form == Form::polynomial) return make_number(read_polynomial());
    if (form == Form::variable) {
      const auto sort = static_cast<Sort>(read_name(sort_names, std::identity()));
      const auto sign = static_cast<Sign>(read_name(sign_names, std::identity()));
      require_syntax(!text_.empty() && !text_.starts_with(temporary_prefix) && text_.size() < 1000);
      return make_variable(std::string(text_), sort, sign);
    }
    if (form == Form::nth_state) {
      const Ref state = make_nth_state(read_integer());
      require_syntax(text_.empty());
      return state;
    }
    std::vector<Ref> args;
    while (!text_.empty()) args.push_back(read_reference());
    return make_expr(form, std::move(args));
  }

 private:
  static void require_syntax(bool condition) {
    if (!condition) throw UnsupportedClaim("a term is malformed");
  }

  bool skip_prefix(std::string_view prefix) {
    const bool has_prefix = text_.starts_with(prefix);
    if (has_prefix) text_.remove_prefix(prefix.size());
    return has_prefix;
  }

  template <typename Names, typename Projection>
  std::size_t read_name(const Names& names, Projection projection) {
    const std::string_view word = text_.substr(0, text_.find(' '));
    const auto match = std::ranges::find(names, word, projection);
    require_syntax(match != names.end() && skip_prefix(word));
    skip_prefix(" ");
    return match - names.begin();
  }

  template <typename Integer = std::int64_t>
  Integer read_integer() {
    Integer value = 0;
    const auto [end, error] = std::from_chars(text_.begin(), text_.end(), value);
    require_syntax(error == std::errc());
    text_.remove_prefix(end - text_.begin());
    skip_prefix(" ");
    return value;
  }

  Ref read_reference() {
    require_syntax(skip_prefix("$"));
    return get_entry(terms_, read_integer<std::size_t>());
  }

  /// As in "3/2 $4^2 $7 + -1 $9".
  Polynomial read_polynomial() {
    std::vector<Summand> summands;
    do {
      const std::int64_t numerator = read_integer();
      Polynomial product = Fraction(numerator, skip_prefix("/") ? read_integer() : 1);
      while (text_.starts_with('$')) {
        const Ref atom = read_reference();
        require_syntax(has_shape(atom, Shape::atom));
        const int exponent = skip_prefix("^") ? read_integer<int>() : 1;
        require_syntax(exponent != INT32_MIN);
        product = product * Polynomial::from_factors({{atom, exponent}});
      }
      append_summands(summands, product);
    } while (skip_prefix("+ "));
    require_syntax(text_.empty());
    return Polynomial(std::move(summands));
  }

  std::string_view text_;
  const std::vector<Ref>& terms_;
};

}  // namespace

std::vector<Ref> read_terms(const std::vector<std::string>& texts) {
  std::vector<Ref> terms;
  terms.reserve(texts.size());
  for (const std::string& text : texts) terms.push_back(TermReader(text, terms).read_term());
  return terms;
}

}  // namespace trilemma::general
