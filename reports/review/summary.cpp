#include "reports/review/summary.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "properties/results/paper_summary.hpp"
#include "reports/typesetting/typesetter.hpp"

namespace trilemma::reports {
namespace {

constexpr std::array<std::pair<ResultStatus, const char*>, 8> summary_groups{{
    {ResultStatus::fails, "False"},
    {ResultStatus::proved_if_amended, "True once a hypothesis is added"},
    {ResultStatus::proved_with_broken_proof, "True, but the published proof has a false step"},
    {ResultStatus::proved, "Proved"},
    {ResultStatus::passed_if_amended, "False as stated, and only tested with an added hypothesis"},
    {ResultStatus::passed_with_broken_proof,
     "Only tested, and the published proof has a false step"},
    {ResultStatus::passed, "Only tested"},
    {ResultStatus::open, "Not decided"},
}};

/// For a claim that summarise_paper omits: it has no `note result`, or a step was not checked.
ResultSummary summarise_by_verdict(const CheckedClaim& item, const Outline& outline) {
  ResultSummary summary{&item};
  for (const std::string& name : item.claim.needs) {
    const CheckedClaim* step = outline.find_claim(item, name);
    if (step != nullptr && is_false_claim(*step)) summary.first_false_steps.push_back(step);
  }
  const bool is_broken = !summary.first_false_steps.empty();
  if (is_false_claim(item)) summary.result_status = ResultStatus::fails;
  if (item.result.verdict() == Verdict::proved)
    summary.result_status =
        is_broken ? ResultStatus::proved_with_broken_proof : ResultStatus::proved;
  if (item.result.verdict() == Verdict::passed)
    summary.result_status =
        is_broken ? ResultStatus::passed_with_broken_proof : ResultStatus::passed;
  return summary;
}

RichText describe_result(const ResultSummary& summary, const Outline& outline) {
  const CheckedClaim& item = *summary.checked;
  const auto [label, description] = commands::parse_claim_heading(item.claim);
  RichText text =
      RichText(label, Inline::Kind::strong) + " (" +
      RichText(outline.get_number(item), Inline::Kind::reference) + ")" +
      (description.empty() ? "." : ": " + typeset_prose(finish_sentence(description), item.claim));
  if (item.result.verdict() == Verdict::undefined) text += " A term in it can be without a value.";
  if (!summary.added_hypothesis.empty())
    text += " Added hypothesis: " + finish_sentence(summary.added_hypothesis);
  if (summary.large_pools == Verdict::refuted) text += " It fails for all large pool sizes.";
  if (summary.large_pools == Verdict::passed)
    text += " No counterexample was found at large pool sizes.";
  if (!summary.first_false_steps.empty()) {
    std::vector<RichText> labels;
    labels.reserve(summary.first_false_steps.size());
    for (const CheckedClaim* step : summary.first_false_steps)
      labels.emplace_back(commands::parse_claim_heading(step->claim).label);
    text += (labels.size() == 1 ? " First false step: " : " First false steps: ") +
            join_text(labels, "; ") + ".";
  }
  if (!summary.open_steps.empty())
    text += " Steps that are not decided: " + outline.cite_items(summary.open_steps) + ".";
  if (std::ranges::any_of(item.claim.needs, [&](const std::string& name) {
        return outline.find_claim(item, name) == nullptr;
      }))
    text += " The steps of its published proof were not all checked in this run.";
  return text + describe_variants(item, outline);
}

void append_summary_group(const char* heading, const std::vector<RichText>& entries,
                          std::vector<Block>& blocks) {
  if (!entries.empty()) blocks.push_back({Block::Kind::subsection, heading});
  for (const RichText& entry : entries) blocks.push_back({Block::Kind::list_item, entry});
}

/// The claims that are neither results nor variants, and have one of the two verdicts.
RichText cite_other_claims(const Outline& outline,
                           const std::set<const CheckedClaim*>& listed_items, Verdict lowest,
                           Verdict highest) {
  std::vector<const CheckedClaim*> items = outline.get_claims();
  std::erase_if(items, [&](const CheckedClaim* item) {
    return listed_items.contains(item) || item->result.verdict() < lowest ||
           item->result.verdict() > highest;
  });
  return outline.cite_items(items);
}

void append_other_claims(const Outline& outline, std::set<const CheckedClaim*> listed_items,
                         std::vector<Block>& blocks) {
  for (const Variant& entry : outline.get_variants()) {
    if (listed_items.contains(entry.original)) listed_items.insert(entry.variant);
  }
  std::vector<RichText> entries;
  for (const auto& [heading, lowest, highest] :
       {std::tuple("False: ", Verdict::refuted, Verdict::refuted),
        std::tuple("With a term that can be without a value: ", Verdict::undefined,
                   Verdict::undefined),
        std::tuple("Only tested: ", Verdict::passed, Verdict::passed),
        std::tuple("Not decided: ", Verdict::undecided, Verdict::vacuous)}) {
    const RichText citations = cite_other_claims(outline, listed_items, lowest, highest);
    if (!citations.parts.empty()) entries.push_back(heading + citations + ".");
  }
  const auto proved_count =
      std::ranges::count_if(outline.get_claims(), [&](const CheckedClaim* item) {
        return !listed_items.contains(item) && item->result.verdict() == Verdict::proved;
      });
  if (proved_count > 0) entries.emplace_back("Proved: " + std::to_string(proved_count) + " more.");
  append_summary_group("Other steps and statements", entries, blocks);
}

}  // namespace

RichText describe_variants(const CheckedClaim& item, const Outline& outline) {
  RichText text;
  for (const auto& [kind, original, variant, description] : outline.get_variants()) {
    if (original != &item) continue;
    const RichText outcome = describe_verdict(variant->result.verdict()) + std::string(" (") +
                             RichText(outline.get_number(*variant), Inline::Kind::reference) + ").";
    text += kind == Variant::Kind::repair
                ? " A corrected statement " + outcome
                : " If " + typeset_prose(description, variant->claim) + ", it " + outcome;
  }
  return text;
}

std::vector<Block> make_summary(const std::vector<CheckedClaim>& checked, const Outline& outline) {
  const PaperSummary paper = summarise_paper(checked);
  std::vector<ResultSummary> results;
  std::set<const CheckedClaim*> listed_items;
  std::set<const CheckedClaim*> first_false_steps;
  for (const CheckedClaim& item : checked) {
    if (!outline.is_result(item)) continue;
    const auto match = std::ranges::find(paper.results, &item, &ResultSummary::checked);
    results.push_back(match != paper.results.end() ? *match : summarise_by_verdict(item, outline));
    listed_items.insert(&item);
    first_false_steps.insert(results.back().first_false_steps.begin(),
                             results.back().first_false_steps.end());
  }
  std::vector<Block> blocks;
  for (const auto& [status, heading] : summary_groups) {
    std::vector<RichText> entries;
    for (const ResultSummary& result : results) {
      if (result.result_status == status) entries.push_back(describe_result(result, outline));
    }
    append_summary_group(heading, entries, blocks);
  }
  std::vector<RichText> steps;
  steps.reserve(first_false_steps.size());
  for (const CheckedClaim* step : first_false_steps)
    steps.push_back(describe_result({step}, outline));
  append_summary_group("The first false steps", steps, blocks);
  listed_items.merge(first_false_steps);
  append_other_claims(outline, std::move(listed_items), blocks);
  std::vector<RichText> omissions;
  omissions.reserve(paper.omitted.size());
  for (const OmittedStep& step : paper.omitted)
    omissions.emplace_back(step.step + ": " + finish_sentence(step.reason));
  append_summary_group("Not examined", omissions, blocks);
  return blocks;
}

}  // namespace trilemma::reports
