#include "properties/provers/general/general_prover.hpp"

#include <array>

#include "certificates/rules/general/product_space.hpp"
#include "properties/provers/general/claim_prover.hpp"
#include "properties/provers/general/proof_writer.hpp"

namespace trilemma::general {
namespace {

/// The values that are tried for a numeric `exists` variable without a hint.
constexpr std::array<std::pair<int, int>, 8> guessed_values{
    {{1, 1}, {1, 2}, {2, 1}, {0, 1}, {1, 4}, {3, 4}, {4, 1}, {10, 1}}};
constexpr std::size_t max_guess_count = 64;
constexpr std::int64_t max_repeated_steps = 5'000'000;

std::size_t count_guesses(const Claim& claim) {
  std::size_t count = 1;
  for (const Variable& variable : claim.variables) {
    if (variable.existential && !variable.hint && get_type(variable.kind) == Type::number)
      count = std::min(max_guess_count, count * guessed_values.size());
  }
  return count;
}

/// Each numeric variable without a hint takes one digit of `guess`.
ChooseValue make_guesser(std::size_t guess) {
  return [guess](const Variable&, Elaborator&) mutable {
    const auto [numerator, denominator] = guessed_values.at(guess % guessed_values.size());
    guess /= guessed_values.size();
    return make_number(Fraction(numerator, denominator));
  };
}

GeneralProof write_claim_proof(const ClaimProver& prover) {
  return write_proof(prover.list_needed_hypotheses(), prover.get_choices(), prover.get_roots());
}

/// A proof does not show whether it needs an `assume` that gives a sign, so a short proof is
/// searched again without each one.
void drop_sign_hypotheses(const Claim& claim, ProofSession session, std::size_t guess,
                          GeneralProof& proof) {
  const Budget& budget = TermStore::get_current().get_budget();
  if (budget.get_charged_steps() > max_repeated_steps) return;
  session.options.max_steps =
      budget.get_charged_steps() - session.library_steps + max_repeated_steps;
  for (const Statement& hypothesis : claim.hypotheses) {
    if (hypothesis.range_variable_index || !states_a_sign(claim, hypothesis)) continue;
    session.dropped_hypotheses.push_back(&hypothesis);
    try {
      if (ClaimProver prover(claim, session, make_guesser(guess)); prover.prove_claim()) {
        proof = write_claim_proof(prover);
        continue;
      }
    } catch (const UnsupportedClaim&) {
      // Some term needs the sign.
    }
    session.dropped_hypotheses.pop_back();
  }
}

}  // namespace

ProverResult find_general_proof(const Claim& claim, const ProverOptions& options) {
  // The search stops at max_steps; the rest lets it write the proof or describe the open goal.
  // The library has its own share, and as much again for the proofs of its lemmas.
  const std::int64_t max_library_steps =
      options.load_lemmas != nullptr ? options.max_steps / library_step_divisor * 2 : 0;
  Budget budget(options.max_steps + max_library_steps + options.max_steps / 4 + 50'000'000,
                options.deadline);
  Workspace workspace(claim.states.min_count, budget);
  if (get_space_sizes(claim).max_count == claim.states.min_count)
    workspace.fixed_state_count = claim.states.min_count;
  ProverResult result;
  ProofSession session{options, get_space_sizes(claim)};
  try {
    for (std::size_t guess = 0; guess < count_guesses(claim) && !result.proof; ++guess) {
      if (guess > 0 && budget.get_charged_steps() - session.library_steps > options.max_steps)
        break;
      ClaimProver prover(claim, session, make_guesser(guess));
      const bool is_proved = prover.prove_claim();
      result.is_step_proved = prover.get_proved_steps();
      if (is_proved) {
        result.proof = write_claim_proof(prover);
        drop_sign_hypotheses(claim, session, guess, *result.proof);
        for (std::size_t i = 0; i < claim.hypotheses.size(); ++i) {
          if (std::ranges::count(result.proof->hypotheses, i) == 0)
            result.unused_hypotheses.push_back(i);
        }
        result.open_goal.reset();
      } else if (!result.open_goal ||
                 result.open_goal->reason == OpenGoal::Reason::false_in_samples) {
        result.open_goal = prover.get_open_goal();
      }
    }
  } catch (const UnsupportedClaim& error) {
    result.open_goal = {OpenGoal::Reason::unsupported, "", error.what()};
  } catch (const OutOfBudget&) {
    if (!result.open_goal && !result.proof) result.open_goal.emplace();
  }
  result.step_count = budget.get_charged_steps();
  return result;
}

}  // namespace trilemma::general
