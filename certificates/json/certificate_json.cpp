#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "certificates/format/certificate.hpp"
#include "certificates/json/json_fields.hpp"
#include "certificates/json/tree_json.hpp"
#include "certificates/json/witness_json.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

constexpr std::string_view format_name = "trilemma-certificate";
constexpr std::array finding_names{"refuted", "undefined", "proved"};
constexpr std::array<std::string_view, 5> parameter_names{"leader", "leader", "radius_bits",
                                                          "period", ""};

template <typename Enum>
Enum parse_enum(Enum last_value, const std::string& name) {
  for (int i = 0; i <= static_cast<int>(last_value); ++i) {
    if (name == name_of(static_cast<Enum>(i))) return static_cast<Enum>(i);
  }
  throw InputError(fmt::format("'{:.40}' is not a known verdict or rule", name));
}

std::string get_parameter_name(LoopFact::Rule rule) {
  return std::string(parameter_names.at(static_cast<std::size_t>(rule)));
}

Json write_values(const std::vector<WitnessValue>& values) {
  Json json = Json::object();
  for (const WitnessValue& value : values) json[value.name] = write_witness_entry(value);
  return json;
}

std::vector<WitnessValue> read_values(const Json& json) {
  std::vector<WitnessValue> values;
  for (const auto& entry : json.items())
    values.push_back(read_witness_entry(entry.key(), entry.value()));
  return values;
}

Json write_root(const RootProof& root) {
  Json equations = Json::array();
  for (const RootEquation& equation : root.equations) {
    equations.push_back({{"term", equation.term},
                         {"entry", equation.entry + 1},
                         {"direction", write_values(equation.direction)}});
  }
  return {{"equations", equations}, {"subdivisions", root.subdivisions}};
}

RootProof read_root(const Json& json) {
  JsonFields fields(json);
  RootProof root{{}, fields.get_integer("subdivisions", 1, 1L << 30)};
  for (const Json& equation : fields.get_array("equations")) {
    JsonFields equation_fields(equation);
    root.equations.push_back(
        {equation_fields.get_string("term"),
         static_cast<std::size_t>(equation_fields.get_integer("entry", 1, 1L << 30) - 1),
         read_values(equation_fields.get_object("direction"))});
    equation_fields.reject_unknown_fields();
  }
  fields.reject_unknown_fields();
  return root;
}

Json write_facts(const std::vector<LoopFact>& loop_facts) {
  Json facts = Json::array();
  for (const LoopFact& fact : loop_facts) {
    Json& entry = facts.emplace_back(Json{{"rule", name_of(fact.rule)}, {"loop", fact.loop}});
    if (fact.rule == LoopFact::Rule::accumulation) continue;
    entry["round"] = fact.round;
    if (fact.has_parameter()) entry[get_parameter_name(fact.rule)] = fact.parameter;
    if (fact.rule == LoopFact::Rule::grid_trap) entry["grid_bits"] = fact.grid_bits;
  }
  return facts;
}

Json write_instance(const InstanceProof& proof) {
  Json json{{"rule", "instance"},
            {"states", proof.states},
            {"witness", write_values(proof.witness)},
            {"unbounded", proof.unbounded},
            {"bits", proof.bits.count},
            {"horizon", proof.horizon},
            {"facts", write_facts(proof.facts)}};
  if (!proof.index_sizes.empty()) json["index_sizes"] = proof.index_sizes;
  return json;
}

/// The earliest version that can hold `certificate`.
int get_format_version(const Certificate& certificate) {
  const InstanceProof& proof = certificate.instance;
  const auto is_family = [](const WitnessValue& value) { return value.member_count > 0; };
  if (proof.root || !proof.index_sizes.empty() || std::ranges::any_of(proof.witness, is_family))
    return 3;
  if (std::ranges::count(proof.facts, LoopFact::Rule::affine, &LoopFact::rule) > 0) return 3;
  if (std::ranges::count(proof.facts, LoopFact::Rule::grid_trap, &LoopFact::rule) > 0) return 3;
  if (certificate.strategy) return 3;
  return certificate.general ? 2 : 1;
}

