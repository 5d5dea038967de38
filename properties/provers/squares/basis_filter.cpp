#include "properties/provers/squares/basis_filter.hpp"

#include <algorithm>
#include <climits>
#include <cstddef>
#include <numeric>

namespace trilemma::squares {
namespace {

using Exponents = std::array<int, max_variable_count>;

Exponents list_exponents(Monomial monomial) {
  Exponents exponents{};
  for (std::size_t i = 0; i < exponents.size(); ++i) exponents[i] = monomial.get_exponent(i);
  return exponents;
}

int compute_height(const Exponents& direction, const Exponents& exponents) {
  return std::inner_product(direction.begin(), direction.end(), exponents.begin(), 0);
}

}  // namespace

NewtonBounds::NewtonBounds(const System& system, int multiplier_degree) {
  std::vector<Exponents> support;
  for (const Summand& summand : system.constraints[0].term)
    support.push_back(list_exponents(summand.monomial));
  const std::size_t count = system.variables.size();
  std::vector<Direction> directions(1);
  std::fill_n(directions[0].begin(), count, 1);
  for (std::size_t i = 0; i < count; ++i) {
    directions.emplace_back()[i] = 1;
    for (std::size_t j = 0; j < i; ++j) {
      for (const int sign : {1, -1}) {
        directions.emplace_back()[i] = 1;
        directions.back()[j] = sign;
      }
    }
  }
  charge_work(static_cast<double>(2 * directions.size() * (30 + 6 * support.size())));
  for (Direction& direction : directions) {
    for (int side = 0; side < 2; ++side) {
      int goal_height = INT_MIN;
      for (const Exponents& exponents : support)
        goal_height = std::max(goal_height, compute_height(direction, exponents));
      int multiplier_height = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const int weight = std::max(1, system.variables[i].get_degree());
        multiplier_height =
            std::max(multiplier_height, direction[i] * (multiplier_degree / weight));
      }
      half_spaces_.push_back({direction, goal_height + multiplier_height});
      for (int& entry : direction) entry = -entry;
    }
  }
}

bool NewtonBounds::contains_monomial(Monomial monomial) const {
  if (half_spaces_.empty()) return true;
  const Exponents exponents = list_exponents(monomial);
  const auto violated = std::ranges::find_if(half_spaces_, [&](const HalfSpace& half_space) {
    return compute_height(half_space.direction, exponents) > half_space.bound;
  });
  charge_work(static_cast<double>(20 + 6 * (violated - half_spaces_.begin())));
  return violated == half_spaces_.end();
}

SignSymmetries::SignSymmetries(const System& system) {
  const auto add_parities = [&](const Polynomial& term) {
    for (const Summand& summand : term) {
      if (const std::uint32_t parity = compute_class(summand.monomial); parity != 0)
        parities_.push_back(parity);
    }
  };
  for (const Constraint& constraint : system.constraints) add_parities(constraint.term);
  std::ranges::for_each(system.equations, add_parities);
}

std::uint32_t SignSymmetries::compute_class(Monomial monomial) const {
  std::uint32_t parity = 0;
  for (std::size_t i = 0; i < max_variable_count; ++i)
    parity |= static_cast<std::uint32_t>(monomial.get_exponent(i) % 2) << i;
  for (const std::uint32_t element : parities_) parity = std::min(parity, parity ^ element);
  return parity;
}

}  // namespace trilemma::squares
