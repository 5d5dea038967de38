#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

/// Proofs as untrusted data. docs/internals/proof-rules.md gives the rules and the format.
namespace trilemma::proof {

/// A positive coefficient, followed by the generators that it multiplies.
using Monomial = std::vector<long>;

/// Compares a generator with a quotient of two sums of monomials, in which it does not occur.
struct Pivot {
  long generator = 0;
  std::vector<Monomial> numerator;
  std::vector<Monomial> denominator;
};

/// How the rule `algebra` treats terms that are not rational functions.
struct Method {
  static constexpr long max_order = 4;
  static constexpr long max_first_rounds = 4;

  /// 0 keeps the identities of exp and log. Higher orders use increasingly tight bounds instead.
  long order = 0;
  /// `forall t` checks this many rounds individually, and all later rounds symbolically.
  long first_rounds = 0;
  /// Whether a later round may assume the statement about the round before it.
  bool induction = false;
  /// Whether the result of `curate` is abstracted to an arbitrary distribution with its support.
  bool opaque = false;
};

struct Tree {
  enum class Rule : std::uint8_t { states, cases, sorted, values, split, algebra, boxes };

  Rule rule = Rule::algebra;
  /// For `cases`, `sorted` and `values`.
  std::string variable;
  Pivot pivot;
  Method method;
  /// For `boxes`: a tree in prefix order. A letter bisects that axis, with `a` for the first.
  std::string boxes;
  std::vector<Tree> children;
};

inline constexpr char closed_box = '.';
/// An unproved box. A complete proof has none.
inline constexpr char open_box = '?';

}  // namespace trilemma::proof