LoopFact read_fact(const Json& json) {
  JsonFields fields(json);
  LoopFact fact{parse_enum(LoopFact::Rule::affine, fields.get_string("rule")),
                fields.get_string("loop")};
  if (fact.rule != LoopFact::Rule::accumulation)
    fact.round = fields.get_integer("round", 0, limits::max_rounds);
  if (fact.has_parameter())
    fact.parameter = fields.get_integer(get_parameter_name(fact.rule), 1, limits::max_rounds);
  if (fact.rule == LoopFact::Rule::grid_trap)
    fact.grid_bits = fields.get_integer("grid_bits", 1, limits::max_bits);
  fields.reject_unknown_fields();
  return fact;
}

InstanceProof read_instance(const Json& json) {
  JsonFields fields(json);
  if (fields.get_string("rule") != "instance") throw InputError("expected the rule 'instance'");
  InstanceProof proof;
  proof.states = static_cast<int>(fields.get_integer("states", 1, limits::max_claim_states));
  proof.witness = read_values(fields.get_object("witness"));
  if (json.contains("index_sizes")) {
    for (const Json& size : fields.get_array("index_sizes")) {
      if (!size.is_number_unsigned() || size > limits::max_index_size)
        throw InputError("the size of an index set is not an integer within the limit");
      proof.index_sizes.push_back(size.get<int>());
    }
  }
  proof.unbounded = fields.get_array("unbounded").get<std::vector<std::string>>();
  proof.bits = {fields.get_integer("bits", 2, limits::max_bits)};
  proof.horizon = fields.get_integer("horizon", 0, limits::max_rounds);
  for (const Json& fact : fields.get_array("facts")) proof.facts.push_back(read_fact(fact));
  fields.reject_unknown_fields();
  return proof;
}

Json write_general_proof(const GeneralProof& proof) {
  Json nodes = Json::array();
  for (const GeneralProof::Node& node : proof.nodes) {
    Json& entry = nodes.emplace_back(Json{{"rule", node.rule}, {"conclusion", node.conclusion}});
    if (!node.arguments.empty()) entry["arguments"] = node.arguments;
    if (!node.children.empty()) entry["children"] = node.children;
    if (!node.label.empty()) entry["label"] = node.label;
  }
  return {{"hypotheses", proof.hypotheses},
          {"terms", proof.terms},
          {"choices", proof.choices},
          {"nodes", nodes},
          {"roots", proof.roots}};
}

std::vector<std::size_t> read_indices(const Json& array) {
  if (!std::ranges::all_of(array, &Json::is_number_unsigned))
    throw InputError("an index is not a natural number");
  return array.get<std::vector<std::size_t>>();
}

GeneralProof read_general_proof(const Json& json) {
  JsonFields fields(json);
  GeneralProof proof{read_indices(fields.get_array("hypotheses")),
                     fields.get_array("terms").get<std::vector<std::string>>(),
                     read_indices(fields.get_array("choices")),
                     {},
                     read_indices(fields.get_array("roots"))};
  for (const Json& entry : fields.get_array("nodes")) {
    JsonFields node_fields(entry);
    GeneralProof::Node& node = proof.nodes.emplace_back();
    node.rule = node_fields.get_string("rule");
    node.conclusion = node_fields.get_integer("conclusion", 0, 1L << 30);
    if (entry.contains("arguments"))
      node.arguments = read_indices(node_fields.get_array("arguments"));
    if (entry.contains("children")) node.children = read_indices(node_fields.get_array("children"));
    if (entry.contains("label")) node.label = node_fields.get_string("label");
    node_fields.reject_unknown_fields();
  }
  fields.reject_unknown_fields();
  return proof;
}

Json write_case(const StrategyCase& node) {
  Json json = Json::object();
  if (!node.witness.empty()) json["witness"] = write_values(node.witness);
  if (node.children.empty()) {
    if (node.horizon > 0) json["horizon"] = node.horizon;
    if (!node.facts.empty()) json["facts"] = write_facts(node.facts);
    return json;
  }
  json["variable"] = node.variable;
  json["entry"] = node.entry + 1;
  json["relation"] = node.is_strict ? "<" : "<=";
  json["threshold"] = node.threshold;
  json["then"] = write_case(node.children.at(0));
  json["else"] = write_case(node.children.at(1));
  return json;
}

