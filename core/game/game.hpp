#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/game/pool_size.hpp"
#include "core/input/column.hpp"
#include "core/input/text_list.hpp"

namespace trilemma {

/// One curator's score for each state, given as the reward r or as the strength w = exp(r).
class Reward {
 public:
  static Reward from_r(Column r) { return {std::move(r), false}; }
  /// Throws InputError unless every strength is positive.
  static Reward from_w(Column w);

  /// The input values, r or w. Both forms order the states identically, so ties, levels and
  /// maximisers are those of this column.
  [[nodiscard]] const Column& get_input_column() const { return input_column_; }
  [[nodiscard]] bool is_strength_input() const { return is_strength_; }
  [[nodiscard]] std::size_t size() const { return input_column_.size(); }

  [[nodiscard]] Real r(std::size_t state, Bits bits) const;
  [[nodiscard]] Real w(std::size_t state, Bits bits) const;
  [[nodiscard]] Function r(Bits bits) const;
  /// A look-up if r was given; a logarithm in MPFR if w was.
  [[nodiscard]] DoubleBounds get_r_bounds(std::size_t state) const;
  /// r in the claim language, such as "[log(3), log(2)]".
  [[nodiscard]] std::string to_list_literal() const;

 private:
  Reward(Column input_column, bool is_strength)
      : input_column_(std::move(input_column)), is_strength_(is_strength) {}

  Column input_column_;
  bool is_strength_;
};

/// A finite space with the two curators' rewards and a starting distribution:
///   Game game(Reward::from_w(Column({8, 1})), Reward::from_w(Column({1, 4})), Column({1, 3}));
class Game {
 public:
  /// Masses need not sum to 1, and are equal if absent. States are numbered from 1 if they have no
  /// names. Throws InputError if there is no state, sizes differ, a mass is negative or all are 0.
  explicit Game(Reward owner, std::optional<Reward> public_reward = std::nullopt,
                std::optional<Column> masses = std::nullopt, TextList names = {});

  [[nodiscard]] std::size_t size() const { return owner_.size(); }
  [[nodiscard]] std::string_view name(std::size_t state) const { return (*names_)[state]; }

  [[nodiscard]] const Reward& owner() const { return owner_; }
  /// Throws InputError if the game has the Owner's reward only.
  [[nodiscard]] const Reward& public_reward() const;

  /// The starting masses as given, not normalised.
  [[nodiscard]] const Column& masses() const { return masses_; }
  /// The starting distribution p0, normalised, and the same in the claim language.
  [[nodiscard]] Function compute_initial_distribution(Bits bits) const;
  [[nodiscard]] std::string format_initial_literal() const;

  /// The same states and rewards with different initial masses.
  [[nodiscard]] Game with_masses(Column masses) const;

 private:
  void check_masses() const;

  Reward owner_;
  std::optional<Reward> public_;
  Column masses_;
  std::shared_ptr<const TextList> names_;
};

}  // namespace trilemma
