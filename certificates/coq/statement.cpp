#include "certificates/coq/statement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "certificates/arithmetic/unsupported_claim.hpp"
#include "certificates/coq/translator.hpp"
#include "certificates/rules/region/obligations.hpp"

namespace trilemma::coq {
namespace {

std::string get_parameter_type(const Claim& claim, const Variable& variable) {
  const Kind kind = variable.kind;
  if (kind == Kind::pool || kind == Kind::integer) return "Z";
  return kind == Kind::state ? "nat"
                             : std::string(get_coq_type_name(claim.graph[variable.node].type));
}

/// (a b : T) (c : U)
std::string write_binders(const std::vector<Proposition::Parameter>& parameters) {
  std::string text;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const bool starts_group = i == 0 || parameters[i - 1].type != parameters[i].type;
    const bool ends_group =
        i + 1 == parameters.size() || parameters[i + 1].type != parameters[i].type;
    text += (starts_group ? " (" : " ") + parameters[i].name +
            (ends_group ? " : " + parameters[i].type + ")" : "");
  }
  return text;
}

/// The index of the last unpinned variable on which the value of `pinned` depends, or -1.
long find_last_parameter(const Claim& claim, const Variable& pinned) {
  for (long i = std::ssize(claim.variables) - 1; i >= 0; --i) {
    const Variable& variable = claim.variables[static_cast<std::size_t>(i)];
    if (!variable.pinned && claim.depends_on(pinned.node, variable)) return i;
  }
  return -1;
}

}  // namespace

std::vector<std::pair<Premise, bool>> order_premises(const Claim& claim) {
  if (claim.assumes_large_pools())
    throw NotExportable("the claim has both 'exists' variables and large pools");
  std::vector<long> last_variables;
  try {
    last_variables = proof::list_last_dependencies(claim);
  } catch (const proof::UnsupportedClaim& error) {
    throw NotExportable(error.what());
  }
  const auto get_position = [&](const Premise& premise) {
    if (premise.hypothesis != nullptr)
      return last_variables[static_cast<std::size_t>(premise.hypothesis - claim.hypotheses.data())];
    return premise.variable->pinned ? find_last_parameter(claim, *premise.variable)
                                    : premise.variable - claim.variables.data();
  };
  std::vector<Premise> premises = collect_premises(claim);
  // A pinned variable may be declared before its last parameter, whose binder must come first.
  std::ranges::stable_partition(premises, [](const Premise& premise) {
    return premise.variable != nullptr && !premise.variable->pinned;
  });
  std::ranges::stable_sort(premises, {}, get_position);
  std::vector<std::pair<Premise, bool>> result;
  for (const Premise& premise : premises) {
    const auto position = static_cast<std::size_t>(get_position(premise));
    result.emplace_back(premise,
                        position < claim.variables.size() && claim.variables[position].existential);
  }
  return result;
}

std::string get_proof_name(const Variable& variable) { return fmt::format("v{}", variable.slot); }

std::vector<Premise> collect_premises(const Claim& claim) {
  constexpr std::array kinds{"is_reward",  "is_dist",  "is_pool",  "is_real",
                             "is_integer", "is_state", "is_subset"};
  std::vector<Premise> premises;
  for (const Variable& variable : claim.variables) {
    if (variable.kind == Kind::pool && is_infinite(claim, variable.node)) continue;
    // A pinned distribution is already normalised, and only needs to be defined.
    const Kind kind = variable.pinned && variable.kind == Kind::dist ? Kind::reward : variable.kind;
    premises.push_back({variable.node, kinds.at(static_cast<std::size_t>(kind)), "", &variable});
  }
  for (const Statement& hypothesis : claim.hypotheses) {
    premises.push_back({hypothesis.formula, "", hypothesis.text, nullptr, &hypothesis});
  }
  return premises;
}

std::vector<NodeId> collect_roots(const Claim& claim, const std::vector<Statement>& conclusions) {
  std::vector<NodeId> roots;
  for (const Premise& premise : collect_premises(claim)) roots.push_back(premise.node);
  for (const Statement& conclusion : conclusions) roots.push_back(conclusion.formula);
  return roots;
}

