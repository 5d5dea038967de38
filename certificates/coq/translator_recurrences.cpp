// The recurrences and samples of theory/Extended.v. The values of a system are a nested pair.

#include <fmt/format.h>

#include "certificates/coq/translator.hpp"
#include "core/language/syntax.hpp"
#include "core/language/system.hpp"

namespace trilemma::coq {
namespace {

/// Projects `tuple`, which has `count` values, to the one at `index`.
CoqTerm write_projection(CoqTerm tuple, std::size_t index, std::size_t count,
                         const std::string& first, const std::string& second) {
  for (std::size_t i = 0; i < index; ++i) tuple = make_application(second, {tuple});
  return index + 1 < count ? make_application(first, {tuple}) : tuple;
}

/// Whether `claim` declares `name` with `sequence`. The graph does not distinguish that from
/// `loop`.
bool declares_sequence(const Claim& claim, const std::string& name) {
  const Source source{"source", claim.source};
  const syntax::File file = syntax::parse_single_claim(source);
  for (const auto* blocks : {&file.models, &file.claims}) {
    for (const syntax::Block& block : *blocks) {
      for (const syntax::Line& line : block.lines) {
        if (line.keyword == "sequence" && line.names[0].get_raw_text() == name) return true;
      }
    }
  }
  return false;
}

}  // namespace

std::string Translator::write_value_relation(NodeId system, std::size_t first_index) const {
  const SystemView view(claim_.graph, system);
  std::string first = get_relation_name(claim_.graph[view.get_start(first_index)].type);
  if (first_index + 1 == view.get_size()) return first;
  return fmt::format("(Recurrences.pair_ok {} {})", first,
                     write_value_relation(system, first_index + 1));
}

/// Empty unless `id` is a system or one of its components.
std::string Translator::write_recurrence_relation(NodeId id) const {
  const Node& node = claim_.graph[id];
  if (node.op != Op::system && node.op != Op::component) return "";
  return fmt::format("(Recurrences.sequence_ok {})",
                     node.op == Op::system
                         ? write_value_relation(id)
                         : get_relation_name(claim_
                                                 .graph[SystemView(claim_.graph, node.args[0])
                                                            .get_start(get_component_index(node))]
                                                 .type));
}

CoqTerm Translator::write_tuple(NodeId system, const std::vector<CoqTerm>& values) const {
  const SystemView view(claim_.graph, system);
  CoqTerm tuple = values.back();
  for (std::size_t i = values.size() - 1; i-- > 0;) {
    tuple = dialect_ == Dialect::proof
                ? make_application("Recurrences.make_pair_ok",
                                   {{get_relation_name(claim_.graph[view.get_start(i)].type)},
                                    {write_value_relation(system, i + 1)},
                                    values[i],
                                    tuple})
                : CoqTerm{fmt::format("({}, {})", values[i].text, tuple.text)};
  }
  return tuple;
}

CoqTerm Translator::write_system_start(NodeId system) {
  const SystemView view(claim_.graph, system);
  std::vector<CoqTerm> starts;
  starts.reserve(view.get_size());
  for (std::size_t i = 0; i < view.get_size(); ++i) {
    CoqTerm& start = starts.emplace_back(write_term(view.get_start(i)));
    // A numeral or a pool becomes a number only where Coq expects one.
    if (dialect_ == Dialect::statement && claim_.graph[view.get_start(i)].type == Type::number)
      start = {fmt::format("({} : number)", start.format_at_level(CoqTerm::application))};
  }
  return write_tuple(system, starts);
}

CoqTerm Translator::write_next_values(NodeId system, std::size_t index) {
  const SystemView view(claim_.graph, system);
  const bool is_proof = dialect_ == Dialect::proof;
  const std::string relation = write_value_relation(system);
  if (index == view.get_size()) {
    std::vector<CoqTerm> values;
    values.reserve(view.get_size());
    for (std::size_t i = 0; i < view.get_size(); ++i) {
      const Node& start = claim_.graph[view.get_start(i)];
      const std::vector<CoqTerm> arguments{variables_.at(view.get_value_slot(i)),
                                           write_term(view.get_step(i))};
      values.push_back(
          start.type == Type::number
              ? write_extended_call("Recurrences", "given_number", arguments)
              : make_application(
                    write_sized_name(is_proof ? "Recurrences.given_function_ok" : "given",
                                     get_index_size(start.domain)),
                    arguments));
    }
    CoqTerm tuple = write_tuple(system, values);
    if (!view.find_sample_space()) return tuple;
    return make_application(is_proof ? "Recurrences.surely_ok " + relation : "Extended.surely",
                            {tuple});
  }
  if (!view.has_sample(index)) return write_next_values(system, index + 1);
  const std::vector<NodeId> operand_ids =
      get_coq_operands(claim_, claim_.graph[claim_.graph[system].args[index]]);
  const CoqTerm source = write_term(operand_ids[2]);
  const CoqTerm size = write_term(operand_ids[3]);
  const std::string name = allocate_name("drawn");
  variables_[view.get_sample_slot(index)] = {name};
  scopes_.push_back({{view.get_sample_slot(index)}});
  const CoqTerm rest = close_scope(fmt::format("(Recurrences.random_ok {})", relation),
                                   write_next_values(system, index + 1));
  release_name(name);
  const std::string head = write_sized_name(is_proof ? "Recurrences.sample_ok" : "Extended.sample",
                                            get_index_size(claim_.graph[operand_ids[2]].domain));
  return make_application(
      is_proof ? fmt::format("{} {}", head, relation) : head,
      {source,
       size,
       {fmt::format("fun {}{} => {}", is_proof ? "_ _ " : "", name, rest.text), CoqTerm::binder}});
}

CoqTerm Translator::write_system_step(NodeId system) {
  const SystemView view(claim_.graph, system);
  const bool is_proof = dialect_ == Dialect::proof;
  const std::vector<std::string>& slot_names = claim_.graph.slot_names;
  const std::size_t count = view.get_size();
  const std::string values =
      allocate_name(count == 1 ? slot_names[view.get_value_slot(0)] : "values");
  const std::string round = allocate_name(slot_names[view.get_round_slot()]);
  std::vector<std::string> names{values, round};
  Scope scope{{view.get_round_slot()}};
  variables_[view.get_round_slot()] = {round};
  for (std::size_t i = 0; i < count; ++i) {
    const Slot slot = view.get_value_slot(i);
    scope.slots.push_back(slot);
    variables_[slot] = write_projection({values}, i, count, is_proof ? "Recurrences.fst_ok" : "fst",
                                        is_proof ? "Recurrences.snd_ok" : "snd");
    if (is_proof || count == 1) continue;
    names.push_back(allocate_name(slot_names[slot]));
    scope.bindings.push_back(
        {names.back(), claim_.graph[view.get_start(i)].type, variables_[slot]});
    variables_[slot] = {names.back()};
  }
  scopes_.push_back(std::move(scope));
  const std::string relation = write_value_relation(system);
  const CoqTerm body = close_scope(
      view.find_sample_space() ? fmt::format("(Recurrences.random_ok {})", relation) : relation,
      write_next_values(system, 0));
  for (const std::string& name : names) release_name(name);
  return {fmt::format("fun {0}{1} {0}{2} => {3}", is_proof ? "_ _ " : "", values, round, body.text),
          CoqTerm::binder};
}

CoqTerm Translator::write_component(const Node& node) {
  const auto get_name = [this](std::string_view name) {
    return write_extended_call("Recurrences", name, {}).text;
  };
  return write_projection(write_term(node.args[0]), get_component_index(node),
                          SystemView(claim_.graph, node.args[0]).get_size(), get_name("firsts"),
                          get_name("seconds"));
}

CoqTerm Translator::write_function_of(const std::string& name, Slot slot,
                                      const std::vector<NodeId>& aliases, NodeId body,
                                      const std::string& state) {
  const std::string parameter = allocate_name(name);
  variables_[slot] = {parameter};
  scopes_.push_back({{slot}});
  for (const NodeId alias : aliases) scopes_.back().cached_terms[alias] = {parameter};
  CoqTerm result = write_term(body);
  if (!state.empty())
    result = make_application(result.format_at_level(CoqTerm::application), {{state}});
  result = close_scope(get_relation_name(state.empty() ? claim_.graph[body].type : Type::number),
                       result);
  release_name(parameter);
  return {fmt::format("fun {}{} => {}", dialect_ == Dialect::proof ? "_ _ " : "", parameter,
                      result.text),
          CoqTerm::binder};
}

CoqTerm Translator::write_mean_at_limit(const Node& node, const RandomReads& reads,
                                        const std::string& state) {
  const SystemView view(claim_.graph, reads.system);
  const std::string& name = claim_.graph.slot_names[view.get_value_slot(0)];
  // Unlike a loop, a sequence that is never absorbed may still have a limit at some states.
  if (declares_sequence(claim_, name))
    throw NotExportable("the theory has no limit of a random sequence");
  const std::vector<NodeId> operand_ids =
      get_coq_operands(claim_, claim_.graph[claim_.graph[reads.system].args[0]]);
  std::vector<CoqTerm> arguments{
      write_term(view.get_start(0)),
      write_function_of(name, view.get_value_slot(0), {}, operand_ids[2]),
      write_term(view.get_sample_size(0)),
      write_function_of("drawn", view.get_sample_slot(0), {}, view.get_step(0)),
      write_function_of("limit_" + name, node.slot, {reads.limit.value()}, node.args[0], state)};
  if (dialect_ == Dialect::proof)
    arguments.insert(arguments.begin(), {fmt::format("{}%nat", absorption_depth)});
  return write_extended_call("Absorption", "mean_at_limit", arguments);
}

CoqTerm Translator::write_mean(const Node& node, const std::string& state) {
  const bool is_proof = dialect_ == Dialect::proof;
  const RandomReads reads = analyse_mean(claim_.graph, node);
  if (reads.limit) return write_mean_at_limit(node, reads, state);
  std::vector<CoqTerm> arguments{write_system_start(reads.system), write_system_step(reads.system)};
  if (is_proof) arguments.insert(arguments.begin(), {write_value_relation(reads.system)});
  CoqTerm last_round = write_term(reads.rounds.front());
  for (std::size_t i = 1; i < reads.rounds.size(); ++i)
    last_round =
        write_extended_call("Recurrences", "max_round", {last_round, write_term(reads.rounds[i])});
  arguments.push_back(last_round);

  const SystemView view(claim_.graph, reads.system);
  const bool is_single = view.get_size() == 1;
  arguments.push_back(write_function_of(
      is_single ? claim_.graph.slot_names[view.get_value_slot(0)] : "path", node.slot,
      {reads.system, is_single ? reads.component : reads.system}, node.args[0], state));
  return write_extended_call("Recurrences", "mean", arguments);
}

}  // namespace trilemma::coq
