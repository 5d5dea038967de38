#include "properties/provers/general/lemma_theorem.hpp"

#include <algorithm>
#include <string>

#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

bool occurs_in_values(Ref variable, const std::vector<Ref>& values) {
  return variable != nullptr && std::ranges::any_of(values, [&](Ref value) {
           return value != nullptr && value->depends_on(variable);
         });
}

/// Replaces variable `index` of `lemma` by `value`. Sets `lemma.theorem` to null on failure.
void substitute_lemma_variable(LemmaTheorem& lemma, std::size_t index, Ref value,
                               const std::function<Proof(Ref)>& prove_obligation) {
  const Ref variable = lemma.variables[index];
  if (variable == nullptr || lemma.theorem == nullptr ||
      !lemma.theorem->conclusion->depends_on(variable))
    return;
  const Ref predicate = bind_variable(variable, lemma.theorem->conclusion);
  const Proof in_range = prove_obligation(make_range_condition(variable, value));
  lemma.theorem = try_infer("instance", {predicate, value},
                            {generalize(predicate, variable, lemma.theorem), in_range},
                            apply_lambda(predicate, value));
  for (Ref& premise : lemma.premises) premise = substitute(premise, variable, value);
  lemma.conclusion = substitute(lemma.conclusion, variable, value);
}

}  // namespace

Proof instantiate_lemma_theorem(const LemmaTheorem& lemma, const std::vector<Ref>& values,
                                const std::function<Proof(Ref)>& prove_obligation) {
  LemmaTheorem instance = lemma;
  // Substitution is sequential, so a variable that occurs in `values` is renamed first.
  for (std::size_t i = 0; i < instance.variables.size(); ++i) {
    Ref fresh = instance.variables[i];
    if (!occurs_in_values(fresh, values)) continue;
    while (occurs_in_values(fresh, values) || contains(instance.variables, fresh))
      fresh = make_variable(eigenvariable_prefix + fresh->name, fresh->sort, fresh->sign);
    substitute_lemma_variable(instance, i, to_value(fresh),
                              [](Ref condition) { return try_infer("logic", {}, {}, condition); });
    instance.variables[i] = fresh;
  }
  for (std::size_t i = 0; i < instance.variables.size(); ++i)
    substitute_lemma_variable(instance, i, values[i], prove_obligation);
  Proofs children{instance.theorem};
  for (const Ref premise : instance.premises) {
    if (children.back() == nullptr) return nullptr;
    children.push_back(prove_obligation(premise));
  }
  return try_infer("logic", {}, children, instance.conclusion);
}

}  // namespace trilemma::general
