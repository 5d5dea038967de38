#include "certificates/coq/theory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "certificates/coq/statement.hpp"
#include "certificates/coq/syntax.hpp"

namespace trilemma {

const std::map<std::string, std::string_view>& coq_files();

namespace coq {
namespace {

/// Each reads `Theorem NAME : STATEMENT. Proof.`
std::map<std::string, std::string> read_theorems(std::string_view file) {
  constexpr std::string_view opening = " Theorem ";
  constexpr std::string_view colon = " : ";
  const std::string text = condense_text(file);
  std::map<std::string, std::string> theorems;
  for (std::size_t offset = text.find(opening); offset != std::string::npos;
       offset = text.find(opening, offset + 1)) {
    const std::size_t name = offset + opening.size();
    const std::size_t name_end = text.find(colon, name);
    const std::size_t statement = name_end + colon.size();
    theorems.emplace(text.substr(statement, text.find(". Proof.", statement) - statement),
                     text.substr(name, name_end - name));
  }
  return theorems;
}

/// Appends the modules that `file` requires and then `file`, unless `modules` has it.
void append_module(const std::string& file, std::vector<std::string>& modules) {
  if (std::ranges::count(modules, file) > 0) return;
  std::istringstream lines{std::string(coq_files().at(file))};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("From Trilemma ")) continue;
    std::istringstream words(line.substr(0, line.find('.')));
    for (std::string word; words >> word;) {
      if (coq_files().contains(word)) append_module(word, modules);
    }
  }
  modules.push_back(file);
}

}  // namespace

std::string render_module(const std::string& file) {
  // Coq expects `Require` outside a module. `Import` inside it keeps the imported names local.
  constexpr std::string_view require = " Require";
  constexpr std::string_view import = " Import";
  std::string require_lines;
  std::string body;
  std::istringstream lines{std::string(coq_files().at(file))};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("From ")) {
      const std::string library = line.substr(0, line.find(require));
      std::string names = line.substr(library.size() + require.size());
      const bool imports = names.starts_with(import);
      if (imports) names.erase(0, import.size());
      if (library != "From Trilemma")
        require_lines += fmt::format("{} Require{}\n", library, names);
      if (!imports) continue;
      line = "Import" + names;
    }
    body += line + '\n';
  }
  return fmt::format("{0}Module {1}.\n{2}End {1}.\n\n", require_lines, file, body);
}

std::string_view get_module_source(const std::string& file) { return coq_files().at(file); }

std::vector<std::string> list_modules(const std::set<std::string>& roots) {
  std::vector<std::string> modules;
  for (const std::string& root : roots) append_module(root, modules);
  return modules;
}

std::set<std::string> list_qualifying_modules(std::string_view text) {
  std::set<std::string> modules;
  for (const auto& file : coq_files()) {
    const std::string qualifier = file.first + '.';
    for (std::size_t offset = text.find(qualifier); offset != std::string_view::npos;
         offset = text.find(qualifier, offset + 1)) {
      const std::size_t end = offset + qualifier.size();
      if (offset > 0 &&
          std::string_view(" \n(@").find(text[offset - 1]) != std::string_view::npos &&
          end < text.size() && std::isalpha(static_cast<unsigned char>(text[end])) != 0)
        modules.insert(file.first);
    }
  }
  return modules;
}

std::string render_theory(const std::set<std::string>& roots) {
  std::string text;
  for (const std::string& name : list_modules(roots)) text += render_module(name);
  return text;
}

std::string render_requirements(const std::set<std::string>& roots) {
  return fmt::format("From Coq Require ZArith List Lia.\nFrom Trilemma Require {}.\n",
                     fmt::join(roots, " "));
}

std::string concatenate_theory() {
  std::string text;
  for (const auto& file : coq_files()) text += file.second;
  return text;
}

std::optional<RuleProof> find_rule_proof(const std::string& rule) {
  for (const auto& [name, source] : coq_files()) {
    // An axiom with a fixed number of arguments is a lemma, and any other is a definition.
    if (source.find(fmt::format("\nLemma {}_rule :", rule)) != std::string_view::npos)
      return RuleProof{name, fmt::format("axiom_of {}.{}_rule", name, rule)};
    if (source.find(fmt::format("\nDefinition {}_axiom :", rule)) != std::string_view::npos)
      return RuleProof{name, fmt::format("{}.{}_axiom", name, rule)};
  }
  return std::nullopt;
}

const std::map<std::string, std::string>& get_claim_theorems() {
  static const auto theorems = read_theorems(coq_files().at("Claims"));
  return theorems;
}

std::optional<std::string> find_claim_theorem(const Claim& claim) {
  const auto& theorems = get_claim_theorems();
  try {
    const auto found =
        theorems.find(condense_text(Proposition(claim, claim.conclusions).write_statement()));
    return found == theorems.end() ? std::nullopt : std::optional(found->second);
  } catch (const NotExportable&) {
    return std::nullopt;
  }
}

}  // namespace coq
}  // namespace trilemma
