#include "certificates/check/leaf_evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificates/check/conditions.hpp"
#include "certificates/check/witness_formula.hpp"
#include "certificates/rules/loop/loop_rules.hpp"
#include "core/exact/distribution.hpp"
#include "core/exact/instance.hpp"
#include "core/language/graph_builder.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

bool has_only_slots(const Node& node, const std::vector<bool>& slots) {
  return std::ranges::all_of(node.free_slots, [&](Slot slot) { return slots[slot]; });
}

bool has_any_slot(const Node& node, const std::vector<bool>& slots) {
  return std::ranges::any_of(node.free_slots, [&](Slot slot) { return slots[slot]; });
}

/// An arbitrary member of `range`, or nullopt if it has none.
std::optional<Real> make_range_member(const ChoiceRange& range) {
  const auto& [lower, upper] = range;
  if (lower && upper) {
    const bool is_closed = !lower->is_open && !upper->is_open;
    const Truth has_member = (is_closed ? less_equal : less)(lower->value, upper->value);
    if (has_member.is_false()) return std::nullopt;
    require_condition(has_member.is_true(), "the range of a choice is not certainly nonempty");
    if (equal(lower->value, upper->value).is_true()) return lower->value;
    // Unlike a germ, an enclosure can be combined with unbounded pools and with loop facts.
    if (is_closed) return Real(hull(lower->value.get_enclosure(), upper->value.get_enclosure()));
  }
  return make_unknown_constant(lower, upper);
}

}  // namespace

bool has_integer_entries(Kind kind) {
  return kind != Kind::real && get_type(kind) != Type::function;
}

bool compute_last_masses(Function& masses, std::size_t member_size) {
  const auto stride = static_cast<std::ptrdiff_t>(member_size);
  for (auto member = masses.begin(); member != masses.end(); member += stride) {
    Real& last_mass = member[stride - 1];
    last_mass = 1 - sum(Function(member, member + stride - 1));
    if (less(last_mass, 0).is_true()) return false;
    if (!less_equal(0, last_mass).is_true()) last_mass = max(last_mass, 0);
  }
  return true;
}

Value make_choice_value(Kind kind, Function entries) {
  const auto is_known = [](const Real& entry) { return entry.to_long().has_value(); };
  if (get_type(kind) == Type::number) return entries[0];
  if (kind == Kind::state) return is_known(entries[0]) ? entries[0] : Real::make_indeterminate();
  if (kind != Kind::subset) return entries;
  StateSet set;
  for (const Real& entry : entries) set.members.push_back(entry.to_long() == 1);
  if (!std::ranges::all_of(entries, is_known)) set.definedness = Truth::make_unknown();
  return set;
}

ChoiceSplit read_split(const Claim& claim, const InstanceProof& instance, const StrategyCase& node,
                       Budget& budget) {
  const Variable* variable = claim.find_variable(node.variable);
  require_condition(variable != nullptr && variable->existential && node.children.size() == 2 &&
                        node.entry < count_variable_entries(claim, *variable, instance),
                    fmt::format("a split needs two cases and an entry of an 'exists' variable, and "
                                "has entry {} of '{:.40}'",
                                node.entry + 1, node.variable));
  const Real threshold = std::get<Real>(reject_on_error<InputError>([&] {
    return read_constant({"threshold", node.threshold}, Type::number, 1, instance.bits, budget);
  }));
  require_condition(threshold.has_value(), "the threshold of a split has no value");
  return {{variable - claim.variables.data(), node.entry}, threshold, node.is_strict};
}

std::array<ChoiceBox, 2> split_box(const ChoiceBox& box, const ChoiceSplit& split) {
  std::array parts{box, box};
  parts[0][split.coordinate].upper = {split.threshold, split.is_strict};
  parts[1][split.coordinate].lower = {split.threshold, !split.is_strict};
  return parts;
}

