#include "certificates/coq/translator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace trilemma::coq {
namespace {

/// Coq compares a statement with its proof after expanding every definition.
constexpr double max_expanded_size = 100'000;
/// A statement repeats a term of up to this many nodes inline, which is more readable than a name.
constexpr double max_repeated_size = 16;

bool is_state_binder(Op op) { return get_operation(op).bound_slots == BoundSlots::one_state; }

bool is_binder(Op op) { return get_operation(op).bound_slots != BoundSlots::none; }

}  // namespace

Translator::Translator(const Claim& claim, Dialect dialect, const std::vector<NodeId>& roots,
                       const InstanceProof* instance)
    : claim_(claim), dialect_(dialect), instance_(instance) {
  for (std::size_t i = 0; i < claim.index_sets.size(); ++i) {
    index_sizes_.push_back(instance == nullptr
                               ? allocate_name(claim.index_sets[i].name)
                               : fmt::format("{}%nat", instance->index_sizes.at(i)));
  }
  for (const NodeId root : roots) count_uses(root);
  for (const Variable& variable : claim.variables)
    source_names_.try_emplace(variable.node, variable.name);
  for (const auto* list : {&claim.loops, &claim.sequences, &claim.definitions}) {
    for (const NamedNode& named : *list) source_names_.try_emplace(named.node, named.name);
  }
  for (const auto& [node, call] : claim.prelude_calls) {
    if (claim.graph[node].type != Type::formula) source_names_.try_emplace(node, call.name);
  }
}

void Translator::count_uses(NodeId id) {
  if (++use_counts_[id] > 1) return;
  const NodeId value = resolve_pinned(claim_, id);
  double size = 1;
  for (const NodeId operand :
       value == id ? get_coq_operands(claim_, claim_.graph[id]) : std::vector{value}) {
    count_uses(operand);
    size += expanded_sizes_.at(operand);
  }
  if (size > max_expanded_size) {
    throw NotExportable(fmt::format(
        "with its definitions expanded, a formula has more than {} terms", max_expanded_size));
  }
  expanded_sizes_[id] = size;
}

std::string Translator::allocate_name(std::string preferred_name) {
  if (dialect_ == Dialect::proof) preferred_name = fmt::format("h{}", used_names_.size());
  while (is_reserved(preferred_name) || !used_names_.insert(preferred_name).second)
    preferred_name += '\'';
  return preferred_name;
}

/// The names of a proof are numbered, so only a statement reuses one.
void Translator::release_name(const std::string& name) {
  if (dialect_ != Dialect::proof) used_names_.erase(name);
}

void Translator::declare_slot(Slot slot, CoqTerm coq_term) {
  variables_[slot] = std::move(coq_term);
}

std::vector<Translator::Binding> Translator::take_bindings() {
  return std::exchange(scopes_.front().bindings, {});
}

CoqTerm Translator::wrap_in_bindings(const std::vector<Binding>& bindings, std::string_view type,
                                     CoqTerm body) const {
  return wrap_in_relation(bindings, fmt::format("{}_ok", type), std::move(body));
}

CoqTerm Translator::close_scope(const std::string& relation, CoqTerm body) {
  body = wrap_in_relation(scopes_.back().bindings, relation, std::move(body));
  scopes_.pop_back();
  return body;
}

CoqTerm Translator::wrap_in_relation(const std::vector<Binding>& bindings,
                                     const std::string& relation, CoqTerm body) const {
  for (auto binding = bindings.rbegin(); binding != bindings.rend(); ++binding) {
    const bool is_typed = binding->relation.empty();
    body = dialect_ == Dialect::proof
               ? make_application(
                     fmt::format("share_ok {} {}",
                                 is_typed ? get_relation_name(binding->type) : binding->relation,
                                 relation),
                     {binding->value,
                      {fmt::format("fun _ _ {} => {}", binding->name, body.text), CoqTerm::binder}})
               : CoqTerm{fmt::format(
                             "let {}{} := {} in {}", binding->name,
                             is_typed ? fmt::format(" : {}", get_coq_type_name(binding->type)) : "",
                             binding->value.text, body.text),
                         CoqTerm::binder};
  }
  return body;
}

/// Empty if the node is written inline.
std::string Translator::get_preferred_name(NodeId id, bool is_hoisted) const {
  const Node& node = claim_.graph[id];
  if (node.args.empty() && node.op != Op::variable) return "";
  const bool repeated = use_counts_.at(id) > 1;
  if (dialect_ == Dialect::proof) return repeated || is_hoisted ? "term" : "";
  if (const auto found = source_names_.find(id); found != source_names_.end()) return found->second;
  if (repeated && node.op == Op::system) return "system";
  return repeated && expanded_sizes_.at(id) > max_repeated_size ? "term" : "";
}

