#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/language/graph.hpp"

namespace trilemma {

/// Cache invalidation for an evaluator. A cache entry stores the version at which it was computed,
/// or 0 if it is empty, and is valid until a slot on which its node depends is bound again.
class SlotVersions {
 public:
  using Version = std::uint64_t;

  explicit SlotVersions(const Graph& graph) : slot_versions_(graph.slot_names.size()) {}

  [[nodiscard]] Version get_current_version() const { return current_version_; }
  /// Returns a version that is greater than that of every existing entry.
  Version increment_version() { return ++current_version_; }
  void invalidate_slot(Slot slot) { slot_versions_.at(slot) = increment_version(); }
  void invalidate_all_entries() { min_valid_version_ = increment_version(); }

  /// Whether an entry for `node` that was computed at `version` is valid.
  [[nodiscard]] bool is_entry_valid(const Node& node, Version version) const {
    return version >= min_valid_version_ && std::ranges::all_of(node.free_slots, [&](Slot slot) {
             return version >= slot_versions_[slot];
           });
  }
  /// The same for an entry that does not depend on `ignored_slot`, although `node` does.
  [[nodiscard]] bool is_entry_valid(const Node& node, Version version, Slot ignored_slot) const {
    return version >= min_valid_version_ && std::ranges::all_of(node.free_slots, [&](Slot slot) {
             return slot == ignored_slot || version >= slot_versions_[slot];
           });
  }

 private:
  Version current_version_ = 1;
  Version min_valid_version_ = 1;
  std::vector<Version> slot_versions_;
};

}  // namespace trilemma
