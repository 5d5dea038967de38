#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "certificates/format/certificate.hpp"
#include "core/exact/germ.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

/// Evaluates one leaf of a counter-strategy. docs/internals/counter-strategies.md has the rule.
namespace trilemma {

/// The values of one entry of an `exists` variable. A state is its index from 0, and an entry of a
/// subset is 0 or 1.
struct ChoiceRange {
  std::optional<RangeEnd> lower;
  std::optional<RangeEnd> upper;
};

/// By the index of the variable and of its entry. A missing end is that of the declaration.
using ChoiceBox = std::map<std::pair<std::size_t, std::size_t>, ChoiceRange>;

[[nodiscard]] bool has_integer_entries(Kind kind);

/// Sets the last mass of each member to 1 minus the others. Ignoring its own range only enlarges a
/// box. Returns false if that mass is certainly negative.
bool compute_last_masses(Function& masses, std::size_t member_size);

/// The value with these entries, of which there is at least one. A state or subset is unknown
/// unless they are exact.
[[nodiscard]] Value make_choice_value(Kind kind, Function entries);

/// See StrategyCase.
struct ChoiceSplit {
  ChoiceBox::key_type coordinate;
  Real threshold;
  bool is_strict = false;
};

/// The split of `node`, which has children. Throws Rejected, or OutOfBudget.
[[nodiscard]] ChoiceSplit read_split(const Claim& claim, const InstanceProof& instance,
                                     const StrategyCase& node, Budget& budget);

/// The part of `box` below the threshold, and the part above it.
[[nodiscard]] std::array<ChoiceBox, 2> split_box(const ChoiceBox& box, const ChoiceSplit& split);

/// Ordered from the strongest evidence against the choices to the weakest.
enum class LeafOutcome : std::uint8_t {
  /// Each choice in the box breaks a hypothesis that restricts it, or a conclusion is not true.
  fails,
  /// At each choice in the box, a conclusion certainly has no value, and none is seen to be false.
  undefined,
  undecided,
  /// Each conclusion is true at each choice in the box.
  holds,
};

class LeafEvaluator {
 public:
  /// Adds the facts of a loop to the interpreter, once the loop's variables are bound.
  using FactSource = std::function<void(Interpreter&, const NamedNode&)>;

  /// `leaf.witness` follows that of `instance`. Every method throws Rejected if a value of a
  /// universal variable is missing or not certainly admissible, or OutOfBudget.
  LeafEvaluator(const Claim& claim, const InstanceProof& instance, const std::string& index,
                const StrategyCase& leaf, Budget& budget);
  LeafEvaluator(const LeafEvaluator&) = delete;
  LeafEvaluator& operator=(const LeafEvaluator&) = delete;

  /// Replaces the default, which verifies the facts of the instance and the leaf.
  void set_fact_source(FactSource source) { fact_source_ = std::move(source); }

  /// Binds the outer variables, and checks the hypotheses that depend on no other variable.
  void bind_outer_variables();
  /// Binds the other variables. Call it once, after bind_outer_variables.
  LeafOutcome evaluate_choices(const ChoiceBox& box, const std::vector<std::size_t>& conclusions);

  /// `range`, with the missing ends that the kind and the declaration of `variable` give. The ends
  /// of an integer are closed. Call it after bind_outer_variables.
  [[nodiscard]] ChoiceRange complete_range(const Variable& variable, ChoiceRange range);
  /// Whether all variables of `node` are outer variables, or pinned in terms of those.
  [[nodiscard]] bool is_outer_node(NodeId node) const;
  [[nodiscard]] Interpreter& get_interpreter() { return *interpreter_; }
  /// After evaluate_choices(): whether the box has a choice, and each certainly meets its
  /// hypotheses.
  [[nodiscard]] bool has_choice() const { return has_choice_ && !has_undecided_hypothesis_; }

 private:
  void bind_universal(std::size_t variable_index);
  /// These return false if they show that the box has no admissible choice.
  bool bind_choice(std::size_t variable_index, const ChoiceBox& box);
  bool check_ready_statements(bool restricts_choice);
  void bind_variable(const Variable& variable, Value value, bool depends_on_index);
  void verify_facts(const NamedNode& loop);

  Claim claim_;
  const InstanceProof& instance_;
  std::vector<LoopFact> facts_;
  FactSource fact_source_;
  std::vector<std::optional<NodeId>> formulas_;
  std::optional<NodeId> index_node_;
  std::optional<Interpreter> interpreter_;
  /// By slot.
  std::vector<bool> is_bound_;
  std::vector<bool> is_outer_;
  std::vector<bool> depends_on_index_;
  bool has_choice_ = true;
  bool has_undecided_hypothesis_ = false;
  bool is_index_used_ = false;
  /// The hypotheses and loops that still have an unbound variable.
  std::vector<Statement> pending_hypotheses_;
  std::vector<NamedNode> pending_loops_;
};

}  // namespace trilemma
