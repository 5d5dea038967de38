#include "properties/libraries/loader.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <set>

#include "core/claim_files/file_reader.hpp"
#include "core/claim_files/proof_script.hpp"
#include "core/exact/interpreter.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/language/input_error.hpp"
#include "core/language/limits.hpp"
#include "core/language/syntax.hpp"

namespace trilemma {

const std::map<std::string, std::string_view>& library_files();

namespace {

namespace fs = std::filesystem;

Source read_library(const std::string& name) {
  const auto found = library_files().find(name);
  if (found != library_files().end()) return {name, std::string(found->second)};
  throw InputError(fmt::format("there is no file or library named '{}'{}", name,
                               suggest_name(name, get_library_names())));
}

bool is_file_name(const std::string& name) {
  const fs::path path = fs::path(name).lexically_normal();
  std::error_code status_error;
  const bool is_file = fs::exists(path, status_error) &&
                       !(fs::is_directory(path, status_error) && library_files().contains(name));
  return is_file || path.has_extension();
}

Source read_file_or_library(const std::string& name) {
  return is_file_name(name) ? read_source(fs::path(name).lexically_normal()) : read_library(name);
}

Source resolve_import(const std::string& target, bool is_path, const Source& importer) {
  if (!is_path) return read_library(target);
  return read_source((fs::path(importer.name).parent_path() / target).lexically_normal());
}

/// Rejects constants that are too large to evaluate, such as 9^9^9^9 and p[10^15].
void check_constants(const Claim& claim) {
  const Graph& graph = claim.graph;
  Budget budget(2'000'000'000);
  Interpreter interpreter(graph, {claim.states.min_count}, budget);
  std::vector<bool> is_constant;
  const auto throw_limit_error = [&](NodeId id, const std::string& limit) {
    const auto source_text = claim.source_text.find(id);
    throw InputError(fmt::format(
        "{}:{}: in the claim '{}', {} is past the limit of {}", claim.file, claim.line, claim.name,
        source_text != claim.source_text.end() ? source_text->second : "a term", limit));
  };
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph[id];
    const bool is_arithmetic =
        node.op == Op::literal ||
        (is_pointwise(node.op) &&
         !is_one_of(node.op, {Op::binomial_cdf, Op::factorial, Op::binomial}));
    is_constant.push_back(is_arithmetic &&
                          std::all_of(node.args.begin(), node.args.end(),
                                      [&](NodeId arg) { return is_constant[arg]; }));
    if (node.op == Op::power && is_constant[id]) {
      const Real digits = abs(interpreter.evaluate_number(node.args[1]) *
                              log(abs(interpreter.evaluate_number(node.args[0]))) / log(Real(10)));
      if (less(limits::max_digits, digits).is_true())
        throw_limit_error(id, fmt::format("{} digits", limits::max_digits));
    }
    const bool is_round_or_range =
        node.op == Op::round || node.op == Op::forall_range || node.op == Op::exists_range;
    if (is_round_or_range && is_constant[node.args[1]]) {
      const Real first = node.op != Op::round && is_constant[node.args[0]]
                             ? interpreter.evaluate_number(node.args[0])
                             : 0;
      if (less(limits::max_rounds, interpreter.evaluate_number(node.args[1]) - first).is_true())
        throw_limit_error(id, fmt::format("{} rounds", limits::max_rounds));
    }
  }
}

/// Checks the constants of `claim`, of its steps and of its lemmas that are not in `visited`.
void check_constants_with_steps(const Claim& claim, std::set<const Claim*>& visited) {
  check_constants(claim.script ? claim.script->claim : claim);
  if (!claim.script) return;
  for (const ProofStep& step : claim.script->steps) {
    if (step.lemma && visited.insert(step.lemma.get()).second)
      check_constants_with_steps(*step.lemma, visited);
  }
}

std::vector<Claim> load_selected_claims(const Source& source, const ClaimFilter& filter) {
  const NumericEnvironment environment;
  std::vector<Claim> claims = read_claims(source, resolve_import, filter);
  std::set<const Claim*> visited_lemmas;
  for (const Claim& claim : claims) check_constants_with_steps(claim, visited_lemmas);
  return claims;
}

}  // namespace

std::vector<std::string> get_library_names() {
  std::vector<std::string> names;
  for (const auto& entry : library_files()) names.push_back(entry.first);
  return names;
}

std::vector<Claim> load_claims(const Source& source) { return load_selected_claims(source, {}); }

std::vector<Claim> load_claims(const std::string& file_or_library,
                               const ClaimFilter& library_filter) {
  return load_selected_claims(read_file_or_library(file_or_library),
                              is_file_name(file_or_library) ? ClaimFilter() : library_filter);
}

std::vector<std::string> list_direct_imports(const std::string& file_or_library) {
  const Source source = read_file_or_library(file_or_library);
  std::vector<std::string> names;
  for (const syntax::Import& import : syntax::parse_file(source).imports)
    names.push_back(resolve_import(import.target, import.is_path, source).name);
  return names;
}

const std::vector<Claim>& load_inequalities() {
  static const std::vector<Claim> claims = load_claims(read_library("inequalities"));
  return claims;
}

std::vector<std::string> list_imported_files(const std::string& file) {
  std::vector<std::string> files;
  try {
    read_claims(read_source(file),
                [&](const std::string& target, bool is_path, const Source& importer) {
                  Source source = resolve_import(target, is_path, importer);
                  if (is_path) files.push_back(source.name);
                  return source;
                });
  } catch (const InputError&) {
    // `load_claims` reports the error.
  }
  return files;
}

Claim pin_variable(const Claim& claim, const std::string& name, const Source& expression) {
  const NumericEnvironment environment;
  // One whole expression on one line cannot smuggle in a statement.
  syntax::parse_standalone_expression(expression);
  const std::string text = Span{&expression, 0, expression.text.size()}.get_normalized_text();
  Claim pinned = extend_claim(claim, {expression.name, fmt::format("fix    {} = {}", name, text)});
  pinned.file = claim.file;
  pinned.line = claim.line;
  check_constants(pinned);
  return pinned;
}

}  // namespace trilemma
