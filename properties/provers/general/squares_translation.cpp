#include "properties/provers/general/squares_translation.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string_view>
#include <utility>

#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

constexpr std::size_t max_system_fact_count = 32;
constexpr std::size_t max_system_fact_size = 60;

constexpr int max_root_order = 6;

/// The root of order `order` of `radicand`, which is null if there is no root.
struct Radical {
  Ref radicand = nullptr;
  int order = 2;
};

/// The root of which `factor` is a power. A rational power of u is a power of exp(log(u) / 720).
Radical parse_radical(Factor factor) {
  if (factor.atom->form == Form::root) return {factor.atom->args[0]};
  const int order = exp_subdivision / std::gcd(exp_subdivision, factor.exponent);
  if (factor.atom->form != Form::exp || order > max_root_order ||
      factor.atom->get_operand().size() != 1)
    return {};
  const auto [monomial, coefficient] = *factor.atom->get_operand().begin();
  if (coefficient != Fraction(1, exp_subdivision) || monomial->factors.size() != 1 ||
      monomial->factors[0].exponent != 1 || monomial->factors[0].atom->form != Form::log)
    return {};
  return {monomial->factors[0].atom->args[0], order};
}

/// `fact` without negative exponents, or null if the sign of a denominator is not proved.
Proof clear_fact_denominators(Proof fact, Samples& samples,
                              const std::function<Proof(Ref)>& prove_premise) {
  if (fact == nullptr || !is_inequality(fact->conclusion)) return nullptr;
  const Polynomial& term = fact->conclusion->get_operand();
  Factor least{nullptr, 0};
  for (const Summand& summand : term) {
    for (const Factor& factor : summand.monomial->factors)
      least = factor.exponent < least.exponent ? factor : least;
  }
  if (least.atom == nullptr) return fact;
  if (!is_algebraic(term, true)) return nullptr;
  const Polynomial denominator = expand_denominators(to_term(least.atom));
  const int sign = samples.find_sign(denominator);
  if (sign == 0) return nullptr;
  const Polynomial cleared =
      expand_denominators(term.shift_exponents({least})) * (least.exponent % 2 == 0 ? 1 : sign);
  return clear_fact_denominators(try_infer("clear", {fact->conclusion->args[0], least.atom},
                                           {fact, prove_premise(make_greater(sign * denominator))},
                                           make_sign(cleared, is_strict(fact->conclusion))),
                                 samples, prove_premise);
}

}  // namespace

bool is_algebraic(const Polynomial& term, bool allows_maxima) {
  const auto is_algebraic_number = [=](Ref number) {
    return is_algebraic(number->value, allows_maxima);
  };
  return std::ranges::all_of(term, [&](const Summand& summand) {
    return std::ranges::all_of(summand.monomial->factors, [&](const Factor& factor) {
      const Form form = factor.atom->form;
      if (form == Form::denominator || (form == Form::max && allows_maxima))
        return std::ranges::all_of(factor.atom->args, is_algebraic_number);
      const Radical radical = parse_radical(factor);
      return form == Form::variable ||
             (radical.radicand != nullptr && is_algebraic_number(radical.radicand));
    });
  });
}

SquaresTranslation::SquaresTranslation(const Context& context, Ref goal,
                                       const std::function<Proof(Ref)>& prove_premise)
    : goal_(goal) {
  if (!add_atoms(goal->get_operand()))
    throw UnsupportedClaim("the goal has too many atoms for a sum of squares");
  inequalities_.push_back(
      {-goal->get_operand(), !is_strict(goal), infer("assume", {}, {}, negate(goal))});
  select_facts(context, prove_premise);
  order_unknowns();
  const Proof truth = infer("logic", {}, {}, make_true());
  for (const Factor& unknown : unknowns_) {
    const Polynomial term = Polynomial::from_factors({unknown});
    if (unknown.atom->sign != Sign::unknown &&
        std::ranges::count(inequalities_.begin() + 1, inequalities_.end(), term,
                           &Inequality::term) == 0)
      inequalities_.push_back({term, unknown.atom->sign == Sign::positive, truth});
  }
}

