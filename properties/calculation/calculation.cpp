#include "properties/calculation/calculation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>

#include "core/exact/numeric_environment.hpp"
#include "core/language/input_error.hpp"
#include "properties/calculation/step_writer.hpp"
#include "properties/results/value_format.hpp"

namespace trilemma {
namespace {

using syntax::Expr;

constexpr int max_calculation_states = 8;
/// Past this many cases, a quantifier is reported as a whole.
constexpr std::size_t max_traced_cases = 12;
/// A few seconds.
constexpr std::int64_t max_calculation_steps = 3'000'000'000;

bool is_relation(const Expr& expr) {
  return expr.form == Expr::Form::binary &&
         (expr.text == "in" || expr.text.find_first_not_of("<>=!") == std::string::npos);
}

bool is_undefined_value(const Value& value) {
  if (const auto* truth = std::get_if<Truth>(&value)) return truth->is_undefined();
  if (const auto* set = std::get_if<StateSet>(&value)) return set->definedness.is_undefined();
  if (const auto* number = std::get_if<Real>(&value)) return number->is_undefined();
  return std::ranges::any_of(std::get<Function>(value), &Real::is_undefined);
}

/// Descends from a conclusion to the subformulas that decide it.
class FailureTracer {
 public:
  FailureTracer(const ClaimSyntax& claim, WitnessEvaluator& evaluator, const FailureSite& site)
      : claim_(claim), evaluator_(evaluator), writer_(claim, evaluator) {
    const Graph& graph = evaluator.get_verified().get_claim().graph;
    for (const auto& [node, value] : site.bindings) {
      const bool is_integer = get_operation(graph[node].op).bound_slots == BoundSlots::one_integer;
      bindings_.push_back({graph.slot_names[graph[node].slot],
                           is_integer ? std::to_string(value)
                                      : format_state_literal(static_cast<std::size_t>(value))});
    }
  }

  /// The values of the definitions in the hypotheses, which the checker found to be true.
  void trace_hypotheses() {
    for (const syntax::Line* line : claim_.get_lines()) {
      std::vector<syntax::ExprPtr> terms;
      if (line->keyword == "assume") terms = {line->value};
      if (line->range) terms = {line->range->lower, line->range->upper};
      for (const syntax::ExprPtr& term : terms) {
        if (term) writer_.append_dependencies(*term);
      }
    }
    if (!claim_.find_lines("assume").empty()) writer_.append_sentence("The hypotheses hold.");
  }

  /// `formula` has the value `truth_value`.
  void trace_formula(const Expr& formula, bool truth_value) {
    if (const auto body = expand_formula(formula, truth_value))
      return trace_formula(ParsedExpression(*body).get_root(), truth_value);
    if (trace_states(formula, truth_value)) return;
    if (formula.form == Expr::Form::unary) return trace_formula(*formula.parts[0], !truth_value);
    const bool is_implication = is_binary(formula, "implies");
    if (!is_implication && !is_binary(formula, "and") && !is_binary(formula, "or"))
      return describe_formula(formula, truth_value);
    const bool needs_both_operands = is_binary(formula, "and") == truth_value;
    const bool left_value = truth_value != is_implication;
    const bool uses_left = evaluator_.has_truth_value(get_text(*formula.parts[0]), left_value);
    if (uses_left) trace_formula(*formula.parts[0], left_value);
    if (needs_both_operands || !uses_left) trace_formula(*formula.parts[1], truth_value);
  }

