#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "certificates/arithmetic/signs.hpp"
#include "certificates/rules/region/region.hpp"
#include "core/exact/rational.hpp"

namespace trilemma::proof {

/// A number that varies over a region, in the representation of one NumberDomain.
struct Quantity {
  virtual ~Quantity() = default;
};
using Number = std::shared_ptr<const Quantity>;
using Numbers = std::vector<Number>;

/// Thrown if the region has no case for `variable` and the evaluation requires one.
struct CaseSplitRequired {
  std::size_t variable = 0;
};

/// Thrown if no point satisfies the branch conditions of the current path.
struct InfeasiblePath {};

/// Enumerates all combinations of outcomes of the undecided comparisons in one evaluation, which is
/// repeated for each. Every point of the region lies on one of these paths.
class PathEnumerator {
 public:
  bool choose_branch() {
    if (branch_index_ == max_branch_count)
      throw UnsupportedClaim("one evaluation path has more than " +
                             std::to_string(max_branch_count) + " undecided comparisons");
    if (branch_index_ == branches_.size()) branches_.push_back(true);
    return branches_[branch_index_++];
  }

  /// Moves to the next path. False if there is none.
  bool advance_path() {
    while (!branches_.empty() && !branches_.back()) branches_.pop_back();
    branch_index_ = 0;
    if (branches_.empty()) return false;
    branches_.back() = false;
    return true;
  }

 private:
  static constexpr std::size_t max_branch_count = 64;
  std::vector<bool> branches_;
  std::size_t branch_index_ = 0;
};

/// The numbers of one path through a region. Callers must ensure that each operation is defined at
/// the points of the path.
class NumberDomain {
 public:
  explicit NumberDomain(PathEnumerator& paths) : paths_(paths) {}
  virtual ~NumberDomain() = default;

  /// A universal number, or the entries of a universal function. May throw CaseSplitRequired.
  virtual Numbers get_variable_entries(std::size_t index,
                                       const std::function<Number(NodeId)>& evaluate) = 0;
  /// An arbitrary positive number, independent of all others.
  virtual Number make_arbitrary_positive() = 0;
  virtual Number make_constant(const Rational& value) = 0;
  virtual std::optional<Rational> try_get_constant(const Number& x) = 0;

  virtual Number negate(const Number& x) = 0;
  virtual Number add(const Number& x, const Number& y) = 0;
  virtual Number multiply(const Number& x, const Number& y) = 0;
  virtual Number power(const Number& x, long exponent) = 0;
  virtual Number exp(const Number& x) = 0;
  virtual Number log(const Number& x) = 0;
  virtual Number floor(const Number& x) = 0;
  virtual Number abs(const Number& x) = 0;
  virtual Number max(const Number& x, const Number& y) = 0;

  Number subtract(const Number& x, const Number& y) {
    return x == y ? make_constant(0) : add(x, negate(y));
  }
  virtual Number divide(const Number& x, const Number& y) { return multiply(x, power(y, -1)); }
  Number min(const Number& x, const Number& y) { return negate(max(negate(x), negate(y))); }

  /// Whether the sign of `x` is in `queried_signs` on this path. Branches if that is undecided.
  bool has_sign(const Number& x, Signs queried_signs) {
    const Signs possible = get_possible_signs(x, queried_signs);
    if (possible.is_decisive_for(queried_signs)) return possible.is_subset_of(queried_signs);
    const bool branch = paths_.choose_branch();
    undecided_signs_.push_back(
        {x, possible & (branch ? queried_signs : queried_signs.get_complement())});
    assume_signs(x, undecided_signs_.back().signs);
    return branch;
  }

  /// As has_sign(), but never branches: false if the sign may be outside `queried_signs`.
  bool is_sign_certain(const Number& x, Signs queried_signs) {
    const Signs possible = get_possible_signs(x, queried_signs);
    if (!possible.is_subset_of(queried_signs))
      undecided_signs_.push_back({x, possible & queried_signs.get_complement()});
    return possible.is_subset_of(queried_signs);
  }

  /// A sign that the path assumes, or that could not be excluded.
  struct UndecidedSign {
    Number number;
    Signs signs;
  };
  [[nodiscard]] const std::vector<UndecidedSign>& get_undecided_signs() const {
    return undecided_signs_;
  }

 protected:
  /// The result need not be narrowed further once it is decisive for `queried_signs`.
  virtual Signs compute_signs(const Number& x, Signs queried_signs) = 0;
  virtual void assume_signs(const Number& x, Signs signs) = 0;
  PathEnumerator& get_paths() { return paths_; }

 private:
  Signs get_possible_signs(const Number& x, Signs queried_signs) {
    const Signs possible = compute_signs(x, queried_signs);
    if (possible.is_empty()) throw InfeasiblePath();
    return possible;
  }

  PathEnumerator& paths_;
  std::vector<UndecidedSign> undecided_signs_;
};

}  // namespace trilemma::proof
