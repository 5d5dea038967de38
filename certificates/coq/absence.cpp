#include "certificates/coq/absence.hpp"

#include <fmt/format.h>

#include <map>

namespace trilemma::coq {
namespace {

CoqTerm write_state_index(std::size_t state) { return {fmt::format("{}%nat", state)}; }

/// Follows the reference interpreter from a node without a value to the operation that causes it.
class AbsenceWriter {
 public:
  AbsenceWriter(const Verified& verified, const Calculation& calculation, Budget& budget)
      : claim_(verified.get_claim()),
        calculation_(calculation),
        horizon_(verified.certificate().instance.horizon),
        interpreter_(load_instance(claim_, verified.certificate().instance, budget)) {}

  /// For a function, `state` is an entry without a value.
  CoqTerm write_node_absence(NodeId node_id, std::size_t state) {
    return write_step(node_id, [&](Translator& translator, NodeId id) {
      return compose_absence(translator, id, state);
    });
  }

 private:
  /// Each step has its own translator, since a bound variable has other values in other steps.
  template <typename Compose>
  CoqTerm write_step(NodeId node_id, const Compose& compose) {
    const NodeId id = resolve_pinned(claim_, node_id);
    Translator translator = calculation_.make_translator({id});
    for (const auto& [slot, value] : bound_values_) translator.declare_slot(slot, value);
    const CoqTerm proof = compose(translator, id);
    // `share_ok` would hide the bound values, which must be convertible with those of other steps.
    std::string bindings;
    for (const auto& binding : translator.take_bindings())
      bindings += fmt::format("let {} := {} in ", binding.name, binding.value.text);
    return {bindings + proof.text, CoqTerm::binder};
  }

  bool is_absent(NodeId id, std::size_t state) {
    const Type type = claim_.graph[id].type;
    if (type == Type::formula) return interpreter_.evaluate_formula(id).is_undefined();
    if (type == Type::set) return interpreter_.evaluate_set(id).definedness.is_undefined();
    return type != Type::loop && interpreter_.evaluate_entry(id, state).is_undefined();
  }

  /// The calculation of a number, or of one entry of a function.
  CoqTerm write_entry(Translator& translator, NodeId id, const CoqTerm& state) const {
    const CoqTerm term = translator.write_term(id);
    return claim_.graph[id].type == Type::function
               ? make_application(term.format_at_level(CoqTerm::application), {state})
               : term;
  }

  void bind_state(Slot slot, std::size_t state) {
    interpreter_.bind_slot(slot, Real(static_cast<long>(state)));
    bound_values_[slot] = make_application("the_state_ok", {write_state_index(state)});
  }

  /// For an operation on one or two operands that needs the value of each.
  std::optional<CoqTerm> write_strict_absence(Translator& translator, const Node& node,
                                              std::size_t state) {
    for (std::size_t i = 0; i < node.args.size() && node.args.size() <= 2; ++i) {
      if (!is_absent(node.args[i], state)) continue;
      std::vector<CoqTerm> arguments{{get_definition_name(claim_, node)},
                                     {"ltac:(by_strictness)"},
                                     write_node_absence(node.args[i], state)};
      if (node.args.size() == 1) return make_application("absent_operand", arguments);
      const NodeId other = node.args[1 - i];
      const Type type = claim_.graph[other].type;
      arguments.push_back(
          {fmt::format("{}_ok", get_coq_type_name(type == Type::function ? Type::number : type))});
      arguments.push_back(write_entry(translator, other, write_state_index(state)));
      return make_application(i == 0 ? "absent_first" : "absent_second", arguments);
    }
    return std::nullopt;
  }