/// Returns false, and adds nothing, if there would be too many unknowns.
bool SquaresTranslation::add_atoms(const Polynomial& term) {
  std::vector<Factor> unknowns = unknowns_;
  charge_steps(50 + 20 * term.size());
  for (const Summand& summand : term) {
    for (const auto& [atom, exponent] : summand.monomial->factors) {
      auto unknown = std::ranges::find(unknowns, atom, &Factor::atom);
      if (unknown == unknowns.end())
        unknown = unknowns.insert(unknown, {atom, atom->form == Form::exp ? 0 : 1});
      unknown->exponent = std::gcd(unknown->exponent, exponent);
      if (exponent < 0 || unknowns.size() > squares::max_variable_count) return false;
    }
  }
  unknowns_ = std::move(unknowns);
  return true;
}

void SquaresTranslation::add_fact(Proof proof) {
  if (proof == nullptr || inequalities_.size() + equations_.size() >= max_system_fact_count) return;
  const Polynomial& term = proof->conclusion->get_operand();
  const bool is_strict_fact = is_strict(proof->conclusion);
  if (term.size() > max_system_fact_size || !add_atoms(term)) return;
  const Polynomial opposite = -term;
  for (auto other = inequalities_.begin() + 1; other != inequalities_.end(); ++other) {
    if (other->term == term) {
      if (is_strict_fact) *other = {term, true, proof};
      return;
    }
    if (other->term == opposite && !is_strict_fact && !other->is_strict) {
      equations_.push_back({term, {proof, other->proof}});
      inequalities_.erase(other);
      return;
    }
  }
  inequalities_.push_back({term, is_strict_fact, proof});
}

void SquaresTranslation::add_root_equation(Factor unknown, const Context& context,
                                           const std::function<Proof(Ref)>& prove_premise) {
  const Ref radicand = parse_radical(unknown).radicand;
  if (radicand == nullptr) return;
  const bool is_square_root = unknown.atom->form == Form::root;
  const std::string_view axiom = is_square_root ? "root" : "exp_log";
  Arguments arguments{radicand};
  if (is_square_root) arguments.resize(3, make_number(0));
  const Clauses& clauses = get_clauses(axiom, arguments);
  const Proof domain = clauses.empty() ? nullptr : prove_premise(clauses[0].premise);
  if (domain == nullptr) return;
  const std::size_t equation_count = equations_.size();
  for (const Ref bound : is_square_root ? std::vector{clauses[0].conclusion, clauses[1].conclusion}
                                        : split_formula(clauses[0].conclusion, Form::conjunction))
    add_fact(clear_fact_denominators(infer(axiom, arguments, {domain}, bound),
                                     context.get_samples(), prove_premise));
  if (equations_.size() > equation_count) roots_.push_back(unknown.atom);
}

/// A maximum is at least each side, and equals the side that the facts show to be greater.
void SquaresTranslation::add_maximum_facts(Ref atom, const Context& context) {
  const Clauses& clauses = get_clauses("max", atom->args);
  for (const auto& [premise, conclusion] : clauses) {
    const std::optional<bool> value = context.decide_formula(premise);
    if (value == true && is_inequality(conclusion))
      add_fact(infer("max", atom->args, {context.justify_formula(premise)}, conclusion));
  }
  if (open_test_ == nullptr && !clauses.empty() && !context.decide_formula(clauses[2].premise) &&
      !context.decide_formula(clauses[3].premise))
    open_test_ = clauses[2].premise;
}

