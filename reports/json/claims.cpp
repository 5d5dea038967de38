#include "reports/json/claims.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "certificates/coq/theory.hpp"
#include "certificates/json/witness_json.hpp"
#include "commands/shard_file.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/extensions/evaluation.hpp"
#include "properties/proof_text/certificate_text.hpp"
#include "properties/results/root_text.hpp"
#include "properties/results/strategy_text.hpp"
#include "properties/results/value_format.hpp"
#include "reports/json/values.hpp"
#include "reports/text/certificate.hpp"
#include "reports/text/paper_summary.hpp"

namespace trilemma::reports {
namespace {

Json serialise_assignments(const std::vector<Assignment>& values) {
  Json list = Json::array();
  for (const Assignment& value : values)
    list.push_back({{"name", value.name}, {"value", value.value}});
  return list;
}

Json serialise_explanation(const Explanation& explanation) {
  return {{"with", serialise_assignments(explanation.witness)},
          {"where", serialise_assignments(explanation.definitions)},
          {"at", serialise_assignments(explanation.quantifier_values)},
          {"sides", serialise_assignments(explanation.sides)},
          {"lines", explanation.lines}};
}

Json serialise_witness(const std::vector<WitnessValue>& values) {
  Json witness = Json::object();
  for (const WitnessValue& value : values) {
    witness[value.name] = write_witness_entry(value);
  }
  return witness;
}

void add_choice_order(Json& json, const Claim& claim) {
  if (const std::string text = describe_choice_order(claim); !text.empty())
    json["choice_order"] = text;
}

void add_witness_index(Json& json, const Explanation& explanation) {
  if (!explanation.index.empty()) json["witness_index"] = explanation.index;
}

void add_evidence(Json& json, const std::optional<Evidence>& evidence) {
  json["certificate"] = evidence && evidence->path ? Json(evidence->path->string()) : Json();
  const bool has_witness = evidence && evidence->verified.finding() != Finding::proved;
  json["witness"] = has_witness ? serialise_witness(evidence->explanation.values) : Json();
  if (evidence && evidence->verified.certificate().general)
    json["unused_hypotheses"] = list_unused_hypotheses(evidence->verified);
  if (!has_witness) return;
  const IndexSizes& index_sizes = evidence->verified.certificate().instance.index_sizes;
  for (std::size_t k = 0; k < index_sizes.size(); ++k)
    json["index_sizes"][evidence->verified.get_claim().index_sets[k].name] = index_sizes[k];
  json["unbounded"] = evidence->verified.certificate().instance.unbounded;
  add_witness_index(json, evidence->explanation);
  if (const auto& root = evidence->verified.certificate().instance.root)
    json["root_of"] = list_root_terms(*root);
  json["explanation"] = serialise_explanation(evidence->explanation);
  if (!evidence->explanation.suggestion.empty())
    json["suggestion"] = evidence->explanation.suggestion;
}

Json serialise_conclusion(const ShowResult& show) {
  const TrialStatistics& statistics = show.trial_statistics;
  Json json{
      {"label", show.label},
      {"text", show.text},
      {"verdict", name_of(show.verdict())},
      {"trials", statistics.trials},
      {"passed", statistics.passed},
      {"trivial", statistics.trivial},
      {"unconfirmed", statistics.unconfirmed},
      {"undecided", statistics.undecided},
      {"rejected", statistics.rejected},
      {"units", statistics.unit_count},
      {"horizon", statistics.horizon},
      {"closest_margin", statistics.closest_margin <= 1 ? Json(statistics.closest_margin) : Json()},
      {"strictest_hypothesis", statistics.most_rejecting_hypothesis},
      {"replayed", show.replayed}};
  for (const auto& [text, value] : statistics.closest_sides)
    json["closest_sides"].push_back({{"text", text}, {"value", value}});
  for (const auto& [text, count, required_count] : statistics.guards)
    json["guards"].push_back({{"text", text}, {"count", count}, {"required", required_count}});
  if (const std::string reason = show.get_reason(); !reason.empty()) json["reason"] = reason;
  if (show.verdict() == Verdict::undecided && !show.undecided_instance.empty())
    json["undecided_instance"] = serialise_witness(show.undecided_instance);
  if (!show.proof_failure_reason.empty()) {
    json["proved_part"] = show.proved_subdomain.empty() ? Json() : Json(show.proved_subdomain);
    json["proof_obstacle"] = show.proof_failure_reason;
  }
  add_evidence(json, show.evidence);
  if (show.max_violation) json["worst"] = serialise_explanation(show.max_violation->explanation);
  if (!show.large_pools.pools.empty()) {
    Json& large_pools_json = json["large_pools"] = {{"pools", show.large_pools.pools},
                                                    {"verdict", name_of(show.large_pools.verdict)},
                                                    {"passed", show.large_pools.passed_count}};
    add_evidence(large_pools_json, show.large_pools.evidence);
  }
  return json;
}

Json serialise_step(const StepResult& step) {
  Json json{{"kind", name_of(step.kind)},
            {"label", step.label},
            {"text", step.text},
            {"status", name_of(step.get_status())},
            {"passed", step.passed_count}};
  if (step.get_status() == StepResult::Status::untested && !step.untested_reason.empty())
    json["reason"] = step.untested_reason;
  add_evidence(json, step.evidence);
  return json;
}

Json serialise_paper_summary(const PaperSummary& summary) {
  Json results = Json::array();
  for (const ResultSummary& result : summary.results) {
    Json readings = Json::array();
    for (const auto& [checked, description] : result.readings) {
      readings.push_back({{"name", checked->claim.name},
                          {"reading", description},
                          {"verdict", name_of(checked->result.verdict())}});
    }
    results.push_back(
        {{"name", result.checked->claim.name},
         {"status", name_of(result.result_status)},
         {"hypothesis", result.added_hypothesis.empty() ? Json() : Json(result.added_hypothesis)},
         {"large_pools", result.large_pools ? Json(name_of(*result.large_pools)) : Json()},
         {"first_false_steps", list_claim_names(result.first_false_steps)},
         {"unsettled_steps", list_claim_names(result.open_steps)},
         {"readings", readings}});
  }
  Json omitted = Json::array();
  for (const auto& [parent, step, reason] : summary.omitted)
    omitted.push_back({{"under", parent->claim.name}, {"step", step}, {"reason", reason}});
  return {{"results", results}, {"not_stated", omitted}};
}

Json serialise_claims(std::uint64_t seed, const std::vector<CheckedClaim>& checked) {
  Json claims = Json::array();
  for (const CheckedClaim& entry : checked) {
    const Claim& claim = entry.claim;
    const ClaimResult& result = entry.result;
    Json json{{"name", claim.name},
              {"title", claim.title},
              {"file", claim.file},
              {"line", claim.line},
              {"verdict", name_of(result.verdict())},
              {"expect", name_of(claim.expect)},
              {"met", entry.get_expectation_status() == ExpectationStatus::met},
              {"trials", result.get_trial_count()},
              {"seconds", result.seconds},
              {"needs", claim.needs}};
    const auto theorem = coq::find_claim_theorem(claim);
    json["coq_theorem"] = theorem ? Json(*theorem) : Json();
    add_choice_order(json, claim);
    const ShowResult& deciding_show = result.deciding();
    // The proof of one conclusion is not the certificate of the claim.
    add_evidence(json, deciding_show.is_proved_separately ? std::nullopt : deciding_show.evidence);
    for (const ShowResult& show : result.shows) json["shows"].push_back(serialise_conclusion(show));
    for (std::size_t i = 0; i < std::min(result.shows.size(), claim.conclusions.size()); ++i) {
      if (!claim.conclusions[i].expect) continue;
      json["shows"][i]["expect"] = name_of(*claim.conclusions[i].expect);
      json["shows"][i]["met"] = true;
    }
    for (const UnmetExpectation& unmet : result.find_unmet_expectations(claim)) {
      if (unmet.is_conclusion_level) json["shows"][unmet.show_index]["met"] = false;
    }
    for (const StepResult& step : result.steps) json["steps"].push_back(serialise_step(step));
    if (const auto& goal = result.open_goal) {
      json["open_goal"] = {{"reason", get_reason_name(goal->reason)},
                           {"statement", goal->statement},
                           {"goal", goal->detail},
                           {"suggested_steps", goal->suggested_steps},
                           {"advice", get_advice(goal->reason)}};
    }
    claims.push_back(std::move(json));
  }
  return {{"seed", seed},
          {"claims", claims},
          {"summary", serialise_paper_summary(summarise_paper(checked))}};
}

Json serialise_number(const Real& x) {
  Json json{{"value", format_value(x, Type::number, eval_digits)}};
  if (x.is_exact()) json["exact"] = x.to_literal();
  if (x.has_value()) json.update(serialise_enclosure(x.get_enclosure(), {64}));
  return json;
}

Json serialise_value(const Value& value, Type type) {
  if (type == Type::number) return serialise_number(std::get<Real>(value));
  Json json{{"value", format_value(value, type, eval_digits)}};
  if (type != Type::formula && is_exact(value)) {
    json["exact"] =
        type == Type::function ? Json(to_literals(value, type)) : Json(to_literals(value, type)[0]);
  }
  if (type == Type::function) {
    for (const Real& entry : std::get<Function>(value))
      json["entries"].push_back(serialise_number(entry));
  }
  return json;
}

void add_table(Json& json, const std::optional<TableSummary>& table) {
  if (table) json["table"] = serialise_table(*table);
}

/// Null if the claim does not depend on states.
Json serialise_state_counts(const Claim& claim) {
  if (!claim.uses_states) return nullptr;
  const auto& [min, max] = claim.states;
  return {{"min", min}, {"max", max ? Json(*max) : Json()}};
}

Json serialise_proof_text(const ProofText& text) {
  Json json{{"lines", Json::array()},
            {"axioms", Json::array()},
            {"hypotheses", Json::array()},
            {"notes", text.notes}};
  for (const auto& [depth, number, sentence] : text.lines) {
    json["lines"].push_back(
        {{"depth", depth}, {"number", number > 0 ? Json(number) : Json()}, {"text", sentence}});
  }
  for (const auto& [name, statement] : text.axioms)
    json["axioms"].push_back({{"name", name}, {"text", statement}});
  for (const auto& [name, statement] : text.hypotheses)
    json["hypotheses"].push_back({{"name", name}, {"text", statement}});
  return json;
}

/// Explains each proof once: in its claim, or in its conclusion if that is proved separately.
void add_proof_texts(Json& json, const std::vector<CheckedClaim>& checked) {
  for (std::size_t i = 0; i < checked.size(); ++i) {
    Json& claim = json["claims"][i];
    const std::vector<ShowResult>& shows = checked[i].result.shows;
    for (std::size_t k = 0; k < shows.size(); ++k) {
      Json& owner = shows[k].is_proved_separately ? claim["shows"][k] : claim;
      if (shows[k].verdict() == Verdict::proved && !owner.contains("proof_text"))
        owner["proof_text"] = serialise_proof_text(explain_proof(shows[k].evidence->verified));
    }
  }
}

Json serialise_verification(const commands::FileVerification& file) {
  Json json{{"path", file.path.string()}, {"accepted", file.accepted.has_value()}};
  if (!file.accepted) {
    json["reason"] = file.rejection_reason;
    return json;
  }
  const commands::AcceptedCertificate& accepted = *file.accepted;
  json.update({{"claim", accepted.claim.name},
               {"verdict", name_of(accepted.finding)},
               {"source", accepted.source},
               {"witness", serialise_witness(accepted.explanation.values)}});
  add_choice_order(json, accepted.claim);
  add_witness_index(json, accepted.explanation);
  if (!accepted.explanation.suggestion.empty())
    json["suggestion"] = accepted.explanation.suggestion;
  if (accepted.finding == Finding::proved)
    json["states_covered"] = serialise_state_counts(accepted.claim);
  if (!accepted.unused_hypotheses.empty()) json["unused_hypotheses"] = accepted.unused_hypotheses;
  if (const auto& coq = file.coq) {
    json["coq"] = {{"status", name_of(coq->status)},
                   {"reason", coq->reason},
                   {"theorem", coq->theorem},
                   {"assumptions", coq->assumptions},
                   {"seconds", coq->seconds}};
  }
  return json;
}

}  // namespace

std::string format_json(const commands::CheckCommandResult& result) {
  Json json = serialise_claims(result.claims.seed, result.claims.checked);
  add_table(json, result.claims.table);
  if (result.shard) {
    commands::add_shard_fields(json, *result.shard, result.claims);
  } else {
    add_proof_texts(json, result.claims.checked);
  }
  return format_indented_json(json);
}

std::string format_json(const commands::MergeResult& result) {
  Json json = serialise_claims(result.claims.seed, result.claims.checked);
  add_proof_texts(json, result.claims.checked);
  json["shards"] = {{"count", result.shard_count},
                    {"missing", result.missing_shards},
                    {"repeated", result.repeated_shards}};
  add_table(json, result.claims.table);
  return format_indented_json(json);
}

std::string format_json(const commands::TightenResult& result) {
  const NumericEnvironment environment;
  const ConstantBracket& bracket = result.bracket;
  Json json{
      {"refuted_at",
       bracket.refuted ? Json(Json::parse(bracket.refuted->value).get<double>()) : Json()},
      {"holds_at", bracket.holds ? Json(Json::parse(bracket.holds->value).get<double>()) : Json()},
      {"holds_by", bracket.holds ? Json(name_of(bracket.holds->result.verdict())) : Json()},
      {"sharp", bracket.is_tight},
      {"unbounded", bracket.is_unbounded()},
      {"limit", bracket.edge && !bracket.is_unbounded() ? Json(bracket.edge->value) : Json()},
      {"edge", bracket.edge ? Json(bracket.edge->name) : Json()},
      {"values_tried", bracket.probe_count},
      {"seed", result.seed},
      {"seconds", result.seconds}};
  for (const auto& [key, probe] :
       {std::pair{"refuted", &bracket.refuted}, {"holds", &bracket.holds}}) {
    json[key] =
        *probe ? serialise_claims(result.seed, {{(*probe)->claim, (*probe)->result}})["claims"][0]
               : Json();
  }
  json["certificate"] = bracket.refuted ? json["refuted"]["certificate"] : Json();
  add_table(json, result.table);
  return format_indented_json(json);
}

std::string format_json(const commands::VerifyResult& result) {
  Json files = Json::array();
  for (const commands::FileVerification& file : result.files)
    files.push_back(serialise_verification(file));
  return format_indented_json({{"certificates", files}});
}

std::string format_json(const commands::ExplainResult& result) {
  Json json = serialise_verification(result.file);
  if (result.proof) json["proof_text"] = serialise_proof_text(*result.proof);
  if (result.file.accepted && result.file.accepted->finding != Finding::proved)
    json["explanation"] = serialise_explanation(result.file.accepted->explanation);
  return format_indented_json(json);
}

std::string format_json(const commands::EvalResult& result) {
  const NumericEnvironment environment;
  return format_indented_json(serialise_value(result.value, result.type));
}

std::string format_json(const commands::ExportResult& result) {
  return format_indented_json(
      {{"claim", result.claim_name}, {"theorem", result.theorem_name}, {"coq", result.coq_source}});
}

std::string format_json(const commands::ListResult& result) {
  Json libraries = Json::array();
  for (const commands::ListedLibrary& library : result.libraries) {
    Json claims = Json::array();
    for (const Claim& claim : library.claims) {
      claims.push_back({{"name", claim.name},
                        {"title", claim.title},
                        {"line", claim.line},
                        {"expect", name_of(claim.expect)},
                        {"needs", claim.needs},
                        {"source", claim.source}});
    }
    libraries.push_back({{"name", library.name}, {"claims", claims}});
  }
  return format_indented_json({{"libraries", libraries}});
}

}  // namespace trilemma::reports