Proposition::Proposition(const Claim& claim, const std::vector<Statement>& conclusions)
    : claim_(claim) {
  Translator translator(claim, Dialect::statement, collect_roots(claim, conclusions));
  const bool has_existential = std::ranges::any_of(claim.variables, &Variable::existential);
  std::map<const Variable*, Parameter> parameters;
  for (const Variable& variable : claim.variables) {
    if (variable.pinned) continue;
    const std::string name = translator.allocate_name(variable.name);
    translator.declare_slot(variable.slot, {name});
    parameters[&variable] = {&variable, name, get_parameter_type(claim, variable)};
    if (!has_existential)
      (variable.large ? large_parameters_ : ordinary_parameters_).push_back(parameters[&variable]);
  }
  for (std::size_t i = 1; i <= claim.index_sets.size(); ++i)
    index_names_.push_back(translator.get_index_size(static_cast<Domain>(i)));
  state_count_name_ = translator.allocate_name("n");
  threshold_name_ = translator.allocate_name("least");

  const auto make_line = [&translator](const Premise& clause) {
    const CoqTerm formula = clause.kind.empty()
                                ? translator.write_term(clause.node)
                                : translator.write_kind_test(clause.kind, clause.node);
    Line result{"", formula.format_at_level(CoqTerm::atom), clause};
    for (const Translator::Binding& binding : translator.take_bindings()) {
      result.preamble += wrap_text(
          condense_text(translator.wrap_in_bindings({binding}, "", {}).text), body_indent);
    }
    if (!clause.source_text.empty())
      result.preamble += wrap_text(make_comment(clause.source_text), body_indent);
    return result;
  };
  if (has_existential) {
    for (const auto& [premise, is_goal] : order_premises(claim)) {
      Line& line = premises_.emplace_back(make_line(premise));
      line.is_goal = is_goal;
      if (parameters.contains(premise.variable)) line.parameter = parameters[premise.variable];
    }
  } else {
    for (const Premise& premise : collect_premises(claim)) premises_.push_back(make_line(premise));
  }
  for (const Statement& conclusion : conclusions) {
    conclusions_.push_back(make_line({conclusion.formula, "", conclusion.text}));
  }
}

std::string Proposition::write_body(std::string_view connective, std::string_view verdict) const {
  std::string text;
  std::size_t open_parentheses = 0;
  for (std::size_t i = 0; i < premises_.size(); ++i) {
    const Line& line = premises_[i];
    if (line.parameter) {
      const std::string binder = write_binders({*line.parameter});
      text += wrap_text(line.is_goal ? fmt::format("exists{}, satisfying (", binder)
                                     : fmt::format("forall{},", binder),
                        body_indent);
      open_parentheses += line.is_goal ? 1 : 0;
    }
    // A conjunction binds more tightly than the implications after it.
    const bool opens = line.is_goal && i + 1 < premises_.size() && !premises_[i + 1].is_goal;
    open_parentheses += opens ? 1 : 0;
    text +=
        line.preamble + wrap_text(fmt::format("holds {} {}{}", line.formula,
                                              line.is_goal ? "/\\" : connective, opens ? " (" : ""),
                                  body_indent);
  }
  for (const Line& line : conclusions_) {
    const std::string_view separator = &line == &conclusions_.back() ? "" : " /\\";
    text += line.preamble +
            wrap_text(fmt::format("{} {}{}", verdict, line.formula, separator), body_indent);
  }
  text.pop_back();
  return text + std::string(open_parentheses, ')');
}

std::string Proposition::write_pool_quantifier(const std::vector<Parameter>& pools,
                                               const std::string& threshold) {
  if (pools.empty()) return "";
  std::string text = fmt::format("forall{},", write_binders(pools));
  for (const Parameter& pool : pools) text += fmt::format(" ({} <= {})%Z ->", threshold, pool.name);
  return wrap_text(text, body_indent);
}

