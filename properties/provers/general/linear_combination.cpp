#include "properties/provers/general/linear_combination.hpp"

#include <algorithm>
#include <optional>

#include "properties/provers/general/term_analysis.hpp"
#include "properties/provers/squares/simplex.hpp"
#include "properties/provers/squares/sparse_polynomial.hpp"

namespace trilemma::general {
namespace {

constexpr std::size_t max_fact_count = 120;

using squares::pivot_tolerance;
using squares::Row;
using ExactRow = std::vector<Fraction>;

Fraction get_coefficient(const Polynomial& term, const Monomial* monomial) {
  const auto match = std::ranges::find(term, monomial, &Summand::monomial);
  return match == term.end() ? 0 : match->coefficient;
}

/// The vertex of {x >= 0: A x = b} that has the support of `point`, by exact elimination. Each row
/// holds its part of A and then b.
ExactRow recover_vertex(const std::vector<ExactRow>& rows, const Row& point) {
  std::vector<std::size_t> support;
  for (std::size_t j = 0; j < point.size(); ++j) {
    if (point[j] > pivot_tolerance * pivot_tolerance) support.push_back(j);
  }
  std::vector<ExactRow> system;
  for (const ExactRow& row : rows) {
    ExactRow& equation = system.emplace_back();
    for (const std::size_t j : support) equation.push_back(row[j]);
    equation.push_back(row.back());
  }
  std::vector<std::size_t> pivot_columns;
  for (std::size_t k = 0; k < support.size(); ++k) {
    const auto next = system.begin() + std::ssize(pivot_columns);
    const auto pivot =
        std::find_if(next, system.end(), [k](const ExactRow& row) { return row[k] != 0; });
    if (pivot == system.end()) continue;
    std::iter_swap(next, pivot);
    for (ExactRow& row : system) {
      if (&row == &*next || row[k] == 0) continue;
      charge_steps(10 * row.size());
      const Fraction factor = -row[k] / (*next)[k];
      for (std::size_t j = k; j < row.size(); ++j) {
        if ((*next)[j] != 0) row[j] = row[j] + factor * (*next)[j];
      }
    }
    pivot_columns.push_back(k);
  }
  ExactRow vertex(point.size());
  for (std::size_t i = 0; i < pivot_columns.size(); ++i)
    vertex[support[pivot_columns[i]]] = system[i].back() / system[i][pivot_columns[i]];
  return vertex;
}

/// A fact times a positive monomial.
struct ScaledFact {
  Fact fact;
  Polynomial scale;
  Polynomial term;
};

/// Normalisation removes positive factors, so a short step is also tried with the factor that makes
/// one of its summands a monomial of the program.
constexpr std::size_t max_scaled_count = 40;

class LinearProblem {
 public:
  LinearProblem(Ref goal, const HypothesisIndex& index) : goal_(goal) {
    for (const Summand& summand : goal->get_operand()) monomials_.push_back(summand.monomial);
    std::size_t next = 0;
    for (int distance = 0; distance < 3; ++distance) {
      for (const std::size_t end = monomials_.size(); next < end; ++next)
        add_related_facts(monomials_[next], index);
    }
    if (goal->get_operand().size() > max_short_step_size) return;
    std::vector<const Monomial*> targets(
        monomials_.begin(), monomials_.begin() + static_cast<long>(goal->get_operand().size()));
    const std::size_t max_count = facts_.size() + max_scaled_count;
    for (std::size_t i = 0; i < targets.size() && facts_.size() < max_count; ++i) {
      for (const Fact& step : index.short_steps)
        add_scaled_facts(step, targets[i], targets, max_count);
    }
  }

  Proof find_proof() {
    if (!remove_useless_facts() || facts_.empty()) return nullptr;
    const Proof proof = solve_program(false);
    return proof == nullptr && is_feasible_ && is_strict(goal_) ? solve_program(true) : proof;
  }

 private:
  void add_related_facts(const Monomial* monomial, const HypothesisIndex& index) {
    if (monomial->factors.empty()) return;
    Facts axioms;
    if (monomial->factors[0].atom->form != Form::power)
      add_scalar_facts(axioms, monomial->factors[0].atom);
    const Ref truth = make_true();
    for (const Facts* candidates :
         {&index.find_facts(monomial->factors[0].atom), &std::as_const(axioms)}) {
      for (const Fact& fact : *candidates) {
        charge_steps(30);
        const Polynomial& term = fact.conclusion->get_operand();
        if (fact.premise != truth || get_coefficient(term, monomial) == 0 ||
            facts_.size() >= max_fact_count)
          continue;
        add_fact({fact, 1, term});
      }
    }
  }

  bool add_fact(ScaledFact scaled) {
    if (std::ranges::any_of(facts_, [&](const ScaledFact& other) {
          return other.term == scaled.term &&
                 is_strict(other.fact.conclusion) >= is_strict(scaled.fact.conclusion);
        }))
      return false;
    for (const Summand& summand : scaled.term) append_unique(monomials_, summand.monomial);
    facts_.push_back(std::move(scaled));
    return true;
  }

