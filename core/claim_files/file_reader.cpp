#include "core/claim_files/file_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "core/claim_files/parsed_program.hpp"
#include "core/claim_files/script_builder.hpp"
#include "core/claim_files/statement_checker.hpp"
#include "core/language/input_error.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

/// Estimated memory per node, including its source text and syntax tree.
constexpr std::size_t bytes_per_node = 500;

/// Builds each claim of a program once, whether the source states it or another claim uses it.
class ClaimCache {
 public:
  explicit ClaimCache(const ParsedProgram& program) : program_(program) {}

  struct Entry {
    std::shared_ptr<const Claim> claim;
    /// The length of the longest chain of lemmas below the claim.
    std::size_t lemma_depth = 0;
  };

  const Entry& get_entry(const syntax::Block& block) {
    if (const auto match = entries_.find(&block); match != entries_.end()) return match->second;
    const auto checker = std::make_unique<StatementChecker>(block, CheckedStatements::all);
    Claim claim = checker->build_claim(program_.get_models());
    count_memory(claim, block);
    std::size_t lemma_depth = 0;
    active_blocks_.push_back(&block);
    claim.script = build_script(checker->get_builder(), checker->get_step_lines(),
                                [&](const syntax::Line& line, std::size_t /*step_index*/) {
                                  const Entry& lemma = get_lemma(line.names[0]);
                                  lemma_depth = std::max(lemma_depth, lemma.lemma_depth + 1);
                                  return lemma.claim;
                                });
    active_blocks_.pop_back();
    if (claim.script) count_memory(claim.script->claim, block);
    return entries_[&block] = {std::make_shared<const Claim>(std::move(claim)), lemma_depth};
  }

 private:
  const Entry& get_lemma(const Span& name) {
    const syntax::Block& block = program_.find_lemma(name);
    std::vector<std::string_view> cycle;
    for (auto active = std::ranges::find(active_blocks_, &block); active != active_blocks_.end();
         ++active)
      cycle.push_back((*active)->name.get_raw_text());
    if (!cycle.empty()) {
      name.throw_error(fmt::format("the lemmas form a cycle: {} uses {}",
                                   fmt::join(cycle, " uses "), cycle.front()));
    }
    const auto check_depth = [&](std::size_t lemma_depth) {
      if (active_blocks_.size() + lemma_depth <= limits::max_nesting_depth) return;
      name.throw_error(
          fmt::format("lemmas are nested past the limit of {} levels", limits::max_nesting_depth));
    };
    check_depth(0);
    const Entry& entry = get_entry(block);
    check_depth(entry.lemma_depth);
    return entry;
  }

  /// Each claim has its own copy of the models that it uses.
  void count_memory(const Claim& claim, const syntax::Block& block) {
    bytes_ += static_cast<double>(claim.source.size() + bytes_per_node * claim.graph.nodes.size());
    if (bytes_ <= limits::max_memory_bytes) return;
    block.name.throw_error(
        fmt::format("the claims up to here are past the limit of {} MB of memory",
                    limits::max_memory_bytes / 1e6));
  }

  const ParsedProgram& program_;
  std::map<const syntax::Block*, Entry> entries_;
  std::vector<const syntax::Block*> active_blocks_;
  double bytes_ = 0;
};

/// The result has no script if `resolve_lemma` is empty.
Claim read_standalone_claim(const Source& source, const LemmaResolver& resolve_lemma) {
  const syntax::File file = syntax::parse_single_claim(source);
  StatementChecker checker(file.claims[0], CheckedStatements::last);
  Claim claim = checker.build_claim(add_models({}, file));
  if (resolve_lemma)
    claim.script = build_script(checker.get_builder(), checker.get_step_lines(), resolve_lemma);
  return claim;
}

void append_lemma_sources(const Claim& claim, std::vector<std::string>& sources) {
  if (!claim.script) return;
  for (const ProofStep& step : claim.script->steps) {
    if (!step.lemma || std::ranges::count(sources, step.lemma->source) > 0) continue;
    append_lemma_sources(*step.lemma, sources);
    sources.push_back(step.lemma->source);
  }
}

}  // namespace

std::vector<Claim> read_claims(const Source& source, const Importer& importer,
                               const ClaimFilter& filter) {
  const ParsedProgram program(source, importer);
  ClaimCache cache(program);
  std::vector<Claim> claims;
  for (const syntax::Block& block : program.get_claims()) {
    if (!filter || filter(std::string(block.name.get_raw_text())))
      claims.push_back(*cache.get_entry(block).claim);
  }
  program.check_references();
  return claims;
}

Claim extend_claim(const Claim& claim, const Source& statement) {
  return read_edited_claim(claim,
                           {statement.name, fmt::format("{}  {}\n", claim.source, statement.text)});
}

Claim read_edited_claim(const Claim& claim, const Source& source) {
  const auto resolve_lemma = [&claim](const syntax::Line& /*line*/, std::size_t step_index) {
    return claim.script->steps.at(step_index).lemma;
  };
  return read_standalone_claim(source, claim.script ? resolve_lemma : LemmaResolver());
}

std::vector<std::string> list_lemma_sources(const Claim& claim) {
  std::vector<std::string> sources;
  append_lemma_sources(claim, sources);
  return sources;
}

Claim read_claim_with_lemmas(const Source& source, const std::vector<std::string>& lemma_sources) {
  // The limit on the count also limits the depth of the chain of lemmas.
  if (lemma_sources.size() > limits::max_nesting_depth)
    throw InputError(fmt::format("the lemma count exceeds {}", limits::max_nesting_depth));
  std::map<std::string, std::shared_ptr<const Claim>, std::less<>> lemmas;
  const auto resolve_lemma = [&lemmas](const syntax::Line& line, std::size_t /*step_index*/) {
    const auto match = lemmas.find(line.names[0].get_raw_text());
    if (match == lemmas.end()) line.names[0].throw_error("the source of this lemma is missing");
    return match->second;
  };
  for (const std::string& text : lemma_sources) {
    const auto lemma =
        std::make_shared<const Claim>(read_standalone_claim({source.name, text}, resolve_lemma));
    lemmas[lemma->name] = lemma;
  }
  return read_standalone_claim(source, resolve_lemma);
}

}  // namespace trilemma
