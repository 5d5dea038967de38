#include "properties/audit/ball_buffer.hpp"

#include "core/exact/instance.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma {

Truth is_buffer(const BallGaps& ball) {
  static const Claim model = load_claims(
      Source{"audit", "import alignment-game\nclaim audit\nuse audit_ball\nshow is_buffer"})[0];
  const Interval& gap = ball.gap.value();
  Budget budget;
  Interpreter interpreter(model.graph, {1}, budget);
  interpreter.bind_slot(model.find_variable("gap")->slot, Real(gap));
  interpreter.bind_slot(model.find_variable("drop")->slot, Real(ball.drop));
  const Truth truth = interpreter.evaluate_formula(model.conclusions[0].formula);
  return truth.is_true() && !gap.is_bounded() ? Truth::make_unknown() : truth;
}

}  // namespace trilemma
