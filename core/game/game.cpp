#include "core/game/game.hpp"

#include <fmt/format.h>

#include "core/exact/numeric_environment.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

TextList apply_default_names(TextList names, std::size_t size) {
  if (!names.empty()) return names;
  for (std::size_t x = 1; x <= size; ++x) names.push_back(std::to_string(x));
  return names;
}

}  // namespace

Reward Reward::from_w(Column w) {
  const NumericEnvironment environment;
  for (std::size_t x = 0; x < w.size(); ++x) {
    if (w.get_bounds()[x].lo < 0 || w.is_zero(x)) {
      throw InputError(fmt::format("w = exp(r) is positive, so it cannot be {}", w.to_literal(x)));
    }
  }
  return {std::move(w), true};
}

Real Reward::r(std::size_t state, Bits bits) const {
  const NumericEnvironment environment;
  const Real value = input_column_.get_value(state, bits);
  return is_strength_ ? log(value) : value;
}

Real Reward::w(std::size_t state, Bits bits) const {
  const NumericEnvironment environment;
  const Real value = input_column_.get_value(state, bits);
  return is_strength_ ? value : exp(value);
}

Function Reward::r(Bits bits) const {
  const NumericEnvironment environment;
  Function values = input_column_.get_values(bits);
  if (is_strength_) {
    for (Real& value : values) value = log(value);
  }
  return values;
}

DoubleBounds Reward::get_r_bounds(std::size_t state) const {
  return is_strength_ ? compute_double_bounds(r(state, {})) : input_column_.get_bounds()[state];
}

std::string Reward::to_list_literal() const {
  if (!is_strength_) return input_column_.to_list_literal();
  std::string text = "[";
  for (std::size_t x = 0; x < size(); ++x) {
    text += fmt::format("{}log({})", x > 0 ? ", " : "", input_column_.to_literal(x));
  }
  return text + "]";
}

Game::Game(Reward owner, std::optional<Reward> public_reward, std::optional<Column> masses,
           TextList names)
    : owner_(std::move(owner)),
      public_(std::move(public_reward)),
      masses_(masses ? std::move(*masses) : Column::make_constant(1, size())),
      names_(std::make_shared<const TextList>(apply_default_names(std::move(names), size()))) {
  if (size() == 0) throw InputError("a game needs at least one state");
  if (names_->size() != size() || (public_ && public_->size() != size())) {
    throw InputError("a game needs one name and one of each reward for every state");
  }
  check_masses();
}

void Game::check_masses() const {
  const NumericEnvironment environment;
  if (masses_.size() != size()) throw InputError("a game needs one mass for every state");
  bool has_positive_mass = false;
  for (std::size_t x = 0; x < size(); ++x) {
    if (masses_.get_bounds()[x].lo < 0) {
      throw InputError(fmt::format("the mass of state {} is negative", name(x)));
    }
    has_positive_mass = has_positive_mass || !masses_.is_zero(x);
  }
  if (!has_positive_mass) throw InputError("every starting mass is 0");
}

const Reward& Game::public_reward() const {
  if (!public_) throw InputError("the game has no reward for the Public");
  return *public_;
}

Function Game::compute_initial_distribution(Bits bits) const {
  const NumericEnvironment environment;
  const Real total = masses_.sum(bits);
  Function masses = masses_.get_values(bits);
  for (Real& mass : masses) mass = mass / total;
  return masses;
}

std::string Game::format_initial_literal() const {
  const NumericEnvironment environment;
  const Real total = masses_.sum({});
  if (equal(total, 1).is_true()) return masses_.to_list_literal();
  if (total.get_mpq() == nullptr) return fmt::format("normalize({})", masses_.to_list_literal());
  return fmt::format("{} / ({})", masses_.to_list_literal(), total.to_literal());
}

Game Game::with_masses(Column masses) const {
  Game other = *this;
  other.masses_ = std::move(masses);
  other.check_masses();
  return other;
}

}  // namespace trilemma