CoqTerm Translator::write_term(NodeId id) {
  const Node& node = claim_.graph[id];
  if (node.op == Op::variable && resolve_pinned(claim_, id) == id) return variables_.at(node.slot);
  const auto is_used = [&](Slot slot) { return node.depends_on(slot); };
  std::size_t scope_index = scopes_.size() - 1;
  while (scope_index > 0 && std::ranges::none_of(scopes_[scope_index].slots, is_used))
    --scope_index;
  if (const auto found = scopes_[scope_index].cached_terms.find(id);
      found != scopes_[scope_index].cached_terms.end()) {
    return found->second;
  }
  const std::string preferred_name = get_preferred_name(id, scope_index + 1 < scopes_.size());
  if (preferred_name.empty()) return compose_term(id);

  // Remove the scopes out of which the term is hoisted, so that its subterms are not hoisted again.
  const std::vector<Scope> inner_scopes(scopes_.begin() + static_cast<long>(scope_index) + 1,
                                        scopes_.end());
  scopes_.resize(scope_index + 1);
  const CoqTerm value = compose_term(id);
  const std::string name = allocate_name(preferred_name);
  scopes_[scope_index].bindings.push_back({name, node.type, value, write_recurrence_relation(id)});
  scopes_.insert(scopes_.end(), inner_scopes.begin(), inner_scopes.end());
  return scopes_[scope_index].cached_terms[id] = {name};
}

CoqTerm Translator::write_as_function(NodeId id) {
  const CoqTerm coq_term = write_term(id);
  return claim_.graph[id].type == Type::function ? coq_term
                                                 : write_call("constant", dialect_, {coq_term});
}

/// Every number is below inf, so the comparison reduces to whether the other operand is defined.
CoqTerm Translator::write_infinity_comparison(const Node& node) {
  const bool left = is_infinite(claim_, node.args[0]);
  const bool right = is_infinite(claim_, node.args[1]);
  const CoqTerm has_value = write_call(
      "is_real", dialect_,
      {left && right ? write_literal("0", dialect_) : write_term(node.args[left ? 1 : 0])});
  const bool holds = right && node.op != (left ? Op::less : Op::equal);
  return holds ? has_value : write_call("negation", dialect_, {has_value});
}

CoqTerm Translator::write_abstraction(const Node& binder, NodeId body, const std::string& state) {
  std::vector<Slot> slots{binder.slot};
  if (binder.op == Op::loop) slots.push_back(binder.slot + 1);
  const bool is_proof = dialect_ == Dialect::proof;
  std::string parameters;
  std::vector<std::string> names;
  for (const Slot slot : slots) {
    const std::string& name = names.emplace_back(allocate_name(claim_.graph.slot_names[slot]));
    parameters += (is_proof && !is_state_binder(binder.op) ? " _ _ " : " ") + name;
    variables_[slot] = is_proof && is_state_binder(binder.op)
                           ? make_application("the_state_ok", {{name}})
                           : CoqTerm{name};
  }
  if (binder.op == Op::tabulate && !is_proof) parameters += " : nat";
  scopes_.push_back({slots});
  CoqTerm body_term = write_term(body);
  // A numeral or a pool becomes a number only where Coq expects one.
  if (binder.op == Op::tabulate && !is_proof && body_term.level == CoqTerm::atom)
    body_term.text = "(" + body_term.text + " : number)";
  if (!state.empty())
    body_term = make_application(body_term.format_at_level(CoqTerm::application), {{state}});
  body_term = close_scope(get_relation_name(state.empty() ? claim_.graph[body].type : Type::number),
                          body_term);
  for (const std::string& name : names) release_name(name);
  return {fmt::format("fun{} => {}", parameters, body_term.text), CoqTerm::binder};
}

CoqTerm Translator::compose_term(NodeId id) {
  const Node& node = claim_.graph[id];
  const bool is_proof = dialect_ == Dialect::proof;
  if (node.op == Op::literal) return write_literal(node.text, dialect_);
  if (node.op == Op::variable) return write_term(resolve_pinned(claim_, id));
  if (node.op == Op::forall_round && !claim_.graph[node.args[0]].depends_on(node.slot)) {
    return write_term(node.args[0]);
  }
  const auto is_infinite_operand = [this](NodeId side) { return is_infinite(claim_, side); };
  if (is_one_of(node.op, {Op::equal, Op::less, Op::less_equal}) &&
      std::ranges::any_of(node.args, is_infinite_operand))
    return write_infinity_comparison(node);
  if (std::optional<CoqTerm> extended = write_extended_node(id)) return *std::move(extended);
  if (std::optional<CoqTerm> by_rule = write_asymptotic_node(node)) return *std::move(by_rule);
  if (std::optional<CoqTerm> all_rounds = write_all_rounds(id)) return *std::move(all_rounds);

  const std::vector<NodeId> operand_ids = get_coq_operands(claim_, node);
  std::vector<CoqTerm> arguments;
  if (node.op == Op::forall_round && is_proof)
    arguments.push_back({std::to_string(instance_ == nullptr ? 0 : instance_->horizon)});
  for (std::size_t i = 0; i < operand_ids.size(); ++i) {
    const bool is_elementwise = is_pointwise(node.op) && node.type == Type::function;
    const bool is_body = is_binder(node.op) && i + 1 == operand_ids.size();
    arguments.push_back(is_body ? write_abstraction(node, operand_ids[i])
                                : (is_elementwise ? write_as_function(operand_ids[i])
                                                  : write_term(operand_ids[i])));
  }
  if (node.op == Op::list) return write_list(arguments, dialect_);
  if (node.op == Op::at && !is_proof && claim_.graph[operand_ids[1]].op == Op::variable &&
      resolve_pinned(claim_, operand_ids[1]) == operand_ids[1]) {
    return make_application(arguments[0].format_at_level(CoqTerm::application), {arguments[1]});
  }
  if (node.op == Op::loop && is_proof) return write_loop_calculation(id, arguments);
  return write_node(claim_, node, dialect_, arguments, get_index_size(node.domain));
}

}  // namespace trilemma::coq
