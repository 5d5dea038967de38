#include "properties/results/paper_summary.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace trilemma {
namespace {

using Entry = const CheckedClaim*;

bool is_true(Entry entry) { return entry->result.verdict() >= Verdict::passed; }
bool is_proved(Entry entry) { return entry->result.verdict() == Verdict::proved; }
bool is_false(Entry entry) { return entry->result.verdict() <= Verdict::undefined; }

std::optional<Verdict> get_large_pool_verdict(const ClaimResult& result) {
  std::optional<Verdict> worst;
  for (const ShowResult& show : result.shows) {
    if (show.verdict() != Verdict::refuted || show.large_pools.pools.empty()) continue;
    const Verdict large_pool_verdict = show.large_pools.verdict;
    const bool is_decided =
        large_pool_verdict == Verdict::refuted || large_pool_verdict == Verdict::passed;
    worst = std::min(worst.value_or(Verdict::passed),
                     is_decided ? large_pool_verdict : Verdict::undecided);
  }
  return worst;
}

class ProofGraph {
 public:
  explicit ProofGraph(const std::vector<CheckedClaim>& checked) : checked_(checked) {
    for (const CheckedClaim& entry : checked)
      claims_by_name_[{entry.claim.file, entry.claim.name}] = &entry;
  }

  [[nodiscard]] std::optional<ResultSummary> summarise_result(Entry result) const {
    const auto steps = collect_dependencies(result);
    if (!steps) return std::nullopt;
    ResultSummary summary{result};
    for (const Entry step : *steps) {
      if (step == result) continue;
      if (is_false(step) && is_first_false_step(step)) summary.first_false_steps.push_back(step);
      if (!is_false(step) && !is_true(step)) summary.open_steps.push_back(step);
    }
    if (is_true(result) && summary.first_false_steps.empty()) {
      summary.result_status = is_proved(result) ? ResultStatus::proved : ResultStatus::passed;
    } else if (is_true(result)) {
      summary.result_status = is_proved(result) ? ResultStatus::proved_with_broken_proof
                                                : ResultStatus::passed_with_broken_proof;
    }
    if (is_false(result)) summary.result_status = ResultStatus::fails;
    summary.large_pools = get_large_pool_verdict(result->result);
    for (const CheckedClaim& other : checked_) {
      for (const Note& note : other.claim.notes) {
        if (!apply_note(&other, note, summary)) return std::nullopt;
      }
    }
    return summary;
  }

 private:
  [[nodiscard]] Entry find_claim(Entry referrer, const std::string& name) const {
    const auto found = claims_by_name_.find({referrer->claim.file, name});
    return found == claims_by_name_.end() ? nullptr : found->second;
  }

  /// Returns the transitive dependencies of `root`, in run order, or nullopt if one was not
  /// checked.
  [[nodiscard]] std::optional<std::set<Entry>> collect_dependencies(Entry root) const {
    std::set<Entry> visited;
    for (std::vector<Entry> pending{root}; !pending.empty();) {
      const Entry entry = pending.back();
      pending.pop_back();
      for (const std::string& name : entry->claim.needs) {
        const Entry step = find_claim(entry, name);
        if (step == nullptr) return std::nullopt;
        if (visited.insert(step).second) pending.push_back(step);
      }
    }
    return visited;
  }

  /// A true step does not propagate the failure of its dependencies, so only direct dependencies
  /// count. In a dependency cycle no step precedes another.
  [[nodiscard]] bool is_first_false_step(Entry step) const {
    return std::ranges::none_of(step->claim.needs, [&](const std::string& name) {
      const Entry earlier = find_claim(step, name);
      return is_false(earlier) && !collect_dependencies(earlier).value().contains(step);
    });
  }

  /// Returns false if the status of the result depends on a claim that was not checked.
  bool apply_note(Entry annotated_claim, const Note& note, ResultSummary& summary) const {
    if (note.kind != Note::Kind::rereads && note.kind != Note::Kind::amends) return true;
    const Entry referenced_claim = find_claim(annotated_claim, note.names[0]);
    if (note.kind == Note::Kind::rereads) {
      if (referenced_claim == summary.checked)
        summary.readings.push_back({annotated_claim, note.texts[0]});
      return true;
    }
    if (annotated_claim != summary.checked && referenced_claim != summary.checked) return true;
    if (referenced_claim == nullptr) return false;
    if (is_true(annotated_claim) && is_false(referenced_claim)) {
      summary.result_status = is_proved(annotated_claim) ? ResultStatus::proved_if_amended
                                                         : ResultStatus::passed_if_amended;
      summary.added_hypothesis = note.texts[0];
    }
    return true;
  }

  const std::vector<CheckedClaim>& checked_;
  std::map<std::pair<std::string, std::string>, Entry> claims_by_name_;
};

}  // namespace

std::string_view name_of(ResultStatus result_status) {
  constexpr std::array names{"true",
                             "true_with_hypothesis",
                             "true_with_broken_proof",
                             "passed",
                             "passed_with_hypothesis",
                             "passed_with_broken_proof",
                             "false",
                             "open"};
  return names.at(static_cast<std::size_t>(result_status));
}

PaperSummary summarise_paper(const std::vector<CheckedClaim>& checked) {
  const ProofGraph graph(checked);
  PaperSummary summary;
  for (const CheckedClaim& entry : checked) {
    const std::vector<Note>& notes = entry.claim.notes;
    for (const Note& note : notes) {
      if (note.kind == Note::Kind::omits)
        summary.omitted.push_back({&entry, note.texts[0], note.texts[1]});
    }
    if (std::ranges::find(notes, Note::Kind::result, &Note::kind) == notes.end()) continue;
    if (auto result = graph.summarise_result(&entry)) summary.results.push_back(std::move(*result));
  }
  return summary;
}

}  // namespace trilemma