/// Takes the facts on the unknowns so far. Only an algebraic fact may add unknowns.
void SquaresTranslation::select_facts(const Context& context,
                                      const std::function<Proof(Ref)>& prove_premise) {
  Proofs candidates = context.get_inequalities();
  VariableSet variables = goal_->free_variables;
  const auto has_only_unknowns = [&](const Summand& summand) {
    return std::ranges::all_of(summand.monomial->factors, [&](const Factor& factor) {
      return std::ranges::find(unknowns_, factor.atom, &Factor::atom) != unknowns_.end();
    });
  };
  const bool is_algebraic_goal = is_algebraic(goal_->get_operand());
  for (std::size_t visited_count = 0; visited_count < unknowns_.size();) {
    for (; visited_count < unknowns_.size(); ++visited_count) {
      const Ref atom = unknowns_[visited_count].atom;
      if (atom->form == Form::variable) variables |= atom->free_variables;
      if (atom->form == Form::max && is_algebraic(to_term(atom), true))
        add_maximum_facts(atom, context);
      add_root_equation(unknowns_[visited_count], context, prove_premise);
    }
    charge_steps(25 * candidates.size());
    for (Proof& candidate : candidates) {
      if (candidate == nullptr) continue;
      const Polynomial& term = candidate->conclusion->get_operand();
      if (std::ranges::all_of(term, has_only_unknowns) ||
          (is_algebraic_goal && (candidate->conclusion->free_variables & variables).any() &&
           is_algebraic(term, true)))
        add_fact(clear_fact_denominators(std::exchange(candidate, nullptr), context.get_samples(),
                                         prove_premise));
    }
  }
}

void SquaresTranslation::order_unknowns() {
  std::ranges::sort(unknowns_, {}, [&](const Factor& unknown) {
    return std::pair(contains(roots_, unknown.atom), unknown.atom->id);
  });
}

std::vector<Ref> SquaresTranslation::list_formulas() const {
  std::vector<Ref> formulas;
  formulas.reserve(equations_.size());
  for (const Equation& equation : equations_) formulas.push_back(equation.bounds[0]->conclusion);
  formulas.push_back(nullptr);
  for (const Inequality& inequality : inequalities_)
    formulas.push_back(inequality.proof->conclusion);
  return formulas;
}

squares::Polynomial SquaresTranslation::encode_term(const Polynomial& term,
                                                    const squares::System& system) const {
  std::vector<squares::Summand> summands;
  for (const auto& [monomial, coefficient] : term) {
    squares::Monomial product;
    for (const auto& [atom, exponent] : monomial->factors) {
      const auto unknown = std::ranges::find(unknowns_, atom, &Factor::atom);
      for (int k = 0; k < exponent; k += unknown->exponent)
        product = product * system.variables.at(unknown - unknowns_.begin());
    }
    summands.push_back({product, coefficient});
  }
  return squares::Polynomial(std::move(summands));
}

Polynomial SquaresTranslation::decode_term(const squares::Polynomial& term) const {
  std::vector<Summand> summands;
  for (const auto& [monomial, coefficient] : term) {
    std::vector<Factor> factors;
    for (std::size_t i = 0; i < unknowns_.size(); ++i) {
      if (const int exponent = monomial.get_exponent(i); exponent > 0)
        factors.push_back({unknowns_[i].atom, exponent * unknowns_[i].exponent});
    }
    summands.push_back({TermStore::get_current().intern_monomial(std::move(factors)), coefficient});
  }
  return Polynomial(std::move(summands));
}

squares::System SquaresTranslation::make_system() const {
  squares::System system;
  system.root_count = roots_.size();
  for (const Factor& unknown : unknowns_) {
    int weight = squares::unit_weight;
    if (const Radical radical = parse_radical(unknown);
        radical.radicand != nullptr && contains(roots_, unknown.atom)) {
      // The k-th root of a polynomial has a k-th of its degree, which keeps a homogeneous system
      // so.
      const Polynomial& radicand = radical.radicand->value;
      const bool is_polynomial = std::ranges::all_of(radicand, [&](const Summand& summand) {
        return std::ranges::all_of(summand.monomial->factors, [&](const Factor& factor) {
          return factor.exponent > 0 &&
                 std::ranges::find(unknowns_, factor.atom, &Factor::atom) - unknowns_.begin() <
                     std::ssize(system.variables);
        });
      });
      const int degree = is_polynomial ? encode_term(radicand, system).get_degree() : 0;
      if (is_polynomial && degree % radical.order == 0) weight = degree / radical.order;
    }
    system.variables.push_back(squares::Monomial::from_variable(system.variables.size(), weight));
  }
  for (const Inequality& inequality : inequalities_)
    system.constraints.push_back({encode_term(inequality.term, system), inequality.is_strict});
  for (const Equation& equation : equations_)
    system.equations.push_back(encode_term(equation.term, system));
  return system;
}

}  // namespace trilemma::general