LeafEvaluator::LeafEvaluator(const Claim& claim, const InstanceProof& instance,
                             const std::string& index, const StrategyCase& leaf, Budget& budget)
    : claim_(claim),
      instance_(instance),
      facts_(instance.facts),
      fact_source_([this](Interpreter&, const NamedNode& loop) { verify_facts(loop); }),
      pending_hypotheses_(claim.hypotheses),
      pending_loops_(list_recurrences(claim)) {
  facts_.insert(facts_.end(), leaf.facts.begin(), leaf.facts.end());
  for (const LoopFact& fact : facts_) {
    require_condition(std::ranges::count(pending_loops_, fact.loop, &NamedNode::name) > 0,
                      fmt::format("the claim has no loop '{:.40}'", fact.loop));
  }
  std::vector<WitnessValue> witness = instance.witness;
  witness.insert(witness.end(), leaf.witness.begin(), leaf.witness.end());
  std::vector<NamedNode> index_names;
  if (!index.empty()) {
    require_condition(claim.find_variable(index) == nullptr && instance.unbounded.empty(),
                      "the index has the name of a variable, or is used with unbounded pools");
    const Source source{"index", index};
    index_node_ = GraphBuilder(claim_.graph).add_variable(index, Type::number, {&source});
    index_names.push_back({index, *index_node_});
  }
  formulas_ = lower_witness_formulas(claim_, instance, witness, std::move(index_names));
  budget.charge_steps(600 * static_cast<double>(claim_.graph.nodes.size()));
  interpreter_.emplace(claim_.graph,
                       Interpreter::Settings{instance.states, instance.bits,
                                             std::max(instance.horizon, leaf.horizon),
                                             prepare_trapezoid_rule, instance.index_sizes},
                       budget);
  is_bound_ = is_outer_ = depends_on_index_ = std::vector<bool>(claim_.graph.slot_names.size());
  if (index_node_) {
    const Slot slot = claim_.graph[*index_node_].slot;
    interpreter_->bind_slot(slot, make_limit_index(instance.bits));
    is_bound_[slot] = depends_on_index_[slot] = true;
  }
}

void LeafEvaluator::bind_outer_variables() {
  check_ready_statements(false);
  for (std::size_t i = 0; i < find_first_existential(claim_); ++i) {
    if (!claim_.variables[i].pinned) bind_universal(i);
  }
  is_outer_ = is_bound_;
}

LeafOutcome LeafEvaluator::evaluate_choices(const ChoiceBox& box,
                                            const std::vector<std::size_t>& conclusions) {
  for (std::size_t i = find_first_existential(claim_); i < claim_.variables.size(); ++i) {
    if (claim_.variables[i].existential) {
      has_choice_ = bind_choice(i, box);
      if (!has_choice_) return LeafOutcome::fails;
    } else if (!claim_.variables[i].pinned) {
      bind_universal(i);
    }
  }
  require_condition(pending_hypotheses_.empty(), "a hypothesis has a variable without a value");
  LeafOutcome outcome = LeafOutcome::holds;
  for (const std::size_t i : conclusions) {
    const Truth truth = interpreter_->evaluate_formula(claim_.conclusions.at(i).formula);
    if (!truth.is_true())
      outcome =
          std::min(outcome, truth.is_undefined() ? LeafOutcome::undefined : LeafOutcome::undecided);
    if (truth.may_be_false && !truth.may_be_true) return LeafOutcome::fails;
  }
  return outcome;
}

bool LeafEvaluator::is_outer_node(NodeId node) const {
  return has_only_slots(claim_.graph[node], is_outer_);
}

ChoiceRange LeafEvaluator::complete_range(const Variable& variable, ChoiceRange range) {
  const auto evaluate_end = [&](const std::optional<Bound>& end) -> std::optional<RangeEnd> {
    if (!end || !is_outer_node(end->value)) return std::nullopt;
    const Real& value = interpreter_->evaluate_number(end->value);
    return value.has_value() ? std::optional(RangeEnd{value, end->open}) : std::nullopt;
  };
  auto& [lower, upper] = range;
  if (!lower) lower = evaluate_end(variable.lower);
  if (!upper) upper = evaluate_end(variable.upper);
  if (has_integer_entries(variable.kind)) {
    if (lower) lower = {lower->is_open ? floor(lower->value) + 1 : ceil(lower->value)};
    if (upper) upper = {upper->is_open ? ceil(upper->value) - 1 : floor(upper->value)};
  }
  const auto clamp_range = [&range](long min_value, std::optional<long> max_value) {
    if (!range.lower || less(range.lower->value, min_value).is_true()) range.lower = {min_value};
    if (max_value && (!range.upper || less(*max_value, range.upper->value).is_true()))
      range.upper = {*max_value};
  };
  if (variable.kind == Kind::pool) clamp_range(2, std::nullopt);
  if (variable.kind == Kind::state)
    clamp_range(0,
                static_cast<long>(interpreter_->get_domain_size(claim_.graph[variable.node])) - 1);
  if (variable.kind == Kind::dist || variable.kind == Kind::subset) clamp_range(0, 1);
  return range;
}

