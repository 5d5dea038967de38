#include <fmt/format.h>

#include <memory>
#include <utility>

#include "commands/plot_data.hpp"
#include "python/native/call.hpp"
#include "reports/ci/messages.hpp"
#include "reports/html/check_page.hpp"
#include "reports/json/claims.hpp"
#include "reports/output_files.hpp"
#include "reports/text/certificate.hpp"
#include "reports/text/check.hpp"

namespace trilemma::python {
namespace {

using commands::ClaimResults;
using commands::Context;
using SharedResults = std::shared_ptr<const ClaimResults>;

Output::Renderer make_constant_renderer(std::string text) {
  return [text = std::move(text)](const Context&) { return text; };
}

commands::InputFile get_input_file(const Request& request, const std::string& name) {
  const auto text = request.texts.find(name);
  if (text == request.texts.end()) return {name};
  return {name, text->second};
}

commands::InputFile get_certificate_file(const Request& request) {
  return get_input_file(request, request.arguments.get_text("CERTIFICATE").value());
}

commands::SearchOptions make_search_options(const Request& request) {
  commands::SearchOptions options = commands::parse_search_arguments(request.arguments);
  options.claim_sources = request.arguments.get_values("CLAIMS");
  options.claim_texts = request.texts;
  options.output_directory = request.arguments.get_text("--out").value_or("");
  if (request.game) options.game = *request.game;
  return options;
}

std::string render_results_page(const ClaimResults& results, const Context& context) {
  return reports::render_check_page(results,
                                    commands::compute_check_plot_data(results, {}, context));
}

Output make_claim_output(const SharedResults& results, const CheckedClaim& checked) {
  Output output;
  // Each renderer holds `results`, which owns `checked`.
  output.renderers["text"] = [results, &checked](const Context&) {
    return reports::format_checked_claim(checked);
  };
  output.renderers["html"] = [results, &checked](const Context& context) {
    return render_results_page({results->seed, {checked}, results->table}, context);
  };
  if (checked.get_expectation_status() != ExpectationStatus::met)
    output.renderers["failure"] = make_constant_renderer(reports::format_failure_title(checked));
  const auto add_certificate = [&](const std::string& path,
                                   const std::optional<Evidence>& evidence) {
    if (!evidence) return;
    output.renderers[path + "/certificate"] = [results, &evidence](const Context&) {
      return to_json(evidence->verified.certificate());
    };
  };
  const ClaimResult& result = checked.result;
  if (!result.deciding().is_proved_separately) add_certificate("", result.deciding().evidence);
  for (std::size_t i = 0; i < result.shows.size(); ++i) {
    add_certificate(fmt::format("/shows/{}", i), result.shows[i].evidence);
    add_certificate(fmt::format("/shows/{}/large_pools", i), result.shows[i].large_pools.evidence);
  }
  for (std::size_t i = 0; i < result.steps.size(); ++i)
    add_certificate(fmt::format("/steps/{}", i), result.steps[i].evidence);
  return output;
}

Output make_results_output(std::string json, ClaimResults claims, const Context& context) {
  const auto results = std::make_shared<const ClaimResults>(std::move(claims));
  Output output;
  output.renderers["json"] = make_constant_renderer(std::move(json));
  output.renderers["text"] = [results](const Context&) {
    return reports::format_claim_results(*results);
  };
  output.renderers["html"] = [results](const Context& page_context) {
    return render_results_page(*results, page_context);
  };
  output.renderers["markdown"] = [results](const Context&) {
    return reports::render_referee_notes(*results, reports::ReportFormat::markdown);
  };
  output.renderers["latex"] = [results](const Context&) {
    return reports::render_referee_notes(*results, reports::ReportFormat::latex);
  };
  for (const CheckedClaim& checked : results->checked) {
    output.claims.push_back(make_claim_output(results, checked));
    if (!checked.save_error.empty())
      commands::invoke_callback(context.on_warning, checked.save_error);
  }
  return output;
}

Output call_check(const Request& request, const Context& context) {
  const auto shard = request.arguments.get_text("--shard");
  auto result =
      commands::run_check({make_search_options(request), request.arguments.has_option("--prove"),
                           shard ? std::optional(commands::parse_shard(*shard)) : std::nullopt},
                          context);
  // The caller discards the result of a cancelled call, and explaining its proofs takes time.
  if (result.claims.is_interrupted) throw OutOfBudget();
  std::string json = reports::format_json(result);
  return make_results_output(std::move(json), std::move(result.claims), context);
}

Output call_merge(const Request& request, const Context& context) {
  const commands::Arguments& arguments = request.arguments;
  // The shards were started by the call that merges them, so none is stale.
  commands::MergeOptions options{.output_directory = arguments.get_text("--out").value_or(""),
                                 .allow_stale = true,
                                 .force = arguments.has_option("--force"),
                                 .limits = arguments.get_limits()};
  for (const std::string& name : arguments.get_values("SHARDS"))
    options.shards.push_back(get_input_file(request, name));
  auto result = commands::run_merge(options, context);
  if (const std::string warnings = reports::format_shard_warnings(result); !warnings.empty())
    commands::invoke_callback(context.on_warning, warnings);
  std::string json = reports::format_json(result);
  return make_results_output(std::move(json), std::move(result.claims), context);
}

/// The output's claims are the side that is refuted and the side that holds, if they exist.
Output call_tighten(const Request& request, const Context& context) {
  const auto result = commands::run_tighten(
      {make_search_options(request), request.arguments.get_text("--constant").value()}, context);
  if (result.save_error) commands::invoke_callback(context.on_warning, *result.save_error);
  ClaimResults sides{.seed = result.seed, .table = result.table};
  for (const auto* probe : {&result.bracket.refuted, &result.bracket.holds}) {
    if (*probe) sides.checked.push_back({(*probe)->claim, (*probe)->result});
  }
  Output output = make_results_output(reports::format_json(result), std::move(sides), context);
  output.renderers["text"] = make_constant_renderer(reports::format_tighten(result));
  return output;
}

Output call_list(const Request& request, const Context& /*context*/) {
  const auto result = commands::run_list({request.arguments.get_values("CLAIMS")});
  return {{{"json", make_constant_renderer(reports::format_json(result))}}};
}

Output call_verify(const Request& request, const Context& context) {
  const commands::ResourceLimits limits = request.arguments.get_limits();
  const commands::CommandScope scope(limits, context);
  const auto file = commands::verify_file(get_certificate_file(request), limits);
  if (!file.accepted) throw Rejected(file.rejection_reason);
  return {{{"json", make_constant_renderer(reports::format_json(commands::VerifyResult{{file}}))},
           {"text", make_constant_renderer(reports::format_verification(file))}}};
}

Output call_eval(const Request& request, const Context& context) {
  const auto result =
      commands::run_eval({get_certificate_file(request), request.arguments.get_text("EXPR").value(),
                          request.arguments.get_limits()},
                         context);
  return {{{"json", make_constant_renderer(reports::format_json(result))},
           {"text", make_constant_renderer(reports::format_eval(result))}}};
}

Output call_export(const Request& request, const Context& context) {
  auto result = commands::run_export(
      {get_certificate_file(request), request.arguments.get_limits()}, context);
  return {{{"text", make_constant_renderer(std::move(result.coq_source))}}};
}

}  // namespace

std::map<std::string, Call> list_claim_calls() {
  return {{"check", call_check},  {"merge", call_merge},   {"tighten", call_tighten},
          {"list", call_list},    {"verify", call_verify}, {"eval", call_eval},
          {"export", call_export}};
}

}  // namespace trilemma::python
