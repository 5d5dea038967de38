#include "commands/shard_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "certificates/json/witness_json.hpp"
#include "commands/option_values.hpp"
#include "commands/output_file.hpp"
#include "core/claim_files/conclusion_claim.hpp"
#include "core/claim_files/file_reader.hpp"
#include "core/claim_files/step_claim.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"

namespace trilemma::commands {
namespace {

Json serialise_input(const CampaignInput& input) {
  Json json{{"absolute_path", input.absolute_path.string()},
            {"relative_path", input.relative_path.string()},
            {"checksum", input.checksum}};
  if (input.claim_patterns) json["claim_patterns"] = *input.claim_patterns;
  return json;
}

CampaignInput read_campaign_input(const Json& json) {
  CampaignInput input{.absolute_path = json.at("absolute_path").get<std::string>(),
                      .relative_path = json.at("relative_path").get<std::string>(),
                      .checksum = json.at("checksum").get<std::string>()};
  if (json.contains("claim_patterns"))
    input.claim_patterns = json.at("claim_patterns").get<std::vector<std::string>>();
  return input;
}

TableSummary read_table_summary(const Json& json) {
  const auto get_optional = [&json](const char* key) {
    return json.at(key).is_null() ? std::nullopt : std::optional(json.at(key).get<std::string>());
  };
  return {.source = json.at("source").get<std::string>(),
          .state_count = json.at("state_count").get<std::size_t>(),
          .columns = json.at("columns").get<std::vector<std::string>>(),
          .name = get_optional("name"),
          .owner = json.at("owner").get<std::string>(),
          .public_reward = get_optional("public"),
          .initial = get_optional("initial")};
}

Json serialise_certificate(const std::optional<Evidence>& evidence) {
  return evidence ? Json(to_json(evidence->verified.certificate())) : Json();
}

std::optional<Evidence> verify_evidence(const Json& text, const Claim& claim, std::size_t show,
                                        Budget& budget) {
  if (text.is_null()) return std::nullopt;
  const Certificate certificate = parse_certificate({claim.name, text.get<std::string>()});
  const bool is_proof = certificate.finding == Finding::proved;
  const auto single_claim = is_proof && certificate.source != claim.source
                                ? make_conclusion_claim(claim, show)
                                : std::nullopt;
  if (certificate.source != (single_claim ? single_claim->source : claim.source) ||
      (!is_proof && certificate.show != show))
    throw Rejected("it is about another statement");
  return make_evidence(verify(certificate, budget), budget.get_deadline());
}

/// A draft is serialised in the format of a certificate, although its tree has open leaves.
Json serialise_draft(const Claim& claim, const UncheckedProof& draft) {
  return {
      {"has_example", draft.example.has_value()},
      {"certificate", trilemma::to_json({claim.name, claim.source, Finding::proved, 0,
                                         draft.example.value_or(InstanceProof{}), draft.tree})}};
}

UncheckedProof read_draft(const Json& json, const Claim& claim, long shard_count) {
  Certificate certificate =
      parse_certificate({claim.name, json.at("certificate").get<std::string>()});
  if (!certificate.tree) throw InputError("a draft has no tree");
  UncheckedProof draft{.tree = std::move(*certificate.tree), .shard_count = shard_count};
  if (json.at("has_example").get<bool>()) draft.example = std::move(certificate.instance);
  return draft;
}

long read_count(const Json& object, const char* name) {
  // Below this bound, the sum over all shards fits in a long.
  const Json& value = object.at(name);
  if (!value.is_number_unsigned() || value > std::numeric_limits<long>::max() / Shard::max_count)
    throw InputError(fmt::format("'{}' is not a count", name));
  return value.get<long>();
}

TrialStatistics read_trial_statistics(const Json& show) {
  const auto get_count = [&](const char* name) { return read_count(show, name); };
  const Json& margin = show.at("closest_margin");
  TrialStatistics statistics{
      .trials = get_count("trials"),
      .passed = get_count("passed"),
      .trivial = get_count("trivial"),
      .unconfirmed = get_count("unconfirmed"),
      .undecided = get_count("undecided"),
      .rejected = get_count("rejected"),
      .closest_margin = margin.is_null() ? INFINITY : margin.get<double>(),
      .horizon = get_count("horizon"),
      .most_rejecting_hypothesis = show.at("strictest_hypothesis").get<std::string>(),
      .unit_count = get_count("units")};
  for (const Json& guard : show.value("guards", Json::array())) {
    statistics.guards.push_back({guard.at("text").get<std::string>(), read_count(guard, "count"),
                                 read_count(guard, "required")});
  }
  for (const Json& side : show.value("closest_sides", Json::array()))
    statistics.closest_sides.push_back(
        {side.at("text").get<std::string>(), side.at("value").get<double>()});
  return statistics;
}

/// The values in the order of their declarations, whatever the order of the keys of `json`.
std::vector<WitnessValue> read_undecided_instance(const Json& json, const Claim& claim) {
  std::vector<WitnessValue> values;
  for (const Variable& variable : claim.variables) {
    if (!json.contains(variable.name)) continue;
    values.push_back(read_witness_entry(variable.name, json.at(variable.name)));
  }
  return values;
}

/// The verdict `refuted` requires a certificate in which the pools are unbounded.
LargePoolResult read_large_pools(const Json& json, const Evidence& main_evidence,
                                 std::optional<Evidence> large_pool_evidence) {
  LargePoolResult large_pools{.pools = json.at("pools").get<std::vector<std::string>>(),
                              .passed_count = json.at("passed").get<long>()};
  const Certificate& certificate =
      (large_pool_evidence ? *large_pool_evidence : main_evidence).verified.certificate();
  const auto is_unbounded = [&](const std::string& pool) {
    return certificate.instance.is_unbounded(pool);
  };
  for (const Verdict verdict : {Verdict::passed, Verdict::vacuous}) {
    if (json.at("verdict") == std::string(name_of(verdict))) large_pools.verdict = verdict;
  }
  if (certificate.finding == Finding::refuted &&
      std::ranges::all_of(large_pools.pools, is_unbounded)) {
    large_pools.verdict = Verdict::refuted;
    large_pools.evidence = std::move(large_pool_evidence);
  }
  return large_pools;
}

OpenGoal read_open_goal(const Json& json) {
  const auto reason = parse_reason_name(json.at("reason").get<std::string>());
  if (!reason) throw InputError("the reason of an open goal is unknown");
  return {*reason, json.at("statement").get<std::string>(), json.at("goal").get<std::string>(),
          json.at("suggested_steps").get<std::vector<std::string>>()};
}

/// Restores what confirm_proved_steps needs. Without it, no step of `checked` stays proved.
void read_step_attempt(const Json& json, CheckedClaim& checked) {
  checked.result.step_attempt = {read_count(json, "max_steps"),
                                 json.at("seed").get<std::uint64_t>()};
  const auto lemma_sources = json.at("lemmas").get<std::vector<std::string>>();
  try {
    Claim& claim = checked.claim;
    claim.script = read_claim_with_lemmas({claim.file, claim.source}, lemma_sources).script;
  } catch (const InputError&) {
    // The verdict does not depend on the steps.
  }
}

/// `is_proved` is unconfirmed until finalise_merged_result.
StepResult read_step_result(const Json& json, const Claim& claim, Budget& budget) {
  StepResult step{.label = json.at("label").get<std::string>(),
                  .text = json.at("text").get<std::string>(),
                  .is_proved = json.at("status") == "proved",
                  .passed_count = read_count(json, "passed"),
                  .untested_reason = json.value("reason", "")};
  for (const ProofStep::Kind kind : {ProofStep::Kind::lemma, ProofStep::Kind::threshold}) {
    if (json.at("kind") == std::string(name_of(kind))) step.kind = kind;
  }
  if (const Json& certificate = json.at("certificates").at(0); !certificate.is_null()) {
    step.evidence = verify_evidence(certificate, make_step_claim(claim, step.text),
                                    claim.conclusions.size(), budget);
  }
  const std::string status = json.at("status").get<std::string>();
  if (status != name_of(step.get_status()) ||
      (step.evidence && step.evidence->verified.finding() == Finding::proved))
    throw Rejected(fmt::format("nothing supports the status '{:.20}' of a step", status));
  return step;
}

CheckedClaim read_checked_claim(const Json& json, long shard_count, Budget& budget) {
  CheckedClaim checked{
      read_claim({json.at("file").get<std::string>(), json.at("source").get<std::string>()})};
  Claim& claim = checked.claim;
  claim.line = json.at("line").get<int>();
  checked.result.seconds = json.at("seconds").get<double>();
  for (std::size_t i = 0; i < claim.conclusions.size(); ++i) {
    const Json& show_json = json.at("shows").at(i);
    const Json& certificates = show_json.at("certificates");
    ShowResult show{claim.conclusions[i].label, claim.conclusions[i].text,
                    read_trial_statistics(show_json),
                    verify_evidence(certificates.at(0), claim, i, budget)};
    // A reason that follows from the counts may not hold for their sum over all shards.
    if (const std::string reason = show_json.value("reason", "");
        show_json.at("verdict") == "undecided" && reason != show.get_reason())
      show.undecided_reason = reason;
    show.undecided_instance =
        read_undecided_instance(show_json.value("undecided_instance", Json::object()), claim);
    show.is_proved_separately =
        show.evidence && show.evidence->verified.certificate().source != claim.source;
    const std::string verdict = show_json.at("verdict").get<std::string>();
    if (verdict != name_of(show.verdict()))
      throw Rejected(fmt::format("nothing supports the verdict '{:.20}'", verdict));
    if (has_counterexample(show) && show_json.contains("large_pools")) {
      show.large_pools = read_large_pools(show_json.at("large_pools"), *show.evidence,
                                          verify_evidence(certificates.at(1), claim, i, budget));
    }
    if (certificates.size() > 2)
      show.max_violation = verify_evidence(certificates[2], claim, i, budget);
    show.proof_failure_reason = show_json.value("proof_obstacle", "");
    checked.result.shows.push_back(std::move(show));
  }
  for (const Json& step : json.value("steps", Json::array()))
    checked.result.steps.push_back(read_step_result(step, claim, budget));
  if (json.contains("step_attempt")) read_step_attempt(json["step_attempt"], checked);
  if (json.contains("open_goal")) checked.result.open_goal = read_open_goal(json["open_goal"]);
  if (json.contains("draft"))
    checked.result.unchecked_proof = read_draft(json["draft"], claim, shard_count);
  return checked;
}

Json parse_shard_json(const std::string& text) {
  // The files nest 8 deep. Copying or printing a far deeper value would overflow the stack.
  return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 32) throw InputError("it is nested too deeply");
    return true;
  });
}

