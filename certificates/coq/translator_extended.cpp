// The constants, folds, families and limits of theory/Extended.v.

#include <fmt/format.h>

#include "certificates/coq/limit_terms.hpp"
#include "certificates/coq/translator.hpp"

namespace trilemma::coq {

CoqTerm Translator::write_extended_call(std::string_view lemma_module, std::string_view name,
                                        const std::vector<CoqTerm>& arguments) const {
  return make_application(dialect_ == Dialect::proof ? fmt::format("{}.{}_ok", lemma_module, name)
                                                     : fmt::format("Extended.{}", name),
                          arguments);
}

CoqTerm Translator::write_kind_test(const std::string& kind, NodeId id) {
  const Node& node = claim_.graph[id];
  const std::string& index_size = get_index_size(node.domain);
  if (node.type != Type::family) return write_call(kind, dialect_, {write_term(id)}, index_size);
  const CoqTerm test =
      dialect_ == Dialect::proof
          ? CoqTerm{fmt::format("fun _ _ member => {}_ok member", kind), CoqTerm::binder}
          : CoqTerm{kind};
  return write_extended_call("Folds", "all_members",
                             {write_call("X", dialect_, {}, index_size), test, write_term(id)});
}

std::optional<CoqTerm> Translator::write_family_node(const Node& node) {
  if (node.op == Op::stack) {
    std::vector<CoqTerm> members;
    members.reserve(node.args.size());
    for (const NodeId member : node.args) members.push_back(write_term(member));
    return write_family(members, dialect_);
  }
  if (node.op == Op::constant && node.type == Type::family)
    return write_extended_call("Folds", "constant_family", {write_term(node.args[0])});
  if (node.args.size() != 2 || claim_.graph[node.args[0]].type != Type::family) return std::nullopt;
  const CoqTerm first = write_term(node.args[0]);
  const CoqTerm second = write_term(node.args[1]);
  if (is_comparison(node.op)) {
    const std::string relation =
        get_definition_name(claim_, node) + (dialect_ == Dialect::proof ? "_ok" : "");
    return write_extended_call(
        "Folds", "compare_members",
        {write_call("X", dialect_, {}, get_index_size(claim_.graph[node.args[0]].domain)),
         {relation},
         first,
         second});
  }
  if (dialect_ == Dialect::statement && claim_.graph[node.args[1]].op == Op::variable &&
      resolve_pinned(claim_, node.args[1]) == node.args[1])
    return make_application(first.format_at_level(CoqTerm::application), {second});
  return write_extended_call("Folds", "member_at", {first, second});
}

CoqTerm Translator::write_entrywise(const Node& node,
                                    const std::function<CoqTerm(const std::string&)>& write_entry) {
  if (node.type == Type::number) return write_entry("");
  const std::string state = allocate_name("y");
  const CoqTerm entry = write_entry(state);
  release_name(state);
  return write_call("tabulate", dialect_,
                    {{fmt::format("fun {} : nat => {}", state, entry.text), CoqTerm::binder}},
                    get_index_size(node.domain));
}

CoqTerm Translator::write_fold(const Node& node, const std::string& state) {
  std::vector<CoqTerm> arguments{
      {dialect_ == Dialect::proof
           ? fmt::format("Folds.{}_reduction", node.text)
           : fmt::format("{}{}_over", node.text == "product" ? "Extended." : "", node.text)}};
  arguments.reserve(node.args.size() + 1);
  for (std::size_t i = 0; i + 1 < node.args.size(); ++i)
    arguments.push_back(write_term(node.args[i]));
  arguments.push_back(write_abstraction(node, node.args.back(), state));
  return write_extended_call("Folds", node.op == Op::fold_set ? "over_set" : "over_range",
                             arguments);
}

CoqTerm Translator::write_index_binder(const Node& node) {
  if (dialect_ == Dialect::proof) {
    return write_index_limit(
        claim_, node,
        {dialect_, [this](NodeId id) { return write_term(id); },
         [this](NodeId id) { return compose_term(id); },
         [this](NodeId id) { return std::vector{write_system_start(id), write_system_step(id)}; }});
  }
  if (node.op == Op::eventually)
    return make_application("Extended.eventually", {write_abstraction(node, node.args[0])});
  return write_entrywise(node, [&](const std::string& state) {
    return make_application(fmt::format("Extended.{}", get_limit_name(node.op)),
                            {write_abstraction(node, node.args[0], state)});
  });
}

std::optional<CoqTerm> Translator::write_extended_node(NodeId id) {
  const Node& node = claim_.graph[id];
  const bool is_proof = dialect_ == Dialect::proof;
  if (node.op == Op::pi) return write_extended_call("Folds", "pi", {});
  if (has_category(node.op, OpCategory::fold))
    return write_entrywise(node, [&](const std::string& state) { return write_fold(node, state); });
  if (node.op == Op::mean)
    return write_entrywise(node, [&](const std::string& state) { return write_mean(node, state); });
  if (node.op == Op::component) return write_component(node);
  if (node.op == Op::system) {
    std::vector<CoqTerm> arguments{write_system_start(id), write_system_step(id)};
    if (is_proof) arguments.insert(arguments.begin(), {write_value_relation(id)});
    return write_extended_call("Recurrences", "recurrence", arguments);
  }
  if (node.op == Op::term) {
    const std::vector<CoqTerm> arguments{write_term(node.args[0]), write_term(node.args[1])};
    if (node.type == Type::number) return write_extended_call("Recurrences", "term_at", arguments);
    return make_application(is_proof ? "Recurrences.function_at_ok" : "round", arguments);
  }
  if (has_category(node.op, OpCategory::asymptotic)) return write_index_binder(node);
  return write_family_node(node);
}

}  // namespace trilemma::coq
