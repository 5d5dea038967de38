#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "properties/provers/general/context.hpp"
#include "properties/provers/squares/polynomial_system.hpp"

namespace trilemma::general {

/// Whether `term` is built from numeric variables by arithmetic and roots, and by maxima if
/// `allows_maxima`.
[[nodiscard]] bool is_algebraic(const Polynomial& term, bool allows_maxima = false);

/// An inequality and the related facts as a polynomial system, in which each atom is an unknown.
class SquaresTranslation {
 public:
  /// `prove_premise` proves the domain of a root and the sign of a denominator. Throws
  /// UnsupportedClaim if `goal` has too many atoms, or too high a degree.
  SquaresTranslation(const Context& context, Ref goal,
                     const std::function<Proof(Ref)>& prove_premise);

  /// The goal and the facts, which determine the system.
  [[nodiscard]] std::vector<Ref> list_formulas() const;
  [[nodiscard]] squares::System make_system() const;
  /// The comparison of the sides of a maximum among the unknowns, if the facts leave one open.
  [[nodiscard]] Ref get_open_test() const { return open_test_; }
  /// The proof of the goal from a refutation of make_system(), or null.
  [[nodiscard]] Proof derive_goal(const squares::Refutation& refutation) const;

  struct Inequality {
    Polynomial term;
    bool is_strict = false;
    Proof proof = nullptr;
  };
  struct Equation {
    Polynomial term;
    /// Prove term >= 0 and term <= 0.
    Proofs bounds;
  };

 private:
  void select_facts(const Context& context, const std::function<Proof(Ref)>& prove_premise);
  void add_root_equation(Factor unknown, const Context& context,
                         const std::function<Proof(Ref)>& prove_premise);
  void add_maximum_facts(Ref atom, const Context& context);
  bool add_atoms(const Polynomial& term);
  void add_fact(Proof proof);
  void order_unknowns();
  [[nodiscard]] squares::Polynomial encode_term(const Polynomial& term,
                                                const squares::System& system) const;
  [[nodiscard]] Polynomial decode_term(const squares::Polynomial& term) const;
  [[nodiscard]] Proof derive_cases(const squares::Refutation& refutation,
                                   const std::vector<Inequality>& inequalities) const;
  [[nodiscard]] Proof derive_identity(const squares::Identity& identity,
                                      const std::vector<Inequality>& inequalities) const;

  Ref goal_;
  Ref open_test_ = nullptr;
  /// Each unknown is a power of an atom. The exponent is 1 unless the atom is an exponential.
  std::vector<Factor> unknowns_;
  /// The root atoms whose equations are among the facts. They are the last unknowns.
  std::vector<Ref> roots_;
  /// The first is the negated goal, as an assumption.
  std::vector<Inequality> inequalities_;
  std::vector<Equation> equations_;
};

}  // namespace trilemma::general
