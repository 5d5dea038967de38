#include "reports/review/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace trilemma::reports {
namespace {

constexpr std::array section_titles{
    "Statements that are false",        "Proof steps and other statements that are false",
    "Statements that are proved",       "Proof steps and other statements that are proved",
    "Statements that were only tested", "Statements that are not decided"};

}  // namespace

Outline::Outline(std::vector<const CheckedClaim*> claims) : claims_(std::move(claims)) {
  for (const CheckedClaim* item : claims_) {
    claims_by_name_[{item->claim.file, item->claim.name}] = item;
    marks_results_by_file_[item->claim.file] |= commands::is_marked_as_result(item->claim);
  }
  collect_variants();
  std::map<const CheckedClaim*, std::vector<const CheckedClaim*>> children;
  for (const Variant& entry : variants_) {
    if (find_parent(*entry.variant) == entry.original)
      children[entry.original].push_back(entry.variant);
  }
  std::array<std::vector<const CheckedClaim*>, section_titles.size()> groups;
  std::set<const CheckedClaim*> listed_items;
  // The second pass lists the claims that are each other's variants.
  for (const bool needs_root : {true, false}) {
    for (const CheckedClaim* root : claims_) {
      if (needs_root && find_parent(*root) != nullptr) continue;
      for (std::vector<const CheckedClaim*> pending{root}; !pending.empty();) {
        const CheckedClaim* item = pending.back();
        pending.pop_back();
        if (!listed_items.insert(item).second) continue;
        groups.at(choose_section(*root)).push_back(item);
        pending.insert(pending.end(), children[item].rbegin(), children[item].rend());
      }
    }
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups.at(i).empty()) continue;
    sections_.push_back({std::to_string(sections_.size() + 2), section_titles.at(i), groups.at(i)});
    std::size_t item_count = 0;
    for (const CheckedClaim* item : groups.at(i))
      numbers_[item] = fmt::format("{}.{}", sections_.back().number, ++item_count);
  }
}

void Outline::collect_variants() {
  for (const CheckedClaim* item : claims_) {
    for (const Note& note : item->claim.notes) {
      if (note.kind != Note::Kind::amends && note.kind != Note::Kind::rereads) continue;
      const auto kind =
          note.kind == Note::Kind::amends ? Variant::Kind::amendment : Variant::Kind::reading;
      const CheckedClaim* original = find_claim(*item, note.names[0]);
      if (original != nullptr && original != item)
        variants_.push_back({kind, original, item, note.texts[0]});
    }
    // A statement that fails or is not decided repairs nothing.
    if (item->result.verdict() < Verdict::passed) continue;
    for (const CheckedClaim* original : claims_) {
      if (is_false_claim(*original) && commands::is_repair_of(item->claim, original->claim))
        variants_.push_back({Variant::Kind::repair, original, item});
    }
  }
  std::ranges::stable_sort(variants_, {}, &Variant::kind);
}

const CheckedClaim* Outline::find_parent(const CheckedClaim& item) const {
  const auto match = std::ranges::find_if(variants_, [&](const Variant& entry) {
    return entry.variant == &item &&
           (entry.kind == Variant::Kind::reading || is_false_claim(*entry.original));
  });
  return match == variants_.end() ? nullptr : match->original;
}

std::size_t Outline::choose_section(const CheckedClaim& item) const {
  const bool is_main = is_result(item) || std::ranges::any_of(variants_, [&](const Variant& entry) {
                         return entry.kind == Variant::Kind::amendment && entry.original == &item &&
                                is_result(*entry.variant);
                       });
  if (is_false_claim(item)) return is_main ? 0 : 1;
  if (item.result.verdict() == Verdict::proved) return is_main ? 2 : 3;
  return item.result.verdict() == Verdict::passed ? 4 : 5;
}

const CheckedClaim* Outline::find_claim(const CheckedClaim& referrer,
                                        const std::string& name) const {
  const auto match = claims_by_name_.find({referrer.claim.file, name});
  return match == claims_by_name_.end() ? nullptr : match->second;
}

bool Outline::is_result(const CheckedClaim& item) const {
  return commands::is_marked_as_result(item.claim) ||
         (!marks_results_by_file_.at(item.claim.file) && find_parent(item) == nullptr);
}

RichText Outline::cite_item(const CheckedClaim& item) const {
  return commands::parse_claim_heading(item.claim).label + " (" +
         RichText(get_number(item), Inline::Kind::reference) + ")";
}

RichText Outline::cite_items(const std::vector<const CheckedClaim*>& items) const {
  std::vector<RichText> citations;
  citations.reserve(items.size());
  for (const CheckedClaim* item : items) citations.push_back(cite_item(*item));
  return join_text(citations, "; ");
}

bool is_false_claim(const CheckedClaim& item) {
  return item.result.verdict() <= Verdict::undefined;
}

const char* describe_verdict(Verdict verdict) {
  switch (verdict) {
    case Verdict::refuted: return "is false";
    case Verdict::undefined: return "has a term without a value";
    case Verdict::passed: return "was only tested";
    case Verdict::proved: return "is proved";
    case Verdict::undecided:
    case Verdict::vacuous: break;
  }
  return "is not decided";
}

std::string finish_sentence(std::string text) {
  return text.ends_with('.') || text.ends_with('?') ? text : std::move(text) + ".";
}

}  // namespace trilemma::reports
