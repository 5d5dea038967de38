#include "certificates/coq/calculation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "certificates/coq/precheck_costs.hpp"
#include "certificates/coq/precheck_expansions.hpp"
#include "certificates/coq/statement.hpp"
#include "core/language/reader.hpp"

namespace trilemma::coq {
namespace {

CoqTerm write_constant(const std::string& expression, Dialect dialect) {
  const Term term = read_term({"witness", expression});
  Translator translator(term.claim, dialect, {term.node});
  const CoqTerm coq_term = translator.write_term(term.node);
  return translator.wrap_in_bindings(translator.take_bindings(), "number", coq_term);
}

CoqTerm write_constant_function(const std::vector<std::string>& expressions, Dialect dialect) {
  std::vector<CoqTerm> entries;
  entries.reserve(expressions.size());
  for (const std::string& entry : expressions) entries.push_back(write_constant(entry, dialect));
  return write_list(entries, dialect);
}

std::string write_integer(const Real& value) {
  if (value.get_mpq() == nullptr) throw NotExportable("an integer of the witness is too large");
  return fmt::format("({})%Z", value.to_literal());
}

/// The names that a translator gives to the calculations of the variables, which it binds first.
std::string get_binding_name(std::size_t index) { return fmt::format("h{}", index); }

}  // namespace

Calculation::Calculation(const Verified& verified, Budget& budget)
    : claim_(verified.get_claim()),
      proof_(verified.certificate().instance),
      plan_(precheck_export(verified, budget)) {
  for (const Variable& variable : claim_.variables) {
    if (variable.pinned) continue;
    (proof_.is_unbounded(variable.name) ? unbounded_variables_ : fixed_variables_)
        .push_back(&variable);
  }
}

CoqTerm Calculation::write_witness_value(const Variable& variable, Dialect dialect) const {
  const Value& value = plan_.witness.values.at(&variable - claim_.variables.data());
  const auto write_coerced = [dialect](const std::string& coercion, const std::string& text) {
    return dialect == Dialect::proof ? write_call(coercion, dialect, {{text}}) : CoqTerm{text};
  };
  if (variable.kind == Kind::pool || variable.kind == Kind::integer) {
    return write_coerced("whole", write_integer(std::get<Real>(value)));
  }
  if (variable.kind == Kind::state)
    return write_coerced("the_state", std::get<Real>(value).to_literal() + "%nat");
  if (variable.kind == Kind::subset) {
    std::string members;
    const std::vector<bool>& is_member = std::get<StateSet>(value).members;
    for (std::size_t x = 0; x < is_member.size(); ++x) {
      if (is_member[x]) members += fmt::format("{} :: ", x);
    }
    return write_call(
        "set_of", dialect, {{fmt::format("({}nil)%nat", members)}},
        claim_.graph[variable.node].domain == 0 ? "" : fmt::format("{}%nat", is_member.size()));
  }
  const WitnessValue& witness_entry =
      *std::ranges::find(proof_.witness, variable.name, &WitnessValue::name);
  if (!witness_entry.is_function) return write_constant(witness_entry.entries.front(), dialect);
  if (witness_entry.member_count == 0)
    return write_constant_function(witness_entry.entries, dialect);
  std::vector<CoqTerm> members;
  members.reserve(witness_entry.member_count);
  for (const std::vector<std::string>& member : split_members(witness_entry))
    members.push_back(write_constant_function(member, dialect));
  return write_family(members, dialect);
}

Translator Calculation::make_variable_translator(const std::vector<NodeId>& roots) const {
  Translator translator(claim_, Dialect::proof, roots, &proof_);
  for (const Variable* variable : fixed_variables_)
    translator.declare_slot(variable->slot, {translator.allocate_name(variable->name)});
  for (std::size_t j = 0; j < unbounded_variables_.size(); ++j) {
    const Variable& pool = *unbounded_variables_[j];
    translator.declare_slot(
        pool.slot, {fmt::format("{}_pool_ok {} {} eq_refl",
                                uses_expansions(proof_, plan_.bits) ? "expanded" : "large", j,
                                get_proof_name(pool)),
                    CoqTerm::application});
  }
  return translator;
}

CoqTerm Calculation::wrap_in_witness(Translator& translator, std::string_view type,
                                     const CoqTerm& body) const {
  std::vector<Translator::Binding> bindings;
  bindings.reserve(fixed_variables_.size());
  for (const Variable* variable : fixed_variables_) {
    bindings.push_back({get_binding_name(bindings.size()), claim_.graph[variable->node].type,
                        write_witness_value(*variable, Dialect::proof)});
  }
  std::ranges::move(translator.take_bindings(), std::back_inserter(bindings));
  return translator.wrap_in_bindings(bindings, type, body);
}

Translator Calculation::make_translator(const std::vector<NodeId>& roots) const {
  Translator translator = make_variable_translator(roots);
  std::map<NodeId, CoqTerm> limit_terms;
  for (const ExpandedLimit& limit : plan_.expanded_limits) {
    const Node& node = claim_.graph[limit.id];
    // The operand is calculated in a setting of its own, and so is the witness.
    Translator inner = make_variable_translator(node.args);
    for (const auto& [id, term] : limit_terms) inner.declare_node(id, term);
    inner.declare_slot(node.slot, {"index"});
    const CoqTerm body = inner.write_term(node.args[0]);
    const CoqTerm operand{
        fmt::format("fun (inner : setting) _ _ index => {}",
                    wrap_in_witness(inner, get_coq_type_name(node.type), body).text),
        CoqTerm::binder};
    limit_terms[limit.id] = write_expanded_limit(node, limit, operand);
    translator.declare_node(limit.id, limit_terms[limit.id]);
  }
  return translator;
}

std::string Calculation::write_tactics(
    const std::vector<NodeId>& roots, const std::function<CoqTerm(Translator&)>& write_body) const {
  Translator translator = make_translator(roots);
  const CoqTerm body = write_body(translator);

  std::string sizes = "nil";
  std::string all_large = "Forall_nil _";
  for (auto pool = unbounded_variables_.rbegin(); pool != unbounded_variables_.rend(); ++pool) {
    sizes = fmt::format("{} :: {}", get_proof_name(**pool), sizes);
    all_large = fmt::format("Forall_cons _ large_{} ({})", get_proof_name(**pool), all_large);
  }
  const long bits = get_initial_precision(proof_, plan_.bits);
  return fmt::format(
      "pose proof (fun precision => let n : space := {}%nat in "
      "let chosen := Build_setting precision {} ({}) ({}) in {}) as sound. "
      "refine (by_calculation ({} :: {} :: {} :: nil)%positive sound _). "
      "vm_cast_no_check (eq_refl true).",
      proof_.states, write_threshold(), sizes, all_large,
      wrap_in_witness(translator, "witness", body).text, bits, 4 * bits, 16 * bits);
}

}  // namespace trilemma::coq