  /// Aligns with `monomial` each summand of `step` that has only its atoms and exponentials, and
  /// appends the new monomials to `targets`.
  void add_scaled_facts(const Fact& step, const Monomial* monomial,
                        std::vector<const Monomial*>& targets, std::size_t max_count) {
    for (const Summand& summand : step.conclusion->get_operand()) {
      charge_steps(20);
      const std::vector<Factor>& factors = summand.monomial->factors;
      const auto is_shared = [&](const Factor& factor) {
        return monomial->get_exponent(factor.atom) != 0;
      };
      const auto is_matched = [&](const Factor& factor) {
        return factor.atom->form == Form::exp || is_shared(factor);
      };
      if (facts_.size() >= max_count || !std::ranges::all_of(factors, is_matched) ||
          std::ranges::none_of(factors, is_shared))
        continue;
      const Polynomial scale = to_term(Summand{monomial, 1}).shift_exponents(factors);
      if (scale.get_sign() != Sign::positive ||
          !add_fact({step, scale, scale * step.conclusion->get_operand()}))
        continue;
      for (const Summand& added : facts_.back().term) append_unique(targets, added.monomial);
    }
  }

  /// Whether a summand with a coefficient of sign `sign` can be matched in the combination.
  [[nodiscard]] bool can_supply(const Monomial* monomial, int sign) const {
    charge_steps(4 * facts_.size());
    return (sign > 0 && monomial->sign != Sign::unknown) ||
           std::ranges::any_of(facts_, [&](const ScaledFact& fact) {
             return get_coefficient(fact.term, monomial).get_sign() * sign > 0;
           });
  }

  /// Drops each fact with a summand that nothing cancels. Returns false if the goal has one.
  bool remove_useless_facts() {
    const Polynomial& target = goal_->get_operand();
    for (bool has_changed = true; has_changed;) {
      for (const auto& [monomial, coefficient] : target) {
        if (!can_supply(monomial, coefficient.get_sign())) return false;
      }
      has_changed = false;
      for (std::size_t i = facts_.size(); i-- > 0;) {
        if (std::ranges::all_of(facts_[i].term, [&](const Summand& summand) {
              const int sign = summand.coefficient.get_sign();
              return get_coefficient(target, summand.monomial).get_sign() * sign > 0 ||
                     can_supply(summand.monomial, -sign);
            }))
          continue;
        facts_.erase(facts_.begin() + static_cast<long>(i));
        has_changed = true;
      }
    }
    return true;
  }

  /// The unknowns are a multiplier for each fact, a slack for each monomial, and a surplus.
  Proof solve_program(bool requires_strict_part) {
    const std::size_t width = facts_.size() + monomials_.size() + 1;
    charge_steps(2 * width * monomials_.size());
    std::vector<ExactRow> rows;
    ExactRow strict_parts(width + 1);
    for (std::size_t i = 0; i < monomials_.size(); ++i) {
      ExactRow row(width + 1);
      for (std::size_t j = 0; j < facts_.size(); ++j) {
        row[j] = get_coefficient(facts_[j].term, monomials_[i]);
        strict_parts[j] = is_strict(facts_[j].fact.conclusion) ? 1 : 0;
      }
      row.back() = get_coefficient(goal_->get_operand(), monomials_[i]);
      if (std::ranges::count(row, Fraction()) == std::ssize(row)) continue;
      row[facts_.size() + i] = monomials_[i]->sign != Sign::unknown ? 1 : 0;
      strict_parts[facts_.size() + i] = monomials_[i]->sign == Sign::positive ? 1 : 0;
      rows.push_back(std::move(row));
    }
    strict_parts[width - 1] = -1;
    strict_parts[width] = Fraction(1, 64);
    if (requires_strict_part) rows.push_back(strict_parts);
    std::vector<Row> float_rows;
    for (const ExactRow& row : rows)
      std::ranges::transform(row, float_rows.emplace_back(row.size()).begin(), squares::to_double);
    const std::optional<Row> point =
        squares::find_feasible_point(std::move(float_rows), squares::PivotRule::first_column);
    is_feasible_ = point.has_value();
    if (!point) return nullptr;
    try {
      return combine_facts(recover_vertex(rows, *point));
    } catch (const UnsupportedClaim&) {
      // A multiplier has more than 63 bits.
      return nullptr;
    }
  }

  [[nodiscard]] Proof combine_facts(const ExactRow& multipliers) const {
    Arguments arguments{goal_->args[0], make_number(1)};
    Proofs children;
    for (std::size_t j = 0; j < facts_.size(); ++j) {
      const Fact& fact = facts_[j].fact;
      if (multipliers[j].get_sign() <= 0) continue;
      arguments.insert(arguments.end(),
                       {make_number(facts_[j].scale * multipliers[j]), fact.conclusion->args[0]});
      children.push_back(fact.support != nullptr
                             ? fact.support
                             : infer(fact.rule, fact.arguments, {}, fact.conclusion));
    }
    return try_infer("combine", std::move(arguments), children, goal_);
  }

  Ref goal_;
  std::vector<const Monomial*> monomials_;
  std::vector<ScaledFact> facts_;
  bool is_feasible_ = false;
};

}  // namespace

Proof prove_by_linear_combination(Ref goal, const HypothesisIndex& index) {
  return LinearProblem(goal, index).find_proof();
}

}  // namespace trilemma::general
