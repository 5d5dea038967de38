#include "commands/repairs.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma::commands {
namespace {

constexpr std::string_view repair_marker = "in place of ";

/// "Theorems 1 and 2" gives "Theorem 1" and "Theorem 2".
std::vector<std::string> list_replaced_labels(const std::string& label) {
  const std::size_t marker = label.find(repair_marker);
  if (marker == std::string::npos) return {};
  const std::string target = label.substr(marker + repair_marker.size());
  std::vector<std::string> labels{target};
  std::istringstream words(target);
  std::string noun;
  if (!(words >> noun) || !noun.ends_with('s')) return labels;
  noun.back() = ' ';
  for (std::string word; words >> word;) {
    if (word.ends_with(',')) word.pop_back();
    if (word != "and") labels.push_back(noun + word);
  }
  return labels;
}

bool imports_file(const std::string& importer, const std::string& file) {
  try {
    return std::ranges::count(list_direct_imports(importer), file) > 0;
  } catch (const InputError&) {
    // Claims from standard input or from memory have no file to read again.
    return false;
  }
}

std::vector<std::string> list_missing_repairs(const std::string& library,
                                              const std::vector<CheckedClaim>& checked) {
  const std::vector<std::string> imports = list_direct_imports(library);
  std::vector<const Claim*> false_claims;
  for (const auto& [claim, result, save_error] : checked) {
    if (result.verdict() <= Verdict::undefined &&
        (claim.file == library || std::ranges::count(imports, claim.file) > 0))
      false_claims.push_back(&claim);
  }
  if (false_claims.empty()) return {};
  std::vector<std::string> names;
  for (const Claim& repair : load_claims(library)) {
    const bool is_checked = std::ranges::any_of(checked, [&](const CheckedClaim& entry) {
      return entry.claim.file == library && entry.claim.name == repair.name;
    });
    if (!is_checked && std::ranges::any_of(false_claims, [&](const Claim* original) {
          return is_repair_of(repair, *original);
        }))
      names.push_back(repair.name);
  }
  return names;
}

}  // namespace

ClaimHeading parse_claim_heading(const Claim& claim) {
  const std::size_t colon = claim.title.find(": ");
  const std::string label(trim_whitespace(std::string_view(claim.title).substr(0, colon)));
  return {label.empty() ? claim.name : label,
          colon == std::string::npos
              ? ""
              : std::string(trim_whitespace(std::string_view(claim.title).substr(colon + 2)))};
}

bool is_marked_as_result(const Claim& claim) {
  return std::ranges::count(claim.notes, Note::Kind::result, &Note::kind) > 0;
}

bool is_repair_of(const Claim& repair, const Claim& original) {
  const std::vector<std::string> targets = list_replaced_labels(parse_claim_heading(repair).label);
  const auto names_original = [&](const std::string& target) {
    const std::string label = parse_claim_heading(original).label;
    return label == target || (is_marked_as_result(original) && (label.starts_with(target + "(") ||
                                                                 label.starts_with(target + ",")));
  };
  return std::ranges::any_of(targets, names_original) &&
         (repair.file == original.file || imports_file(repair.file, original.file));
}

std::vector<CheckedClaim> check_library_repairs(const ClaimResults& results,
                                                CheckCommandOptions options,
                                                const Context& context) {
  std::vector<CheckedClaim> repairs;
  if (results.is_interrupted) return repairs;
  options.search.game.reset();
  options.search.assignments.clear();
  for (const std::string& library : get_library_names()) {
    options.search.claim_sources = {library};
    options.search.claim_patterns = list_missing_repairs(library, results.checked);
    if (options.search.claim_patterns.empty()) continue;
    std::vector<CheckedClaim> checked = run_check(options, context).claims.checked;
    std::ranges::move(checked, std::back_inserter(repairs));
  }
  return repairs;
}

}  // namespace trilemma::commands
