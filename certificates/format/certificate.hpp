#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "certificates/format/general_proof.hpp"
#include "certificates/format/tree.hpp"
#include "core/exact/precision.hpp"
#include "core/language/graph.hpp"
#include "core/language/source.hpp"

/// Certificates as untrusted data. docs/internals/certificate-format.md gives the format.
namespace trilemma {

/// The latest version. A certificate is written in the earliest version that can hold it.
inline constexpr int certificate_version = 3;

enum class Finding : std::uint8_t { refuted, undefined, proved };
[[nodiscard]] std::string_view name_of(Finding finding);

/// One application of a rule to a loop or a sequence, which the checker must verify.
struct LoopFact {
  enum class Rule : std::uint8_t { trap, grid_trap, contraction, cycle, accumulation, affine };

  Rule rule = Rule::trap;
  std::string loop;
  /// The round from which the rule applies.
  long round = 0;
  /// For a trap the leading state, counted from 1. For a contraction k, where the ball has radius
  /// 2^-k. For a cycle its period. Otherwise 0.
  long parameter = 0;
  /// For a grid trap, whose rewards are interpolated with the spacing 2^-grid_bits. Otherwise 0.
  long grid_bits = 0;

  [[nodiscard]] bool has_parameter() const {
    return rule != Rule::accumulation && rule != Rule::affine;
  }
};
[[nodiscard]] inline std::string_view name_of(LoopFact::Rule rule) {
  constexpr std::array rule_names{"trap",  "grid_trap",    "contraction",
                                  "cycle", "accumulation", "affine"};
  return rule_names.at(static_cast<std::size_t>(rule));
}

struct WitnessValue {
  std::string name;
  /// Expressions without variables: one for each state if `is_function`, else a single one.
  std::vector<std::string> entries;
  bool is_function = false;
  /// Positive for a family, whose members have equal parts of `entries`, one after another.
  std::size_t member_count = 0;
};

/// One equation of a RootProof, and the direction along which its residual changes sign.
struct RootEquation {
  /// The source text of a comparison, whose sides are equal at the root, or of a term that is 0.
  std::string term;
  /// The 0-based entry of a term that is a function. Otherwise 0.
  std::size_t entry = 0;
  /// The displacement of each variable that moves.
  std::vector<WitnessValue> direction;
};

/// The instance is a root of the equations, at the witness plus multiples from -1 to 1 of their
/// directions. Needs version 3.
struct RootProof {
  std::vector<RootEquation> equations;
  /// Each face of that box is evaluated in this many parts along each of its directions.
  long subdivisions = 1;
};

/// The entries of each member of a family.
[[nodiscard]] std::vector<std::vector<std::string>> split_members(const WitnessValue& family);

/// Evaluation at one instance, or at all that differ from it by having larger `unbounded` pools.
struct InstanceProof {
  int states = 1;
  /// The variables that are not pinned.
  std::vector<WitnessValue> witness;
  std::vector<std::string> unbounded;
  Bits bits;
  long horizon = 0;
  std::vector<LoopFact> facts;
  /// In the order of the declarations. Needs version 3.
  IndexSizes index_sizes;
  std::optional<RootProof> root;

  [[nodiscard]] bool is_unbounded(const std::string& name) const {
    return std::ranges::count(unbounded, name) > 0;
  }
};

/// A node of a decision tree over the values of the `exists` variables.
struct StrategyCase {
  /// Formulas for universal variables, in the earlier variables and CounterStrategy::index.
  std::vector<WitnessValue> witness;
  /// For a leaf, in addition to those of the certificate's instance.
  long horizon = 0;
  std::vector<LoopFact> facts;

  /// With two children: the first covers the choices in which that entry of `variable`, counted
  /// from 0, is at most `threshold`, or below it if `is_strict`. The second covers the others.
  std::string variable;
  std::size_t entry = 0;
  std::string threshold;
  bool is_strict = false;
  std::vector<StrategyCase> children;
};

/// Refutes a claim with `exists` variables, by giving a counterexample to each choice of them.
struct CounterStrategy {
  /// The 0-based indices of the conclusions that no choice satisfies together.
  std::vector<std::size_t> conclusions;
  /// The name of an integer that stands for all sufficiently large ones, or empty.
  std::string index;
  StrategyCase root;
  /// A proof of the dual claim. Without one, each leaf is evaluated.
  std::optional<proof::Tree> tree;
  std::optional<GeneralProof> general;

  [[nodiscard]] bool has_dual_proof() const { return tree || general; }
};

struct Certificate {
  std::string claim;
  std::string source;
  Finding finding = Finding::refuted;
  /// The 0-based index of the failing conclusion. A proof covers all conclusions.
  std::size_t show = 0;
  InstanceProof instance;
  /// Covers the entire domain. `instance` then shows only that the hypotheses are satisfiable.
  std::optional<proof::Tree> tree;
  /// Likewise, in place of `tree`. Needs version 2.
  std::optional<GeneralProof> general;
  /// `instance` then has only the variables before the first `exists` variable. Needs version 3.
  std::optional<CounterStrategy> strategy;
};

[[nodiscard]] std::string to_json(const Certificate& certificate);
/// Throws InputError for anything but a complete certificate of a known version.
[[nodiscard]] Certificate parse_certificate(const Source& json);

}  // namespace trilemma
