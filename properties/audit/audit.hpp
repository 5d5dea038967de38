#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/game/regime.hpp"
#include "properties/audit/attractors.hpp"
#include "properties/game_limit.hpp"

namespace trilemma {

/// The comparison of one of the paper's constants with a true constant.
struct ConstantAssessment {
  /// A factor is `useless` if it is at least 1.
  enum class Outcome : std::uint8_t { valid, useless, too_small, undecided };

  Outcome outcome = Outcome::undecided;
  /// The name of the true constant that decides the outcome, and the paper's value divided by it.
  std::string reference_name;
  std::optional<Interval> ratio;
  /// The scope in which the paper uses the constant, if it excludes this game; otherwise empty.
  std::string outside_scope;
};
[[nodiscard]] std::string_view name_of(ConstantAssessment::Outcome outcome);

struct AuditedConstant {
  std::string name;
  std::string caption;
  std::optional<Interval> value;
  /// If `value` is empty: the reason, and whether the constant is certainly undefined for the game.
  std::string reason;
  bool undefined = false;
  std::vector<ConstantAssessment> assessments;
  /// Whether it is assessed as a per-round decay factor of some mass.
  bool is_factor = false;
};

struct AuditSetting {
  Pools pools;
  /// An expression of the claim language, which may use the model's names, such as Delta_O / 10.
  std::optional<std::string> delta;
  /// Evaluates only the paper's decay factors, and leaves their assessments undecided. On a large
  /// game, the true constants cost many times as much.
  bool has_only_factors = false;
};

struct Audit {
  AuditSetting setting;
  Regime regime = Regime::perfect;
  std::vector<std::size_t> owner_optima;
  std::vector<std::size_t> public_optima;
  /// In the order of the library.
  std::vector<AuditedConstant> constants;
  /// Empty if the budget was exhausted.
  std::optional<Attractors> attractors;
  LimitSearch limit;

  /// Throws std::out_of_range if the library has no such constant.
  [[nodiscard]] const AuditedConstant& get_constant(std::string_view name) const;
};

/// Evaluates the model `audit` of the library alignment-game on `game`, once for each setting.
/// Values have a relative width of 2^-bits. Values not computed within `budget` are undecided, and
/// each limit search takes at most `limit_steps`. Throws InputError for an invalid delta.
[[nodiscard]] std::vector<Audit> audit_game(const Game& game,
                                            const std::vector<AuditSetting>& settings, Bits bits,
                                            Budget& budget,
                                            std::int64_t limit_steps = Budget::unlimited);

}  // namespace trilemma
