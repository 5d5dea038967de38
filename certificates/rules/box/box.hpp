#pragma once

#include <array>
#include <map>
#include <vector>

#include "certificates/arithmetic/jet.hpp"
#include "certificates/rules/region/obligations.hpp"

namespace trilemma::proof {

/// A sub-box of the unit cube.
struct Box {
  std::vector<Range> sides;

  /// Throws UnsupportedClaim if `axis` is out of range, or the midpoint would not be exact.
  [[nodiscard]] std::array<Box, 2> bisect_axis(std::size_t axis) const;
};

/// `mean_value` is the cheaper form. The proofs of releases up to 0.3 need no other.
enum class BoxForm : std::uint8_t { mean_value, taylor };

struct BoxOutcome {
  bool holds = false;
  /// Whether some path meets the hypotheses.
  bool hypotheses_met = false;
  /// For the prover: the numbers with undecided signs. The last one caused the failure.
  std::vector<Jet> undecided_signs;
};

/// Maps the unit cube onto a superset of a region, and applies the rule `boxes` there. A number in
/// [a, b] is a + s (b - a). A distribution assigns the fraction s of the remaining mass to each
/// state of its support in order. A variable that lacks a lower or upper bound has no axis and is
/// never narrowed.
class BoxParametrisation {
 public:
  /// Both arguments must outlive this object. Throws UnsupportedClaim above `max_axes` axes.
  BoxParametrisation(const Obligations& obligations, const Region& region);

  [[nodiscard]] Box get_unit_box() const { return {std::vector<Range>(axis_count_, {0, 1})}; }
  /// The first axis of each variable that has a position in the box, by variable index.
  [[nodiscard]] const std::map<std::size_t, std::size_t>& get_first_axes() const {
    return first_axis_;
  }
  /// Tries each form from `form` on. Throws CaseSplitRequired, UnsupportedClaim or OutOfBudget.
  [[nodiscard]] BoxOutcome try_box(const Box& box, Budget& budget,
                                   BoxForm form = BoxForm::mean_value) const;

 private:
  class BoxDomain;

  const Obligations& obligations_;
  const Region& region_;
  /// By index of the variable.
  std::map<std::size_t, std::size_t> first_axis_;
  std::size_t axis_count_ = 0;
};

}  // namespace trilemma::proof
