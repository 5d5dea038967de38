#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "certificates/coq/operations.hpp"
#include "certificates/coq/random_reads.hpp"
#include "certificates/coq/step_shape.hpp"
#include "certificates/format/certificate.hpp"

namespace trilemma::coq {

/// Writes the nodes of one claim in one dialect. A term that is used twice is bound once, under the
/// innermost binder that it depends on. Any call may throw NotExportable.
class Translator {
 public:
  /// A `let` in a statement. In a proof, it makes Coq calculate the term once.
  struct Binding {
    std::string name;
    Type type = Type::number;
    CoqTerm value;
    /// For a recurrence, whose `type` does not determine it: the relation of its calculation.
    std::string relation{};
  };

  /// `roots` are the nodes that will be written. A proof takes the horizon of `forall t`, and
  /// the rules for loops, from `instance`, which must then outlive this.
  Translator(const Claim& claim, Dialect dialect, const std::vector<NodeId>& roots,
             const InstanceProof* instance = nullptr);

  /// An unused name derived from `preferred_name`, or any unused name in the proof dialect.
  std::string allocate_name(std::string preferred_name);
  /// Sets the term that represents the variable in `slot`.
  void declare_slot(Slot slot, CoqTerm coq_term);
  /// Sets the term that represents `id`, which depends on no bound variable.
  void declare_node(NodeId id, CoqTerm coq_term) {
    scopes_.front().cached_terms[id] = std::move(coq_term);
  }

  CoqTerm write_term(NodeId id);
  /// A number becomes the constant function.
  CoqTerm write_as_function(NodeId id);
  /// That `id` meets `kind`, such as `is_dist`. A family does if all its members do.
  CoqTerm write_kind_test(const std::string& kind, NodeId id);
  /// The size of an index set, which is its name in a statement. Empty for X.
  [[nodiscard]] const std::string& get_index_size(Domain domain) const {
    return index_sizes_.at(domain);
  }
  /// `body` as a function of the variables that `binder` binds.
  /// With `state`, the result is the entry of `body` at that state.
  CoqTerm write_abstraction(const Node& binder, NodeId body, const std::string& state = "");
  /// The outermost bindings that were made since the last call. They must precede what was written.
  std::vector<Binding> take_bindings();
  /// `body`, whose type or relation is `type`, in the scope of `bindings`.
  [[nodiscard]] CoqTerm wrap_in_bindings(const std::vector<Binding>& bindings,
                                         std::string_view type, CoqTerm body) const;

 private:
  struct Scope {
    std::vector<Slot> slots;
    std::map<NodeId, CoqTerm> cached_terms;
    std::vector<Binding> bindings;
  };

  void count_uses(NodeId id);
  [[nodiscard]] std::string get_preferred_name(NodeId id, bool is_hoisted) const;
  CoqTerm compose_term(NodeId id);
  CoqTerm write_infinity_comparison(const Node& node);

  /// Removes the innermost scope. Returns `body`, whose relation is `relation`, in its bindings.
  CoqTerm close_scope(const std::string& relation, CoqTerm body);
  [[nodiscard]] CoqTerm wrap_in_relation(const std::vector<Binding>& bindings,
                                         const std::string& relation, CoqTerm body) const;
  void release_name(const std::string& name);

  // translator_extended.cpp
  /// Empty unless `id` is a form of theory/Extended.v that is not pointwise.
  std::optional<CoqTerm> write_extended_node(NodeId id);
  /// The definition `name` of theory/Extended.v, or in a proof its lemma in `lemma_module`.
  [[nodiscard]] CoqTerm write_extended_call(std::string_view lemma_module, std::string_view name,
                                            const std::vector<CoqTerm>& arguments) const;
  std::optional<CoqTerm> write_family_node(const Node& node);
  /// The number `write_entry("")`, or the function of `node` with the entries `write_entry(state)`.
  CoqTerm write_entrywise(const Node& node,
                          const std::function<CoqTerm(const std::string&)>& write_entry);
  CoqTerm write_fold(const Node& node, const std::string& state);
  /// A limit, or `eventually`.
  CoqTerm write_index_binder(const Node& node);

  // translator_recurrences.cpp
  /// The relation of the values of `system`, from `first_index` on.
  [[nodiscard]] std::string write_value_relation(NodeId system, std::size_t first_index = 0) const;
  [[nodiscard]] std::string write_recurrence_relation(NodeId id) const;
  CoqTerm write_system_start(NodeId system);
  CoqTerm write_system_step(NodeId system);
  /// The samples of the recurrences from `index` on, and then the next values.
  CoqTerm write_next_values(NodeId system, std::size_t index);
  [[nodiscard]] CoqTerm write_tuple(NodeId system, const std::vector<CoqTerm>& values) const;
  CoqTerm write_component(const Node& node);
  CoqTerm write_mean(const Node& node, const std::string& state);
  CoqTerm write_mean_at_limit(const Node& node, const RandomReads& reads, const std::string& state);
  /// `body`, or its entry at `state`, as a function of `name`. That stands for the variable in
  /// `slot`, and for the nodes `aliases`.
  CoqTerm write_function_of(const std::string& name, Slot slot, const std::vector<NodeId>& aliases,
                            NodeId body, const std::string& state = "");

  // translator_loops.cpp
  /// The calculation of a `limit`, `decays` or `rate` that has its own rule.
  std::optional<CoqTerm> write_asymptotic_node(const Node& node);
  /// The calculation of the `forall t` with index `id`, if theory/LateRounds.v may show it true.
  std::optional<CoqTerm> write_all_rounds(NodeId id);
  /// `arguments` are the calculations of the start and of the step.
  CoqTerm write_loop_calculation(NodeId id, const std::vector<CoqTerm>& arguments);
  [[nodiscard]] bool uses_rule(NodeId loop, LoopFact::Rule rule) const;
  CoqTerm write_ratios(const StepShape& shape);

  const Claim& claim_;
  Dialect dialect_;
  const InstanceProof* instance_;
  /// By domain.
  std::vector<std::string> index_sizes_{""};
  std::map<NodeId, int> use_counts_;
  /// The number of nodes that each would have if nothing were shared.
  std::map<NodeId, double> expanded_sizes_;
  std::map<NodeId, std::string> source_names_;
  std::set<std::string> used_names_;
  std::map<Slot, CoqTerm> variables_;
  std::vector<Scope> scopes_{1};
};

}  // namespace trilemma::coq