  /// The cases of a quantifier over `members` that have no value, as two arguments of absent_case.
  template <typename WriteCase>
  CoqTerm write_cases(const CoqTerm& set, const CoqTerm& body, const std::vector<bool>& members,
                      const WriteCase& write_case) {
    std::string states = "nil";
    CoqTerm cases{"no_absent_case"};
    for (std::size_t state = members.size(); state-- > 0;) {
      const std::optional<CoqTerm> absence = members[state] ? write_case(state) : std::nullopt;
      if (!absence) continue;
      states = fmt::format("{} :: {}", state, states);
      cases = make_application("absent_case", {*absence, cases});
    }
    return make_application("absent_forall",
                            {set, body, {fmt::format("({})%nat", states)}, cases, {"eq_refl"}});
  }

  CoqTerm write_comparison_absence(Translator& translator, NodeId id) {
    const Node& node = claim_.graph[id];
    const CoqTerm body =
        make_application(fmt::format("fun x => relate {}_ok", get_definition_name(claim_, node)),
                         {write_entry(translator, node.args[0], {"x"}),
                          write_entry(translator, node.args[1], {"x"})});
    return write_cases(
        {"X_ok"}, body, std::vector(interpreter_.get_state_count(), true),
        [&](std::size_t state) { return write_strict_absence(translator, node, state); });
  }

  CoqTerm write_quantifier_absence(Translator& translator, const Node& node) {
    const std::vector<bool> members = interpreter_.evaluate_set(node.args[0]).members;
    const CoqTerm set = translator.write_term(node.args[0]);
    return write_cases(set, translator.write_abstraction(node, node.args[1]), members,
                       [&](std::size_t state) -> std::optional<CoqTerm> {
                         bind_state(node.slot, state);
                         if (!is_absent(node.args[1], 0)) return std::nullopt;
                         return write_node_absence(node.args[1], 0);
                       });
  }

  std::optional<CoqTerm> write_round_absence(Translator& translator, const Node& node) {
    if (!claim_.graph[node.args[0]].depends_on(node.slot))
      return write_node_absence(node.args[0], 0);
    const CoqTerm body = translator.write_abstraction(node, node.args[0]);
    for (long round = 0; round <= horizon_; ++round) {
      interpreter_.bind_slot(node.slot, Real(round));
      if (!is_absent(node.args[0], 0)) continue;
      bound_values_[node.slot] = make_application("whole_ok", {{std::to_string(round)}});
      return make_application("absent_round",
                              {body, {std::to_string(round)}, write_node_absence(node.args[0], 0)});
    }
    return std::nullopt;
  }

  std::optional<CoqTerm> write_reduction_absence(Translator& translator, const Node& node) {
    if (is_absent(node.args[1], 0)) return std::nullopt;
    const std::vector<bool> members = interpreter_.evaluate_set(node.args[1]).members;
    const std::string lemma = "absent_" + get_definition_name(claim_, node);
    std::vector<CoqTerm> arguments{translator.write_term(node.args[0]),
                                   translator.write_term(node.args[1])};
    for (std::size_t state = 0; state < members.size(); ++state) {
      if (!members[state] || !is_absent(node.args[0], state)) continue;
      arguments.push_back(write_state_index(state));
      arguments.push_back(write_node_absence(node.args[0], state));
      return make_application(lemma, arguments);
    }
    return make_application(lemma + "_empty", arguments);
  }

  std::optional<CoqTerm> write_expectation_absence(Translator& translator, const Node& node) {
    for (std::size_t state = 0; state < interpreter_.get_state_count(); ++state) {
      const Real mass = interpreter_.evaluate_entry(node.args[0], state);
      if (!mass.has_value() || !less(0, mass).is_true() || !is_absent(node.args[1], state))
        continue;
      return make_application("absent_E",
                              {translator.write_term(get_coq_operands(claim_, node)[0]),
                               translator.write_term(node.args[1]), write_state_index(state),
                               write_node_absence(node.args[1], state)});
    }
    return std::nullopt;
  }

