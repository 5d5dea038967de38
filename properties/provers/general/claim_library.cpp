#include <algorithm>
#include <span>

#include "properties/provers/general/claim_prover.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// The library is not read before the plain search has charged this much, or is exhausted.
constexpr std::int64_t min_plain_steps = 4'000'000;
/// The plain search is suspended here, if no slack has ended since min_plain_steps.
constexpr std::int64_t max_first_attempt_steps = 10'000'000;
/// The search with the library may charge this, and a share of what the plain search has charged.
constexpr std::int64_t base_library_steps = 25'000'000;
constexpr std::int64_t max_library_lemma_steps = 100'000'000;

}  // namespace

bool ClaimProver::can_use_library(Ref goal) const {
  const auto has_sum = [](Ref formula) { return !find_subexprs(formula, Form::sum).empty(); };
  return session_.options.load_lemmas != nullptr &&
         (has_sum(goal) || std::ranges::any_of(facts_, has_sum, &ProofNode::conclusion));
}

void ClaimProver::prepare_library() {
  library_search_.uses_large_pools = search_.uses_large_pools;
  if (library_) return;
  const std::vector<Claim>& lemmas = session_.options.load_lemmas();
  if (!session_.patterns)
    session_.patterns = std::make_shared<std::vector<LemmaPattern>>(build_lemma_patterns(lemmas));
  // A lemma of the library may use only those before it, so there is no cycle.
  const auto end = std::ranges::find(lemmas, claim_.source, &Claim::source);
  const Claim& source = session_.options.uses_steps ? extended_claim_ : claim_;
  library_.emplace(
      std::span(lemmas.begin(), end), *session_.patterns,
      collect_claim_candidates(extended_claim_, source.graph.nodes.size(), *elaborator_),
      [this](const Claim& lemma) -> const LemmaTheorem& { return prove_library_lemma(lemma); });
  library_search_.library = &*library_;
}

const LemmaTheorem& ClaimProver::prove_library_lemma(const Claim& lemma) {
  // The search for this proof depends neither on the claim's sizes nor on its options.
  const std::int64_t start = get_charged_steps();
  Workspace& workspace = Workspace::get_current();
  ProverOptions options = session_.options;
  options.max_steps =
      start - session_.library_steps + std::min(options.max_steps, max_library_lemma_steps);
  options.uses_steps = true;
  options.seed = 0;
  const ScopedValue scoped_options(session_.options, options);
  const ScopedValue scoped_states(session_.states, lemma.states);
  const ScopedValue scoped_state_count(workspace.fixed_state_count, 0);
  const ScopedValue scoped_library_steps(session_.library_steps, session_.library_steps);
  // The limit of the calling search must not interrupt the proof, which could not be resumed.
  const LemmaTheorem& theorem = [&]() -> const LemmaTheorem& {
    const ScopedValue no_limit(workspace.step_limit, Budget::unlimited);
    return prove_lemma(lemma);
  }();
  workspace.step_limit += get_charged_steps() - start;
  lemma_proof_steps_ += get_charged_steps() - start;
  return theorem;
}

Proof ClaimProver::search_goal(Context& context, Ref goal, std::int64_t max_steps) {
  if (!can_use_library(goal)) return search_.prove_goal(context, goal, max_steps);
  std::int64_t& step_limit = Workspace::get_current().step_limit;
  const std::int64_t start = get_charged_steps();
  std::int64_t library_steps = 0;
  const std::int64_t earlier_proof_steps = lemma_proof_steps_;
  Slack library_slack = 0;
  const auto search_with_library = [&](Slack last_slack, std::int64_t quota) -> Proof {
    const std::int64_t before = get_charged_steps();
    const std::int64_t limit = std::min(quota, max_steps / library_step_divisor) - library_steps +
                               lemma_proof_steps_ - earlier_proof_steps;
    if (limit <= 0) return nullptr;
    prepare_library();
    const Proof proof = library_search_.deepen_attempt(
        [&](Slack slack) -> Proof {
          if (slack < library_slack) return nullptr;
          library_slack = slack;
          return library_search_.prove(context, goal, slack);
        },
        limit, last_slack);
    library_steps += get_charged_steps() - before;
    session_.library_steps += get_charged_steps() - before;
    return proof;
  };
  const auto interleave_library = [&](Slack last_slack) -> Proof {
    const std::int64_t before = get_charged_steps();
    const std::int64_t plain_steps = before - start - library_steps;
    if (plain_steps < min_plain_steps) return nullptr;
    const Proof proof =
        search_with_library(last_slack, base_library_steps + plain_steps / library_step_divisor);
    step_limit += get_charged_steps() - before;
    return proof;
  };
  const auto attempt = [&](Slack slack) -> Proof {
    // One slack can exhaust the budget, so it is suspended if the library has not had a turn.
    if (library_steps == 0) {
      const std::int64_t slack_start = get_charged_steps();
      try {
        const ScopedValue limit(step_limit, std::min(step_limit, start + max_first_attempt_steps));
        if (const Proof proof = search_.prove(context, goal, slack)) return proof;
      } catch (const StepLimitReached&) {
        const std::int64_t repeated_steps = get_charged_steps() - slack_start;
        if (const Proof proof = interleave_library(slack + 1)) return proof;
        if (library_steps == 0) throw;
        // The slack starts again, which is a cost of the library.
        step_limit += repeated_steps;
        session_.library_steps += repeated_steps;
        if (const Proof proof = search_.prove(context, goal, slack)) return proof;
      }
    } else if (const Proof proof = search_.prove(context, goal, slack)) {
      return proof;
    }
    return interleave_library(slack);
  };
  search_.open_subgoals.clear();
  const Proof proof = search_.deepen_attempt(attempt, max_steps);
  return proof != nullptr ? proof : search_with_library(max_slack, max_steps);
}

}  // namespace trilemma::general
