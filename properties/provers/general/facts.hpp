#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "properties/provers/general/context.hpp"

namespace trilemma::general {

/// An inequality by which the search may eliminate an atom, once it has proved `premise`.
struct Fact {
  enum class Origin : std::uint8_t {
    hypothesis,  // `support` proves it
    clause,      // `support` proves a disjunction, and `premise` denies its other parts
    axiom,
    conjecture,  // `premise` is the conclusion itself
    invariant,   // a conjecture that is proved by induction
  };

  Origin origin = Origin::axiom;
  Ref premise = nullptr;
  Ref conclusion = nullptr;
  std::string_view rule = "logic";
  Arguments arguments;
  Proof support = nullptr;
};
using Facts = std::vector<Fact>;

inline constexpr std::size_t max_short_step_size = 4;

/// The inequalities of a context, from literals and from open clauses, by the atoms in them.
struct HypothesisIndex {
  explicit HypothesisIndex(const Context& context);
  [[nodiscard]] const Facts& find_facts(Ref atom) const;

  std::vector<Ref> atoms;
  /// The preferred literals with at most max_short_step_size summands, the latest first.
  Facts short_steps;
  std::unordered_map<Ref, Facts> facts_by_atom;
};

/// Appends the inequalities among the conclusions of an axiom's clauses `first` to `last`.
void add_axiom_facts(Facts& facts, std::string_view axiom, const Arguments& arguments,
                     std::size_t first = 0, std::size_t last = SIZE_MAX);

/// The axioms on `atom` alone, for the functions of numbers.
void add_scalar_facts(Facts& facts, Ref atom);

/// Hypotheses, axiom instances and conjectures that relate `atom` to the rest of `term`.
[[nodiscard]] Facts propose_facts(Ref atom, const Polynomial& term, const Context& context,
                                  const HypothesisIndex& index);

/// Appends `conclusion` as its own premise, if it is an inequality.
void add_conjecture(Facts& facts, Ref conclusion, Fact::Origin origin = Fact::Origin::conjecture);

// round_facts.cpp
/// For `term` = C rho^t - a(t): a(t) <= rho^t a(0), if each round multiplies a by at most rho.
void add_geometric_facts(Facts& facts, const Polynomial& term, Ref round);
/// For a term of a sequence: its definition, and its comparisons with 0, 1 and the start.
void add_recurrence_facts(Facts& facts, Ref atom, const Polynomial& term,
                          const HypothesisIndex& index);
/// Comparisons of a mass with its start, and instances of `odds`.
void add_invariant_facts(Facts& facts, Ref atom, const Polynomial& term);

// weight_facts.cpp
void add_weight_facts(Facts& facts, Ref atom, const Polynomial& term);
void add_best_of_facts(Facts& facts, Ref power, const Polynomial& term);
/// For a sum whose body has weights.
void add_curation_facts(Facts& facts, Ref atom);

}  // namespace trilemma::general
