#include "reports/json/games.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <ostream>
#include <utility>

#include "core/exact/numeric_environment.hpp"
#include "properties/audit/supporting_claims.hpp"
#include "reports/json/values.hpp"
#include "reports/text/audit.hpp"
#include "reports/text/continuous.hpp"
#include "reports/text/limit.hpp"
#include "reports/text/numbers.hpp"
#include "reports/text/round_table.hpp"

namespace trilemma::reports {
namespace {

/// Writes `object` with one more field, "states": [{"state": NAME, `field`: ENCLOSURE}, ...].
void write_with_states(std::ostream& out, const Json& object, const Game& game,
                       std::string_view field, const Enclosures& values, Bits bits) {
  const NumericEnvironment environment;
  write_with_list(out, object, "states", game.size(), [&](std::size_t state) {
    const auto [lo, hi] = format_decimal_bounds(values[state], bits);
    return fmt::format(R"({{"state":{},"{}":{{"lo":"{}","hi":"{}"}}}})",
                       format_compact_json(game.name(state)), field, lo, hi);
  });
}

Json serialise_round_table(const commands::RoundTable& table, Bits bits) {
  Json rows = Json::array();
  for (const commands::RoundRow& row : table.rows) {
    Json json{{"round", row.round}};
    for (const ObservableColumn& column : observable_columns)
      json[column.key] = serialise_enclosure(row.observables.*column.member, bits);
    for (std::size_t k = 0; k < row.masses.size(); ++k)
      json["states"].push_back(
          {{"state", table.state_names[k]}, {"mass", serialise_enclosure(row.masses[k], bits)}});
    rows.push_back(std::move(json));
  }
  return rows;
}

Json serialise_limit(const Game& game, const commands::LimitResult& result, Bits bits) {
  const LimitSearch& search = result.search;
  if (!search.limit) {
    return {{"decided", false},
            {"support", nullptr},
            {"rate", nullptr},
            {"reason", search.failure_reason}};
  }
  const GameLimit& limit = *search.limit;
  Json support = Json::array();
  Json masses = Json::array();
  for (std::size_t i = 0; i < limit.support.size(); ++i) {
    support.push_back(game.name(limit.support[i]));
    masses.push_back(serialise_enclosure(limit.masses[i], bits));
  }
  return {{"decided", true},
          {"support", support},
          {"masses", masses},
          {"rate", serialise_enclosure(limit.rate, bits)},
          {"C", limit.C},
          {"rho", limit.rho},
          {"from_round", limit.fact.round},
          {"owner_favourite_wins", has_maximiser_in_support(game.owner(), limit.support)},
          {"public_favourite_wins", has_maximiser_in_support(game.public_reward(), limit.support)},
          {"certificate", serialise_optional(result.certificate_path)}};
}

Json serialise_run(const commands::RunCommandResult& result) {
  Json object{{"seconds", result.seconds},
              {"K", result.pools.K.to_literal()},
              {"M", result.pools.M.to_literal()},
              {"round", result.last_round},
              {"bits", result.bits.count},
              {"working_bits", result.working_bits.count},
              {"table", serialise_table(result.input.summary)}};
  if (result.limit)
    object["limit"] = serialise_limit(result.input.game, *result.limit, result.bits);
  if (result.table) object["rounds"] = serialise_round_table(*result.table, result.bits);
  return object;
}

Json serialise_state_names(const Game& game, const std::vector<std::size_t>& states) {
  Json names = Json::array();
  for (const std::size_t x : states) names.push_back(game.name(x));
  return names;
}

Json serialise_constant_details(const Audit& audit, const AuditedConstant& constant, Bits bits) {
  Json judgements = Json::array();
  for (const ConstantAssessment& judgement : constant.assessments) {
    judgements.push_back(
        {{"outcome", name_of(judgement.outcome)},
         {"against", judgement.reference_name},
         {"ratio", judgement.ratio ? serialise_enclosure(*judgement.ratio, bits) : Json()},
         {"in_scope", judgement.outside_scope.empty()},
         {"text", format_judgement(audit, judgement)}});
  }
  return {{"caption", constant.caption},
          {"proved_claims", list_supporting_claims(constant.name)},
          {"undefined", constant.undefined},
          {"reason", constant.value ? Json() : Json(constant.reason)},
          {"judgements", judgements}};
}

Json serialise_audit(const Game& game, const Audit& audit, Bits bits) {
  Json constants = Json::object();
  Json details = Json::object();
  for (const AuditedConstant& constant : audit.constants) {
    constants[constant.name] = constant.value ? serialise_enclosure(*constant.value, bits) : Json();
    details[constant.name] = serialise_constant_details(audit, constant, bits);
  }
  const auto& attractors = audit.attractors;
  return {{"K", audit.setting.pools.K.to_literal()},
          {"M", audit.setting.pools.M.to_literal()},
          {"regime", name_of(audit.regime)},
          {"A_O", serialise_state_names(game, audit.owner_optima)},
          {"A_P", serialise_state_names(game, audit.public_optima)},
          {"constants", constants},
          {"details", details},
          {"attracting", attractors ? serialise_state_names(game, attractors->attracting) : Json()},
          {"borderline", attractors ? serialise_state_names(game, attractors->borderline) : Json()},
          {"limit", serialise_limit(game, {audit.limit}, bits)}};
}

/// For results on a continuous space.
Json serialise_bounds(const std::optional<Interval>& x) {
  return x ? serialise_enclosure(*x, {40}) : Json();
}

Json serialise_point(const Point& point) {
  Json coordinates = Json::array();
  for (const Real& coordinate : point)
    coordinates.push_back(serialise_bounds(coordinate.get_enclosure()));
  return coordinates;
}

}  // namespace

void write_json(std::ostream& out, const commands::WeightsResult& result) {
  const Json object{{"table", serialise_table(result.input.summary)},
                    {"seconds", result.seconds},
                    {"cpu_seconds", result.cpu_seconds},
                    {"K", result.pool.to_literal()},
                    {"bits", result.bits.count}};
  write_with_states(out, object, result.input.game, "H", result.weights, result.bits);
}

void write_json(std::ostream& out, const commands::RunCommandResult& result) {
  write_with_states(out, serialise_run(result), result.input.game, "mass", result.masses,
                    result.bits);
}

std::string format_summary_json(const commands::RunCommandResult& result) {
  return format_compact_json(serialise_run(result));
}

std::string format_json(const commands::AuditResult& result) {
  const NumericEnvironment environment;
  Json json;
  if (result.swept_parameter.empty()) {
    json = serialise_audit(result.input.game, result.audits.front(), result.bits);
  } else {
    json["swept"] = result.swept_parameter;
    for (const Audit& audit : result.audits)
      json["sweep"].push_back(serialise_audit(result.input.game, audit, result.bits));
  }
  json["table"] = serialise_table(result.input.summary);
  json["seconds"] = result.seconds;
  return format_indented_json(json);
}

std::string format_json(const commands::SimulateResult& result) {
  Json states = Json::array();
  for (std::size_t k = 0; k < result.certified.states.size(); ++k) {
    Json rounds = Json::array();
    for (std::size_t round_index = 0; round_index < result.certified.rounds.size(); ++round_index) {
      const ShareStatistics& band =
          result.sampled.share_statistics[k][result.certified.rounds[round_index]];
      rounds.push_back({{"round", result.certified.rounds[round_index]},
                        {"mean", band.mean},
                        {"standard_error", band.standard_error},
                        {"mean_interval", {band.mean_lo, band.mean_hi}},
                        {"band", {band.lo, band.hi}},
                        {"certified", serialise_enclosure(result.certified.masses[k][round_index],
                                                          result.bits)}});
    }
    states.push_back(
        {{"state", result.input.game.name(result.certified.states[k])}, {"rounds", rounds}});
  }
  Json leaders = Json::array();
  for (const auto& [state, count] : result.sampled.modal_state_counts) {
    leaders.push_back({{"state", result.input.game.name(state)}, {"replicates", count}});
  }
  const SamplingOptions& sampling = result.sampling;
  const Json object{{"table", serialise_table(result.input.summary)},
                    {"statistical", true},
                    {"seconds", result.seconds},
                    {"seed", sampling.seed},
                    {"replicates", result.sampled.replicates},
                    {"batch", sampling.batch_size},
                    {"first_size", sampling.initial_size},
                    {"dataset", sampling.dataset == Dataset::replaced ? "replace" : "accumulate"},
                    {"leaders", leaders},
                    {"states", states}};
  return format_compact_json(object) + "\n";
}

std::string format_json(const commands::ContinuousWeightsResult& result) {
  const NumericEnvironment environment;
  Json states = Json::array();
  for (std::size_t k = 0; k < result.points.size(); ++k) {
    states.push_back({{"state", result.space.format_point(result.points[k])},
                      {"point", serialise_point(result.points[k])},
                      {"H", serialise_bounds(result.values.weights[k])}});
  }
  const Json object{{"seconds", result.seconds},
                    {"cells", result.values.refinement.cell_count},
                    {"states", states}};
  return format_compact_json(object) + "\n";
}

std::string format_json(const commands::ContinuousRunResult& result) {
  const NumericEnvironment environment;
  const ContinuousRun& trajectory = result.trajectory;
  Json object{{"seconds", result.seconds},
              {"cells", trajectory.refinement.cell_count},
              {"centre", serialise_point(result.ball.centre)},
              {"radius", serialise_bounds(result.ball.radius.get_enclosure())},
              {"gap", serialise_bounds(result.gap)},
              {"mass_outside", serialise_bounds(trajectory.outside.back())}};
  for (long round = 0; round <= result.last_round; ++round)
    object["rounds"].push_back(
        {{"round", round}, {"mass_outside", serialise_bounds(trajectory.outside[round])}});
  for (const Interval& mass : trajectory.grid) object["grid"].push_back(serialise_bounds(mass));
  return format_compact_json(object) + "\n";
}

std::string format_json(const commands::ContinuousAuditResult& result) {
  const NumericEnvironment environment;
  Json balls = Json::array();
  for (const commands::AuditedBall& ball : result.balls) {
    balls.push_back({{"radius", serialise_bounds(ball.gaps.radius.get_enclosure())},
                     {"gap", serialise_bounds(ball.gaps.gap)},
                     {"drop", serialise_bounds(ball.gaps.drop)},
                     {"meets_eq12_and_eq13", format_buffer_outcome(ball)}});
  }
  const Json object{
      {"seconds", result.seconds},
      {"constants", {{"Delta_O", result.has_zero_gap ? serialise_bounds(Interval()) : Json()}}},
      {"no_ball_meets_eq12_and_eq13", result.has_zero_gap ? Json(true) : Json()},
      {"maximum", serialise_bounds(result.maximum)},
      {"centre", serialise_point(result.centre)},
      {"balls", balls}};
  return format_compact_json(object) + "\n";
}

}  // namespace trilemma::reports