StrategyCase read_case(const Json& json) {
  JsonFields fields(json);
  StrategyCase node;
  if (json.contains("witness")) node.witness = read_values(fields.get_object("witness"));
  if (json.contains("variable")) {
    node.variable = fields.get_string("variable");
    node.entry = fields.get_integer("entry", 1, 1L << 30) - 1;
    const std::string relation = fields.get_string("relation");
    if (relation != "<" && relation != "<=") throw InputError("'relation' must be < or <=");
    node.is_strict = relation == "<";
    node.threshold = fields.get_string("threshold");
    for (const char* key : {"then", "else"})
      node.children.push_back(read_case(fields.get_object(key)));
  } else {
    if (json.contains("horizon"))
      node.horizon = fields.get_integer("horizon", 0, limits::max_rounds);
    for (const Json& fact : json.contains("facts") ? fields.get_array("facts") : Json::array())
      node.facts.push_back(read_fact(fact));
  }
  fields.reject_unknown_fields();
  return node;
}

Json write_strategy(const CounterStrategy& strategy) {
  Json json{{"shows", Json::array()}};
  for (const std::size_t conclusion : strategy.conclusions) json["shows"].push_back(conclusion + 1);
  if (!strategy.index.empty()) json["index"] = strategy.index;
  json["case"] = write_case(strategy.root);
  if (strategy.tree) json["tree"] = proof::write_tree(*strategy.tree);
  if (strategy.general) json["general"] = write_general_proof(*strategy.general);
  return json;
}

CounterStrategy read_strategy(const Json& json) {
  JsonFields fields(json);
  CounterStrategy strategy{.root = read_case(fields.get_object("case"))};
  for (const std::size_t show : read_indices(fields.get_array("shows"))) {
    if (show == 0) throw InputError("the entries of 'shows' count from 1");
    strategy.conclusions.push_back(show - 1);
  }
  if (json.contains("index")) strategy.index = fields.get_string("index");
  if (json.contains("tree")) {
    strategy.tree = proof::read_tree(fields.get_object("tree"));
  } else if (json.contains("general")) {
    strategy.general = read_general_proof(fields.get_object("general"));
  }
  fields.reject_unknown_fields();
  return strategy;
}

Certificate read_certificate(const Json& json) {
  JsonFields fields(json);
  if (fields.get_string("format") != format_name) throw InputError("this is not a certificate");
  const long version = fields.get_integer("version", 1, 1L << 30);
  if (version > certificate_version)
    throw InputError(fmt::format("format version {} needs a later trilemma", version));
  Certificate certificate{fields.get_string("claim"), fields.get_string("source"),
                          parse_enum(Finding::proved, fields.get_string("verdict"))};
  if (certificate.finding != Finding::proved)
    certificate.show = fields.get_integer("show", 1, 1L << 30) - 1;
  certificate.instance = read_instance(fields.get_object("proof"));
  if (version >= 3 && json.contains("root"))
    certificate.instance.root = read_root(fields.get_object("root"));
  if (certificate.finding == Finding::proved && json.contains("tree")) {
    certificate.tree = proof::read_tree(fields.get_object("tree"));
  } else if (certificate.finding == Finding::proved && version >= 2 && json.contains("general")) {
    certificate.general = read_general_proof(fields.get_object("general"));
  }
  if (certificate.finding == Finding::refuted && version >= 3 && json.contains("strategy"))
    certificate.strategy = read_strategy(fields.get_object("strategy"));
  fields.reject_unknown_fields();
  return certificate;
}

}  // namespace

std::string_view name_of(Finding finding) {
  return finding_names.at(static_cast<std::size_t>(finding));
}

std::string to_json(const Certificate& certificate) {
  const NumericEnvironment environment;
  Json json{{"format", format_name},
            {"version", get_format_version(certificate)},
            {"claim", certificate.claim},
            {"verdict", name_of(certificate.finding)},
            {"source", certificate.source}};
  if (certificate.finding != Finding::proved) json["show"] = certificate.show + 1;
  json["proof"] = write_instance(certificate.instance);
  if (certificate.instance.root) json["root"] = write_root(*certificate.instance.root);
  if (certificate.tree) json["tree"] = proof::write_tree(*certificate.tree);
  if (certificate.general) json["general"] = write_general_proof(*certificate.general);
  if (certificate.strategy) json["strategy"] = write_strategy(*certificate.strategy);
  // Only comments and titles can contain invalid UTF-8, and they do not affect the semantics.
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Certificate parse_certificate(const Source& json) {
  const NumericEnvironment environment;
  try {
    return read_certificate(Json::parse(json.text, JsonGuard()));
  } catch (const Json::exception& error) {
    throw InputError(fmt::format("{}: {:.300}", json.name, error.what()));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", json.name, error.what()));
  }
}

}  // namespace trilemma
