#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>

#include "core/exact/interpreter.hpp"
#include "core/game/game.hpp"
#include "core/game/pools.hpp"
#include "core/language/claim.hpp"

namespace trilemma {

/// The named values of a claim whose variables r_O, r_P, p0, K and M are those of a game. Each is
/// computed at increasing precision until it is resolved. Any call may throw OutOfBudget.
class ModelValues {
 public:
  /// Looks up numbers at one precision.
  using NumberLookup = std::function<Real(const std::string& name)>;

  /// The references must outlive this object. Other variables are unknown until `set_variable`
  /// assigns them.
  ModelValues(const Claim& claim, const Game& game, Pools pools, Bits bits, Budget& budget);

  /// Pinned variables keep the values that they have in the original game.
  void set_variable(const std::string& variable, const Value& value);
  [[nodiscard]] bool depends_on(const std::string& name, const std::string& variable) const;

  /// Evaluates `name` to the requested relative width, if the maximum precision attains it.
  Real evaluate_number(const std::string& name);
  Truth evaluate_truth(const std::string& name);
  Truth decide_predicate(const std::function<Truth(const NumberLookup&)>& predicate);

 private:
  [[nodiscard]] NodeId find_node(const std::string& name) const;
  Interpreter& get_interpreter(std::size_t level);
  Truth evaluate_until_decided(const std::function<Truth(Interpreter&)>& predicate);

  const Claim& claim_;
  const Game& game_;
  Pools pools_;
  Bits bits_;
  Budget& budget_;
  std::map<std::string, Value> assigned_values_;
  std::deque<Interpreter> interpreters_;
};

}  // namespace trilemma