/// Independent of the layout, which differs between the file and the output of --json.
std::string compute_shard_checksum(Json results) {
  results.erase("checksum");
  return compute_checksum(results.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace

void add_shard_fields(Json& json, const ShardMetadata& metadata, const ClaimResults& results) {
  const std::vector<CheckedClaim>& checked = results.checked;
  Json inputs = Json::array();
  for (const CampaignInput& input : metadata.inputs) inputs.push_back(serialise_input(input));
  json["shard"] = {{"share", metadata.shard.format_name()},
                   {"complete", !results.is_interrupted},
                   {"inputs", inputs},
                   {"settings",
                    {{"version", TRILEMMA_VERSION},
                     {"prove", metadata.prove},
                     {"trials", metadata.trials ? Json(*metadata.trials) : Json()},
                     {"time", metadata.seconds ? Json(*metadata.seconds) : Json()}}}};
  if (metadata.no_prove) json["shard"]["settings"]["no_prove"] = true;
  for (std::size_t i = 0; i < checked.size(); ++i) {
    Json& claim = json["claims"][i];
    claim["source"] = checked[i].claim.source;
    if (const auto& attempt = checked[i].result.step_attempt) {
      claim["step_attempt"] = {{"max_steps", attempt->max_steps},
                               {"seed", attempt->seed},
                               {"lemmas", list_lemma_sources(checked[i].claim)}};
    }
    if (const auto& draft = checked[i].result.unchecked_proof)
      claim["draft"] = serialise_draft(checked[i].claim, *draft);
    for (std::size_t k = 0; k < checked[i].result.shows.size(); ++k) {
      const ShowResult& show = checked[i].result.shows[k];
      claim["shows"][k]["certificates"] = Json::array(
          {serialise_certificate(show.evidence), serialise_certificate(show.large_pools.evidence),
           serialise_certificate(show.max_violation)});
    }
    for (std::size_t k = 0; k < checked[i].result.steps.size(); ++k) {
      claim["steps"][k]["certificates"] =
          Json::array({serialise_certificate(checked[i].result.steps[k].evidence)});
    }
  }
  json["checksum"] = compute_shard_checksum(json);
}

bool is_unedited_shard(const std::string& content) {
  try {
    const Json json = parse_shard_json(content);
    if (json.contains("checksum")) return json.at("checksum") == compute_shard_checksum(json);
    return json.at("shard").contains("share") && json.at("claims").is_array();
  } catch (const Json::exception&) {
    return false;
  } catch (const InputError&) {
    return false;
  }
}

ShardResults load_shard(const InputFile& file, Budget& budget) {
  const Source source = file.read_content();
  ShardResults results{source.name};
  const auto make_format_error = [&](const std::exception& error) {
    return InputError(
        fmt::format("{} is not the result of check --shard: {:.300}", source.name, error.what()));
  };
  std::string claim_name;
  try {
    const Json json = parse_shard_json(source.text);
    const Json& shard = json.at("shard");
    results.shard = parse_shard(shard.at("share").get<std::string>());
    results.seed = json.at("seed").get<std::uint64_t>();
    // nlohmann::json sorts its keys, so a tool that reorders them causes no mismatch.
    results.settings = nlohmann::json(shard.at("settings")).dump();
    results.is_complete = shard.at("complete").get<bool>();
    for (const Json& input : shard.value("inputs", std::vector<Json>()))
      results.inputs.push_back(read_campaign_input(input));
    if (json.contains("table")) results.table = read_table_summary(json.at("table"));
    for (const Json& claim : json.at("claims")) {
      claim_name = claim.at("name").get<std::string>();
      results.checked.push_back(read_checked_claim(claim, results.shard.count, budget));
    }
    if (results.checked.empty()) throw InputError("it has no claim");
  } catch (const Json::exception& error) {
    throw make_format_error(error);
  } catch (const InputError& error) {
    throw make_format_error(error);
  } catch (const Rejected& error) {
    throw Rejected(fmt::format("{}: {}: {}", source.name, claim_name, error.what()));
  }
  return results;
}

}  // namespace trilemma::commands