  /// `term` has no value.
  void trace_undefined(const Expr& term) {
    if (const auto body = bind_quantifier(term); body && has_no_value(*body)) {
      announce_binding();
      return trace_undefined(ParsedExpression(*body).get_root());
    }
    for (const syntax::ExprPtr& part : term.parts) {
      if (binds_name(term) && &part == &term.parts.back()) break;
      if (has_no_value(get_text(*part))) return trace_undefined(*part);
    }
    if (const auto body = writer_.expand_definition(term)) {
      writer_.append_sentence(fmt::format("By definition, ${} == ({})$.", get_text(term), *body));
      return trace_undefined(ParsedExpression(*body).get_root());
    }
    writer_.append_dependencies(term);
    for (const syntax::ExprPtr& part : term.parts) {
      const Expr& operand = is_binary(*part, "on") ? *part->parts[1] : *part;
      if (!binds_name(term) && operand.form != Expr::Form::name)
        writer_.append_result(operand, default_calculation_digits);
    }
    writer_.append_sentence(fmt::format("So ${}$ has no value.", get_text(term)));
  }

  [[nodiscard]] const Calculation& get_steps() const { return writer_.get_steps(); }

 private:
  bool has_no_value(const std::string& text) {
    const TypedValue* result = evaluator_.evaluate_text(text);
    return result != nullptr && is_undefined_value(result->value);
  }

  /// The body of `expr` at the next binding, if `expr` binds its name.
  [[nodiscard]] std::optional<std::string> bind_quantifier(const Expr& expr) const {
    if (!binds_name(expr) || bindings_.empty() || bindings_.front().name != expr.text)
      return std::nullopt;
    return substitute_names(*expr.parts.back(), {{expr.text, bindings_.front().value}});
  }

  /// The body of a quantifier such as `forall dist d`, at the value of d in the witness.
  [[nodiscard]] std::optional<std::string> bind_witness_variable(const Expr& expr) const {
    if (!binds_name(expr) || claim_.find_declaration(expr.text) != nullptr) return std::nullopt;
    std::size_t binder_count = 0;
    for (const syntax::Line* line : claim_.get_lines())
      binder_count += line->value ? collect_bound_names(*line->value).count(expr.text) : 0;
    const auto& witness = evaluator_.get_verified().certificate().instance.witness;
    const auto value = std::ranges::find(witness, expr.text, &WitnessValue::name);
    if (binder_count != 1 || value == witness.end()) return std::nullopt;
    const std::string entries = fmt::format("{}", fmt::join(value->entries, ", "));
    return substitute_names(*expr.parts.back(),
                            {{expr.text, value->is_function ? "[" + entries + "]" : entries}});
  }

  void announce_binding() {
    writer_.append_binding(bindings_.front());
    bindings_.pop_front();
  }

  /// A formula with the same value that decides `formula`: an instance of a quantifier, the branch
  /// of a conditional, or the body of a definition.
  std::optional<std::string> expand_formula(const Expr& formula, bool truth_value) {
    if (formula.form == Expr::Form::conditional) {
      const bool condition = evaluator_.has_truth_value(get_text(*formula.parts[0]), true);
      describe_formula(*formula.parts[0], condition);
      return get_text(*formula.parts[condition ? 1 : 2]);
    }
    if (auto body = bind_witness_variable(formula);
        body && evaluator_.has_truth_value(*body, truth_value))
      return body;
    if (formula.form != (truth_value ? Expr::Form::exists : Expr::Form::forall))
      return writer_.expand_definition(formula);
    auto body = bind_quantifier(formula);
    if (!body || !is_in_domain(formula) || !evaluator_.has_truth_value(*body, truth_value))
      return std::nullopt;
    announce_binding();
    return body;
  }

