#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "commands/repairs.hpp"
#include "reports/typesetting/document.hpp"

namespace trilemma::reports {

/// A claim that is a variant of another one.
struct Variant {
  enum class Kind : std::uint8_t { amendment, repair, reading };

  Kind kind = Kind::reading;
  const CheckedClaim* original = nullptr;
  const CheckedClaim* variant = nullptr;
  /// The added hypothesis or the reading.
  std::string text;
};

/// The order and the numbers of the items of a report. Each claim is one item. The variants of a
/// claim follow it, except for the amendments of a claim that is not false.
class Outline {
 public:
  struct Section {
    std::string number;
    std::string title;
    std::vector<const CheckedClaim*> items;
  };

  /// Section 1 is the summary, so the first of these sections has the number 2.
  explicit Outline(std::vector<const CheckedClaim*> claims);

  /// In the order of the run.
  [[nodiscard]] const std::vector<const CheckedClaim*>& get_claims() const { return claims_; }
  [[nodiscard]] const std::vector<Section>& get_sections() const { return sections_; }
  [[nodiscard]] const std::vector<Variant>& get_variants() const { return variants_; }
  [[nodiscard]] const std::string& get_number(const CheckedClaim& item) const {
    return numbers_.at(&item);
  }
  /// The claim `name` in the file of `referrer`, or null if it was not checked.
  [[nodiscard]] const CheckedClaim* find_claim(const CheckedClaim& referrer,
                                               const std::string& name) const;
  /// Whether the summary lists `item`: it has `note result`, or no claim of its file has.
  [[nodiscard]] bool is_result(const CheckedClaim& item) const;
  /// The label and the number of `item`, as in "Lemma 1 (2.3)".
  [[nodiscard]] RichText cite_item(const CheckedClaim& item) const;
  [[nodiscard]] RichText cite_items(const std::vector<const CheckedClaim*>& items) const;

 private:
  void collect_variants();
  [[nodiscard]] std::size_t choose_section(const CheckedClaim& item) const;
  /// The item that `item` follows, or null.
  [[nodiscard]] const CheckedClaim* find_parent(const CheckedClaim& item) const;

  std::vector<const CheckedClaim*> claims_;
  std::map<std::pair<std::string, std::string>, const CheckedClaim*> claims_by_name_;
  std::map<std::string, bool> marks_results_by_file_;
  std::vector<Variant> variants_;
  std::vector<Section> sections_;
  std::map<const CheckedClaim*, std::string> numbers_;
};

/// Whether the verdict is `refuted` or `undefined`.
[[nodiscard]] bool is_false_claim(const CheckedClaim& item);
/// The verdict as a predicate, such as "is false".
[[nodiscard]] const char* describe_verdict(Verdict verdict);
/// `text` with a final full stop.
[[nodiscard]] std::string finish_sentence(std::string text);

}  // namespace trilemma::reports