std::string Proposition::write_statement() const {
  std::string text;
  if (claim_.uses_states) {
    const std::string upper_bound =
        claim_.states.max_count ? fmt::format(" <= {}", *claim_.states.max_count) : "";
    text = wrap_text(fmt::format("forall {0} : space, ({1} <= {0}{2})%nat ->", state_count_name_,
                                 claim_.states.min_count, upper_bound),
                     body_indent);
  }
  for (std::size_t i = 0; i < index_names_.size(); ++i) {
    const StateCountRange& sizes = claim_.index_sets[i].sizes;
    text += wrap_text(
        fmt::format("forall {0} : nat, ({1} <= {0}{2})%nat ->", index_names_[i], sizes.min_count,
                    sizes.max_count ? fmt::format(" <= {}", *sizes.max_count) : ""),
        body_indent);
  }
  if (!ordinary_parameters_.empty())
    text += wrap_text(fmt::format("forall{},", write_binders(ordinary_parameters_)), body_indent);
  if (!large_parameters_.empty())
    text += wrap_text(fmt::format("exists {} : Z,", threshold_name_), body_indent);
  return text + write_pool_quantifier(large_parameters_, threshold_name_) +
         write_body("->", "holds");
}

std::string Proposition::write_theorem(const std::string& name, ProofWriter& writer) const {
  std::string tactics = claim_.uses_states ? "  cbv zeta. intros n size.\n"
                                           : "  cbv zeta. pose (n := 1%nat : space). "
                                             "assert (size : (1 <= n <= 1)%nat) by now split.\n";
  const auto add_tactics = [&tactics](const std::string& text) {
    tactics += wrap_text(text, body_indent);
  };
  if (claim_.uses_states) add_tactics(writer.write_state_count());
  for (std::size_t i = 0; i < index_names_.size(); ++i) {
    add_tactics(fmt::format("intros index{0} index_size{0}.", i + 1));
    const StateCountRange& sizes = claim_.index_sets[i].sizes;
    if (sizes.max_count == sizes.min_count)
      add_tactics(fmt::format("assert (index{} = {}%nat) as -> by lia.", i + 1, sizes.min_count));
  }
  const auto introduce = [&](const Parameter& parameter) {
    const Variable& variable = *parameter.variable;
    add_tactics(variable.existential
                    ? fmt::format("pose ({0} := {1} : {2}). exists {0}.", get_proof_name(variable),
                                  writer.write_witness(variable), parameter.type)
                    : fmt::format("intros {}.", get_proof_name(variable)));
    writer.add_parameter(variable);
  };
  std::ranges::for_each(ordinary_parameters_, introduce);
  if (!large_parameters_.empty()) add_tactics(writer.write_threshold());
  std::ranges::for_each(large_parameters_, introduce);
  for (const Parameter& pool : large_parameters_)
    add_tactics(fmt::format("intros large_{}.", get_proof_name(*pool.variable)));
  for (const Line& line : premises_) {
    if (line.parameter) introduce(*line.parameter);
    const std::string premise_name = fmt::format("premise{}", &line - premises_.data());
    if (line.is_goal) {
      add_tactics(fmt::format(
          "refine ((fun (A B : Prop) (a : A) (b : A -> B) => conj a (b a)) _ _ _ _). {{ {} }}",
          writer.write_goal(line.premise)));
    }
    add_tactics(fmt::format("intros {}.", premise_name));
    if (line.is_goal) {
      writer.add_proved_premise(line.premise, premise_name);
    } else {
      writer.add_premise(line.premise, premise_name);
    }
  }
  for (const Line& line : conclusions_) {
    const std::string proof = writer.write_goal(line.premise);
    add_tactics(&line == &conclusions_.back() ? proof : fmt::format("split. {{ {} }}", proof));
  }
  return fmt::format("Theorem {} :\n{}.\nProof.\n{}Qed.\n", name, write_statement(), tactics);
}

std::string Proposition::write_contradiction(std::string_view verdict) const {
  return write_body("/\\", verdict);
}

}  // namespace trilemma::coq
