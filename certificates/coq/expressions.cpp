#include "certificates/coq/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "certificates/coq/limit_terms.hpp"
#include "core/language/system.hpp"

namespace trilemma::coq {
namespace {

/// A longer term gets a definition, so that Coq checks its type once.
constexpr std::size_t max_inline_length = 150;

CoqTerm write_form(const std::string& definition, const std::vector<CoqTerm>& arguments) {
  return write_call(definition, Dialect::expression, arguments);
}

CoqTerm write_count(std::size_t count) { return {fmt::format("{}%nat", count)}; }

/// Makes `bound_slots`, of which the innermost is first, the start of `slots` during its lifetime.
class SlotScope {
 public:
  SlotScope(std::vector<Slot>& slots, const std::vector<Slot>& bound_slots)
      : slots_(slots), outer_slots_(slots) {
    slots.insert(slots.begin(), bound_slots.begin(), bound_slots.end());
  }
  ~SlotScope() { slots_ = std::move(outer_slots_); }

 private:
  std::vector<Slot>& slots_;
  std::vector<Slot> outer_slots_;
};

[[noreturn]] void reject_form(std::string_view description) {
  throw NotExportable(fmt::format("the theory's general proofs have no form for {}", description));
}

/// The slot of a state that no node binds.
constexpr Slot entry_slot = std::numeric_limits<Slot>::max();

}  // namespace

ExpressionWriter::ExpressionWriter(const Claim& claim) : claim_(claim) {
  if (!claim.index_sets.empty())
    throw NotExportable("the theory's general proofs have no index sets");
  for (const Variable& variable : claim.variables) {
    if (variable.existential && claim.graph[variable.node].type == Type::family)
      reject_form("an 'exists' variable that is a family");
    if (!variable.pinned) slots_.push_back(variable.slot);
  }
}

CoqTerm ExpressionWriter::write_expression(NodeId id) {
  const std::pair key{resolve_pinned(claim_, id), slots_};
  if (const auto found = cached_terms_.find(key); found != cached_terms_.end())
    return found->second;
  CoqTerm result = compose_expression(key.first);
  if (result.text.size() > max_inline_length) {
    const auto [entry, is_new] =
        names_by_text_.try_emplace(result.text, fmt::format("part{}", names_by_text_.size()));
    if (is_new)
      definitions_ += wrap_text(fmt::format("Definition {} := {}.", entry->second, result.text), 0);
    result = {entry->second};
  }
  return cached_terms_[key] = result;
}

CoqTerm ExpressionWriter::write_premise(const Premise& premise) {
  CoqTerm subject = write_expression(premise.node);
  if (premise.kind.empty()) return subject;
  // These are defined in the language from other operations.
  if (premise.kind == "is_pool" || premise.kind == "is_dist" || premise.kind == "is_state")
    return make_application(premise.kind + "_expression", {subject});
  return write_form(premise.kind, {subject});
}

CoqTerm ExpressionWriter::write_index(Slot slot) const {
  return write_count(static_cast<std::size_t>(std::ranges::find(slots_, slot) - slots_.begin()));
}

CoqTerm ExpressionWriter::write_entries(const Node& node) {
  const CoqTerm length = write_count(node.args.size());
  CoqTerm entries = make_application("Op0", {make_application("no_entries_form", {length})});
  for (std::size_t i = node.args.size(); i-- > 0;) {
    entries = make_application("Op2", {make_application("entry_form", {write_count(i), length}),
                                       write_expression(node.args[i]), entries});
  }
  return make_application("List_of", {length, entries});
}

/// The comparisons that the checker's elaborator turns into formulas on states.
std::optional<CoqTerm> ExpressionWriter::write_size_comparison(const Node& node) {
  const bool is_equality = node.op == Op::equal;
  const Node& size = claim_.graph[node.args[is_equality ? 0 : 1]];
  const Node& count = claim_.graph[node.args[is_equality ? 1 : 0]];
  if (count.op != Op::literal || count.text != (node.op == Op::less_equal ? "2" : "1") ||
      size.op != Op::sum_over || claim_.graph[size.args[0]].op != Op::indicator ||
      claim_.graph[size.args[1]].op != Op::all_states)
    return std::nullopt;
  return write_form(
      is_equality ? "size_one" : (node.op == Op::less ? "size_above_one" : "size_from_two"),
      {write_expression(claim_.graph[size.args[0]].args[0])});
}

CoqTerm ExpressionWriter::write_binder(const Node& node, const std::vector<NodeId>& operand_ids) {
  if (node.op == Op::forall_round && !claim_.graph[node.args[0]].depends_on(node.slot))
    return write_expression(node.args[0]);
  std::vector<CoqTerm> arguments;
  for (std::size_t i = 0; i + 1 < operand_ids.size(); ++i)
    arguments.push_back(write_expression(operand_ids[i]));
  const SlotScope scope(
      slots_, node.op == Op::loop ? std::vector{node.slot + 1, node.slot} : std::vector{node.slot});
  const auto negate_if_existential = [&node](const CoqTerm& formula) {
    return is_one_of(node.op, {Op::exists_state, Op::exists_range})
               ? write_form("negation", {formula})
               : formula;
  };
  arguments.push_back(negate_if_existential(write_expression(operand_ids.back())));
  if (node.op == Op::tabulate) return make_application("Function_of", arguments);
  if (node.op == Op::eventually) return make_application("LimitForms.eventually", arguments);
  if (node.op == Op::fold_range)
    return make_application(fmt::format("RecurrenceForms.{}_range", node.text), arguments);
  if (node.op == Op::loop) return make_application("Loop_of", arguments);
  if (node.op == Op::forall_round) return make_application("All_rounds", arguments);
  if (is_one_of(node.op, {Op::forall_range, Op::exists_range}))
    return negate_if_existential(make_application("Between", arguments));
  arguments.back() = make_application("Predicate_of", {arguments.back()});
  return negate_if_existential(
      write_form(node.op == Op::filter ? "such_that" : "forall_in", arguments));
}

/// `node` is a sum or extremum of functions, which is one of numbers at each state.
CoqTerm ExpressionWriter::write_set_fold(const Node& node) {
  const SlotScope entry_scope(slots_, {entry_slot});
  const CoqTerm set = write_expression(node.args[0]);
  const SlotScope member_scope(slots_, {node.slot});
  const CoqTerm entry =
      make_application("Entry_at", {write_expression(node.args[1]), write_count(1)});
  return make_application(
      "Function_of",
      {write_form(node.text + "_over", {make_application("Function_of", {entry}), set})});
}

CoqTerm ExpressionWriter::write_sequence_term(const Node& node) {
  const SystemView view(claim_.graph, claim_.graph[node.args[0]].args[0]);
  if (node.type != Type::number || view.get_size() != 1 || view.has_sample(0))
    reject_form("a sequence that is coupled, random, or of functions");
  const CoqTerm start = write_expression(view.get_start(0));
  const CoqTerm round = write_expression(node.args[1]);
  const SlotScope scope(slots_, {view.get_round_slot(), view.get_value_slot(0)});
  return make_application("RecurrenceForms.sequence_term",
                          {start, write_expression(view.get_step(0)), round});
}

CoqTerm ExpressionWriter::write_extended_form(const Node& node) {
  if (is_index_limit(node)) {
    const auto write_fixed = [this](NodeId operand) { return write_expression(operand); };
    return write_index_limit(claim_, node, {Dialect::expression, write_fixed, write_fixed});
  }
  if (node.op == Op::term) return write_sequence_term(node);
  if (node.op == Op::fold_set && node.text != "product") return write_set_fold(node);
  const bool is_range_fold = node.op == Op::fold_range && node.type == Type::number &&
                             is_one_of(get_fold_operation(node), {Op::add, Op::multiply});
  if (is_range_fold || node.op == Op::eventually) return write_binder(node, node.args);
  if (node.op != Op::family_member) reject_form(describe_extended_form(node));
  const Node& family = claim_.graph[resolve_pinned(claim_, node.args[0])];
  if (family.op != Op::variable) reject_form("a family that is not a variable");
  return make_application("RecurrenceForms.family_member",
                          {write_index(family.slot), write_expression(node.args[1])});
}

CoqTerm ExpressionWriter::compose_expression(NodeId id) {
  const Node& node = claim_.graph[id];
  if (node.type == Type::family) reject_form("a comparison or a choice of families");
  if (node.op == Op::literal) return write_literal(node.text, Dialect::expression);
  if (node.op == Op::variable) {
    std::string constructor = fmt::format("{}_variable", get_coq_type_name(node.type));
    constructor[0] = static_cast<char>(std::toupper(constructor[0]));
    return make_application(constructor, {write_index(node.slot)});
  }
  if (node.op == Op::list) return write_entries(node);
  if (node.op >= Op::pi && node.op != Op::factorial) return write_extended_form(node);
  const std::string name =
      node.op == Op::factorial ? "factorial" : get_definition_name(claim_, node);
  const std::vector<NodeId> operand_ids = get_coq_operands(claim_, node);
  if (get_operation(node.op).bound_slots != BoundSlots::none)
    return write_binder(node, operand_ids);
  if (is_comparison(node.op)) {
    if (auto comparison = write_size_comparison(node)) return *comparison;
  }
  const bool is_elementwise = is_pointwise(node.op) && node.type == Type::function;
  if (name == "best_of_inf" || name == "choose_state" || (name == "binomial_cdf" && is_elementwise))
    reject_form(name);
  if (node.op == Op::nth_state) {
    const Node& number = claim_.graph[node.args[0]];
    if (number.op != Op::literal ||
        number.text.find_first_not_of("0123456789") != std::string::npos)
      throw NotExportable("the theory's general proofs have state(i) only for a numeral i");
    return make_application("State_number", {{number.text}});
  }
  if (node.op == Op::at && claim_.graph[operand_ids[1]].op == Op::variable &&
      resolve_pinned(claim_, operand_ids[1]) == operand_ids[1]) {
    return make_application("Entry_at", {write_expression(operand_ids[0]),
                                         write_index(claim_.graph[operand_ids[1]].slot)});
  }
  std::vector<CoqTerm> arguments;
  for (const NodeId operand : operand_ids) {
    const CoqTerm argument = write_expression(operand);
    arguments.push_back(is_elementwise && claim_.graph[operand].type != Type::function
                            ? write_form("constant", {argument})
                            : argument);
  }
  return write_node(claim_, node, Dialect::expression, arguments);
}

}  // namespace trilemma::coq