  CoqTerm write_normalization_absence(Translator& translator, const Node& node, std::size_t state) {
    const std::vector<CoqTerm> arguments{translator.write_term(node.args[0]),
                                         write_state_index(state)};
    for (std::size_t other = 0; other < interpreter_.get_state_count(); ++other) {
      if (!is_absent(node.args[0], other)) continue;
      return make_application("absent_mass", {arguments[0], arguments[1], write_state_index(other),
                                              write_node_absence(node.args[0], other)});
    }
    return make_application("absent_normalize", arguments);
  }

  std::optional<CoqTerm> find_absence(Translator& translator, NodeId id, std::size_t state) {
    const Node& node = claim_.graph[id];
    if (node.op == Op::constant) return write_node_absence(node.args[0], 0);
    if (node.op == Op::list) return write_node_absence(node.args.at(state), 0);
    if (node.op == Op::tabulate) {
      bind_state(node.slot, state);
      return write_node_absence(node.args[0], 0);
    }
    if (node.op == Op::normalize) return write_normalization_absence(translator, node, state);
    if (node.op == Op::expectation) return write_expectation_absence(translator, node);
    if (node.op == Op::forall_round) return write_round_absence(translator, node);
    if (node.op == Op::forall_state && !is_absent(node.args[0], 0))
      return write_quantifier_absence(translator, node);
    if (is_one_of(node.op, {Op::sum_over, Op::min_over, Op::max_over}))
      return write_reduction_absence(translator, node);
    if (node.op == Op::at && !is_absent(node.args[1], 0)) {
      const auto index = static_cast<std::size_t>(
          interpreter_.evaluate_number(node.args[1]).to_long().value_or(0));
      return make_application(
          "absent_value", {translator.write_term(node.args[0]), translator.write_term(node.args[1]),
                           write_state_index(index), write_node_absence(node.args[0], index)});
    }
    if (is_one_of(node.op, {Op::conjunction, Op::disjunction}) && !is_absent(node.args[0], 0)) {
      return make_application(
          "absent_" + get_definition_name(claim_, node),
          {translator.write_term(node.args[0]), write_node_absence(node.args[1], 0)});
    }
    if (is_comparison(node.op) && claim_.graph[node.args[0]].type == Type::function)
      return write_comparison_absence(translator, id);
    if (!is_pointwise(node.op) && !is_comparison(node.op) &&
        !is_one_of(node.op, {Op::negation, Op::conjunction, Op::disjunction}))
      return std::nullopt;
    if (auto absence = write_strict_absence(translator, node, state)) return absence;
    if (!is_one_of(node.op, {Op::divide, Op::log, Op::sqrt, Op::power})) return std::nullopt;
    std::vector<CoqTerm> operands;
    operands.reserve(node.args.size());
    for (const NodeId operand : node.args)
      operands.push_back(write_entry(translator, operand, write_state_index(state)));
    return make_application("absent_" + get_definition_name(claim_, node), operands);
  }

  CoqTerm compose_absence(Translator& translator, NodeId id, std::size_t state) {
    const Node& node = claim_.graph[id];
    if (node.op >= Op::pi || node.domain != 0) {
      throw NotExportable(
          fmt::format("the theory has no rule by which {} has no value",
                      node.op >= Op::pi ? describe_extended_form(node) : "a term on an index set"));
    }
    if (auto absence = find_absence(translator, id, state)) return *absence;
    throw NotExportable(fmt::format("the theory has no rule by which this {} has no value",
                                    get_definition_name(claim_, node)));
  }

  const Claim& claim_;
  const Calculation& calculation_;
  long horizon_;
  Interpreter interpreter_;
  /// The calculations of the bound variables, at the case that is being followed.
  std::map<Slot, CoqTerm> bound_values_;
};

}  // namespace

CoqTerm write_absence(const Verified& verified, const Calculation& calculation, Budget& budget) {
  const Statement& conclusion = verified.get_claim().conclusions.at(verified.certificate().show);
  return AbsenceWriter(verified, calculation, budget).write_node_absence(conclusion.formula, 0);
}

}  // namespace trilemma::coq