  /// Traces a quantifier over a few states at each of them, or at the first one that decides it.
  /// Returns false, and appends nothing, for any other formula.
  bool trace_states(const Expr& formula, bool truth_value) {
    const bool is_universal = formula.form == Expr::Form::forall;
    if ((!is_universal && formula.form != Expr::Form::exists) || formula.parts.size() != 2)
      return false;
    const auto* domain = evaluator_.evaluate_as<StateSet>(get_text(*formula.parts[0]));
    if (domain == nullptr || traced_case_count_ + domain->members.size() > max_traced_cases)
      return false;
    const bool needs_all_states = is_universal == truth_value;
    std::vector<Assignment> bodies_by_state;
    for (std::size_t x = 0; x < domain->members.size(); ++x) {
      const std::string state = format_state_literal(x);
      const std::string body = substitute_names(*formula.parts[1], {{formula.text, state}});
      if (domain->members[x] && (needs_all_states || bodies_by_state.empty()) &&
          evaluator_.has_truth_value(body, truth_value))
        bodies_by_state.push_back({state, body});
    }
    const auto required_count = needs_all_states ? std::ranges::count(domain->members, true) : 1;
    if (bodies_by_state.empty() || std::ssize(bodies_by_state) != required_count) return false;
    traced_case_count_ += bodies_by_state.size();
    for (const auto& [state, body] : bodies_by_state) {
      writer_.append_binding({formula.text, state});
      trace_formula(ParsedExpression(body).get_root(), truth_value);
    }
    if (needs_all_states)
      writer_.append_sentence(fmt::format("These are all the values of ${}$.", formula.text));
    return true;
  }

  /// Another quantifier over the same name may own the next binding.
  bool is_in_domain(const Expr& quantifier) {
    const std::string& value = bindings_.front().value;
    const auto& parts = quantifier.parts;
    return evaluator_.has_truth_value(
        parts.size() == 1 ? value + " >= 0"
        : parts.size() == 2
            ? fmt::format("{} in ({})", value, get_text(*parts[0]))
            : fmt::format("({}) <= {} <= ({})", get_text(*parts[0]), value, get_text(*parts[1])),
        true);
  }

  void describe_formula(const Expr& formula, bool truth_value) {
    writer_.append_dependencies(formula);
    if (is_relation(formula)) {
      const TypedValue* left = evaluator_.evaluate_text(get_text(*formula.parts[0]));
      const TypedValue* right = evaluator_.evaluate_text(get_text(*formula.parts[1]));
      const bool is_comparable = left != nullptr && right != nullptr && left->type == right->type;
      const int digits = is_comparable ? count_distinguishing_digits(left->value, right->value)
                                       : default_calculation_digits;
      for (const syntax::ExprPtr& side : formula.parts) writer_.append_result(*side, digits);
    } else if (get_callee(formula) == "decays") {
      writer_.append_result(*formula.parts.back(), default_calculation_digits);
    }
    // The descent relies on the interpreter's verdict on each formula that it reports.
    if (!evaluator_.has_truth_value(get_text(formula), truth_value))
      throw InputError("the formula is not decided at the witness");
    writer_.append_sentence(fmt::format("So “${}$” is {}.", get_text(formula), truth_value));
  }

  const ClaimSyntax& claim_;
  WitnessEvaluator& evaluator_;
  StepWriter writer_;
  std::deque<Assignment> bindings_;
  std::size_t traced_case_count_ = 0;
};

}  // namespace

std::optional<Calculation> derive_calculation(const Verified& verified,
                                              const Explanation& explanation,
                                              Budget::Clock::time_point deadline) {
  const NumericEnvironment environment;
  const Certificate& certificate = verified.certificate();
  if (certificate.instance.states > max_calculation_states || certificate.instance.root ||
      std::ranges::any_of(verified.get_claim().variables, &Variable::existential))
    return std::nullopt;
  try {
    Budget budget(max_calculation_steps, deadline);
    const ClaimSyntax claim(certificate.source);
    WitnessEvaluator evaluator(verified, budget);
    FailureTracer tracer(claim, evaluator, explanation.site);
    const Expr& conclusion = *claim.find_lines("show").at(certificate.show)->value;
    tracer.trace_hypotheses();
    if (verified.finding() == Finding::undefined) {
      tracer.trace_undefined(conclusion);
    } else {
      tracer.trace_formula(conclusion, false);
    }
    return tracer.get_steps();
  } catch (const OutOfBudget&) {
    return std::nullopt;
  } catch (const InputError&) {
    // A substitution exceeded a limit of the parser, or a formula was not decided.
    return std::nullopt;
  } catch (const Rejected&) {
    // A loop fact of the certificate did not hold at the precision of an evaluation.
    return std::nullopt;
  }
}

}  // namespace trilemma