void LeafEvaluator::bind_universal(std::size_t variable_index) {
  const Variable& variable = claim_.variables[variable_index];
  const std::optional<NodeId> formula = formulas_[variable_index];
  require_condition(formula.has_value(), "the witness has no value for " + variable.name);
  const bool depends_on_index = has_any_slot(claim_.graph[*formula], depends_on_index_);
  Value value = interpreter_->evaluate_node(*formula);
  // The threshold of a large pool may depend on every other variable, so those must stay fixed.
  if (instance_.is_unbounded(variable.name)) {
    require_condition(variable.large && claim_.graph[*formula].free_slots.empty(),
                      fmt::format("{} is unbounded, and not a large pool with a constant threshold",
                                  variable.name));
    value = make_unbounded_pool(variable, std::get<Real>(value));
  } else if (variable.large) {
    require_condition(formula == index_node_,
                      fmt::format("the claim is about all large {}, so it must be listed as "
                                  "unbounded, or equal the index",
                                  variable.name));
  } else if (claim_.assumes_large_pools()) {
    // A choice may depend on each pool before it.
    const Variable* first_pool = &*std::ranges::find(claim_.variables, true, &Variable::large);
    const auto is_large_dependency = [&](const Variable& other) {
      return (other.large || (other.existential && &other > first_pool)) &&
             claim_.depends_on(*formula, other);
    };
    require_condition(
        !depends_on_index && std::ranges::none_of(claim_.variables, is_large_dependency),
        fmt::format("the value of {} changes with the large pools", variable.name));
  }
  is_index_used_ = is_index_used_ || depends_on_index;
  bind_variable(variable, std::move(value), depends_on_index);
  check_ready_statements(false);
}

bool LeafEvaluator::bind_choice(std::size_t variable_index, const ChoiceBox& box) {
  const Variable& variable = claim_.variables[variable_index];
  require_condition(
      !is_index_used_,
      fmt::format("{} is chosen after a value that depends on the index", variable.name));
  Function entries;
  const std::size_t entry_count = count_variable_entries(claim_, variable, instance_);
  for (std::size_t entry = 0; entry < entry_count; ++entry) {
    interpreter_->get_budget().charge_steps(5000);
    const auto range = box.find({variable_index, entry});
    const std::optional<Real> member = make_range_member(
        complete_range(variable, range == box.end() ? ChoiceRange{} : range->second));
    if (!member) return false;
    entries.push_back(*member);
  }
  if (variable.kind == Kind::dist &&
      !compute_last_masses(entries, count_member_entries(claim_, variable, instance_)))
    return false;
  interpreter_->bind_slot(variable.slot, make_choice_value(variable.kind, std::move(entries)));
  is_bound_[variable.slot] = true;
  return check_ready_statements(true);
}

void LeafEvaluator::bind_variable(const Variable& variable, Value value, bool depends_on_index) {
  interpreter_->bind_slot(variable.slot, std::move(value));
  is_bound_[variable.slot] = true;
  depends_on_index_[variable.slot] = depends_on_index;
  // Like the value of a pinned distribution, the formula of any other is normalised.
  Variable normalised = variable;
  if (variable.kind == Kind::dist) normalised.pinned = variable.node;
  require_declared_kind(*interpreter_, normalised);
}

/// A hypothesis becomes ready with its last variable, which decides whether it restricts a choice.
bool LeafEvaluator::check_ready_statements(bool restricts_choice) {
  const Graph& graph = claim_.graph;
  interpreter_->get_budget().charge_steps(
      20 * static_cast<double>(claim_.variables.size() + pending_hypotheses_.size()));
  for (const std::size_t i : claim_.pinned_order) {
    const Variable& variable = claim_.variables[i];
    if (is_bound_[variable.slot] || !has_only_slots(graph[*variable.pinned], is_bound_)) continue;
    bind_variable(variable, interpreter_->evaluate_node(*variable.pinned),
                  has_any_slot(graph[*variable.pinned], depends_on_index_));
  }
  std::erase_if(pending_loops_, [&](const NamedNode& loop) {
    if (!has_only_slots(graph[loop.node], is_bound_)) return false;
    // The bounds of a fact hold from one round on, which could grow with the index.
    if (!has_any_slot(graph[loop.node], depends_on_index_)) fact_source_(*interpreter_, loop);
    return true;
  });
  bool has_admissible_choice = true;
  std::erase_if(pending_hypotheses_, [&](const Statement& hypothesis) {
    if (!has_only_slots(graph[hypothesis.formula], is_bound_)) return false;
    const Truth truth = interpreter_->evaluate_formula(hypothesis.formula);
    require_condition(restricts_choice || truth.is_true(),
                      "the witness does not certainly meet: " + hypothesis.text);
    has_admissible_choice = has_admissible_choice && truth.may_be_true;
    has_undecided_hypothesis_ = has_undecided_hypothesis_ || !truth.is_true();
    return true;
  });
  return has_admissible_choice;
}

void LeafEvaluator::verify_facts(const NamedNode& loop) {
  for (const LoopFact& fact : facts_) {
    require_condition(fact.loop != loop.name || verify_loop_fact(*interpreter_, loop.node, fact),
                      fmt::format("the {} rule does not apply to the loop '{:.40}'",
                                  name_of(fact.rule), fact.loop));
  }
}

}  // namespace trilemma
