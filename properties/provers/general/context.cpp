#include "properties/provers/general/context.hpp"

#include <string>
#include <utility>

#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// Facts can name new choice states without end, so only this many are instantiated.
constexpr std::size_t max_state_count = 14;
/// An equation of two states is applied to this many of the latest inequalities on them.
constexpr std::size_t max_transferred_facts = 4;

using OrderSides = std::pair<const Monomial*, const Monomial*>;

std::optional<OrderSides> split_order(Ref inequality) {
  OrderSides sides;
  if (inequality->get_operand().size() > 2) return std::nullopt;
  for (const auto& [monomial, coefficient] : inequality->get_operand()) {
    const Monomial*& side = coefficient == 1 ? sides.first : sides.second;
    if (side != nullptr || (coefficient != 1 && coefficient != -1)) return std::nullopt;
    side = monomial;
  }
  return sides;
}

}  // namespace

bool is_order_literal(Ref inequality) { return split_order(inequality).has_value(); }

Context::Context(Samples& samples, std::vector<Ref> variables) : samples_(&samples) {
  facts_.variables = std::move(variables);
  Proofs queue;
  add_round(0, queue);
  for (const Ref variable : facts_.variables) {
    if (variable->sort == Sort::state) add_state(variable, queue);
    if (is_round_variable(variable)) add_round(to_term(variable), queue);
    if (variable->sort != Sort::pool) continue;
    const Ref excess = make_number(to_term(variable) - 2);
    queue.push_back(infer("sign", {excess}, {}, make_at_least(excess->value)));
  }
  propagate_facts(std::move(queue));
}

Context::Context(Context& parent, Samples& samples, Ref entry)
    : parent_(&parent), samples_(&samples), entry_(entry), facts_(parent.facts_) {}

Context& Context::add_child(Samples& samples, Ref entry) {
  charge_steps(1000 + 8 * facts_.truths.size());
  TermStore::get_current().charge_bytes(sizeof(Context) + 80 * facts_.truths.size());
  return *children_.emplace_back(new Context(*this, samples, entry));
}

Context& Context::assume_formula(Ref formula, bool is_preferred) {
  if (has_fact(formula) || formula == make_true()) return *this;
  if (const auto match = children_by_key_.find({formula}); match != children_by_key_.end())
    return *match->second;
  Context& child = add_child(samples_->select_rows(formula), formula);
  if (is_preferred) child.prefer_formula(formula);
  Proofs queue{infer("assume", {}, {}, formula)};
  std::ranges::copy(derive_witnesses(queue[0]), std::back_inserter(queue));
  child.propagate_facts(std::move(queue));
  return *(children_by_key_[{formula}] = &child);
}

Context& Context::add_theorems(const Proofs& theorems, bool is_preferred) {
  Context& child = add_child(*samples_);
  for (const Proof theorem : is_preferred ? theorems : Proofs())
    child.prefer_formula(theorem->conclusion);
  child.propagate_facts(theorems);
  return child;
}

Context& Context::add_equation(const TableEquation& equation) {
  Context& child = add_child(*samples_);
  child.facts_.equations.push_back(equation);
  child.propagate_facts(std::exchange(child.facts_.table_facts, {}));
  return child;
}

Context& Context::add_unfolding(Ref loop, Proof start, Proof step) {
  Context& child = add_child(*samples_);
  child.facts_.unfoldings.push_back({loop, start, step});
  child.propagate_facts(std::exchange(child.facts_.table_facts, {}));
  return child;
}

Context& Context::include_states(const std::vector<Ref>& states) {
  std::vector<Ref> missing = states;
  std::erase_if(missing, [&](Ref state) { return contains(facts_.states, state); });
  if (missing.empty()) return *this;
  std::ranges::sort(missing, {}, &Expr::id);
  if (const auto match = children_by_key_.find(missing); match != children_by_key_.end())
    return *match->second;
  Context& child = add_child(*samples_);
  Proofs queue;
  for (const Ref state : missing) child.add_state(state, queue);
  child.propagate_facts(std::move(queue));
  return *(children_by_key_[missing] = &child);
}

Context& Context::introduce_variable(Sort sort, Sign sign) {
  // A digit follows the prefix, so the name differs from each variable of a lemma.
  const Ref variable =
      make_variable(eigenvariable_prefix + std::to_string(facts_.variable_count), sort, sign);
  const std::vector<Ref> key{nullptr, variable};
  if (const auto match = children_by_key_.find(key); match != children_by_key_.end())
    return *match->second;
  Context& child = add_child(samples_->expand_variable(variable, true), variable);
  ++child.facts_.variable_count;
  Proofs queue;
  if (sort == Sort::state) child.add_state(variable, queue);
  if (is_round_variable(variable)) {
    child.add_round(to_term(variable), queue);
    child.add_round(to_term(variable) + 1, queue);
  }
  for (const Proof fact : sort == Sort::distribution ? facts_.distribution_facts : Proofs())
    queue.push_back(instantiate_theorem(fact, to_value(variable)));
  for (const Proof instance : sort != Sort::state ? queue : Proofs())
    child.prefer_formula(instance->conclusion);
  child.propagate_facts(std::move(queue));
  return *(children_by_key_[key] = &child);
}

Context& Context::introduce_real(Sign sign, Ref lower, Ref upper) {
  const Ref variable =
      make_variable(eigenvariable_prefix + std::to_string(facts_.variable_count), Sort::real, sign);
  Context*& child = children_by_key_[{nullptr, variable, lower, upper}];
  if (child == nullptr) {
    child = &add_child(samples_->interpolate_variable(variable, lower, upper), variable);
    ++child->facts_.variable_count;
  }
  return *child;
}

void Context::prefer_formula(Ref formula) {
  for (const Ref part : split_formula(formula, Form::conjunction)) {
    append_unique(facts_.preferred, part);
    if (const auto rewrite = is_inequality(part) ? find_table_rewrite(part) : std::nullopt)
      prefer_formula(rewrite->result);
  }
}

bool Context::is_preferred(Ref formula) const { return contains(facts_.preferred, formula); }

bool Context::has_equation(Ref table) const {
  return std::ranges::count(facts_.equations, table, &TableEquation::table) > 0;
}

std::optional<TableEquation> Context::find_equation(Ref table) const {
  const auto known = std::ranges::find(facts_.equations, table, &TableEquation::table);
  if (known != facts_.equations.end()) return *known;
  const auto unfolding = std::ranges::find(facts_.unfoldings, table->args[0], &Unfolding::loop);
  if (table->form != Form::iterate || unfolding == facts_.unfoldings.end()) return std::nullopt;
  const Polynomial& round = table->get_operand(1);
  if (round.is_zero() && unfolding->start != nullptr)
    return TableEquation{table, unfolding->loop->args[0], unfolding->start};
  if (!is_natural(round - 1) || is_natural(round - 9) || unfolding->step == nullptr)
    return std::nullopt;
  return TableEquation{
      table, apply_step(unfolding->loop, make_round(unfolding->loop, round - 1), round - 1),
      instantiate_theorem(unfolding->step, make_number(round - 1))};
}

std::optional<Rewrite> Context::find_table_rewrite(Ref formula) const {
  if (facts_.equations.empty() && facts_.unfoldings.empty()) return std::nullopt;
  for (const Ref table : get_summary(formula).tables) {
    const auto equation = find_equation(table);
    if (!equation) continue;
    const Ref predicate = make_lambda(
        [&](Ref function) { return replace_subexpr(formula, table, function); }, Sort::function);
    const Ref result = apply_lambda(predicate, equation->value);
    if (result != formula)
      return Rewrite{{predicate, to_value(table), equation->value}, equation->proof, result};
  }
  return std::nullopt;
}

std::optional<Proofs> Context::find_order_path(Ref inequality) const {
  const auto sides = split_order(inequality);
  if (!sides) return std::nullopt;
  struct Visit {
    const Monomial* monomial;
    bool is_strict;
    std::size_t previous;
    Proof edge;
  };
  std::vector<Visit> visits{{sides->first, !is_strict(inequality), 0, nullptr}};
  for (std::size_t i = 0; i < visits.size(); ++i) {
    charge_steps(20 + facts_.edges.size());
    for (const OrderEdge& edge : facts_.edges) {
      if (edge.greater != visits[i].monomial) continue;
      const Visit next{edge.lesser, visits[i].is_strict || is_strict(edge.proof->conclusion), i,
                       edge.proof};
      if (next.monomial == sides->second && next.is_strict) {
        Proofs path;
        for (Visit visit = next; visit.edge != nullptr; visit = visits[visit.previous])
          path.push_back(visit.edge);
        return path;
      }
      if (std::ranges::none_of(visits, [&](const Visit& visit) {
            return visit.monomial == next.monomial && (visit.is_strict || !next.is_strict);
          }))
        visits.push_back(next);
    }
  }
  return std::nullopt;
}

std::optional<bool> Context::decide_formula(Ref formula) const {
  charge_steps(15);
  if (has_fact(formula)) return true;
  if (has_fact(negate(formula))) return false;
  if (is_inequality(formula)) {
    if (find_order_path(formula)) return true;
    if (find_order_path(negate(formula))) return false;
  }
  if (formula->form != Form::conjunction && formula->form != Form::disjunction) return std::nullopt;
  const bool deciding_value = formula->form == Form::disjunction;
  std::optional<bool> result = !deciding_value;
  for (const Ref part : formula->args) {
    const std::optional<bool> value = decide_formula(part);
    if (value == deciding_value) return value;
    if (!value) result.reset();
  }
  return result;
}

void Context::collect_reasons(Ref formula, Proofs& reasons) const {
  if (const Proof proof = facts_.truths.find(formula)) return reasons.push_back(proof);
  if (is_inequality(formula)) {
    const Proofs path = find_order_path(formula).value();
    const Ref one = make_number(1);
    Arguments arguments{formula->args[0], one};
    for (const Proof edge : path)
      arguments.insert(arguments.end(), {one, edge->conclusion->args[0]});
    return reasons.push_back(infer("combine", std::move(arguments), path, formula));
  }
  for (const Ref part : formula->args) {
    if (formula->form == Form::disjunction && decide_formula(part) != true) continue;
    collect_reasons(part, reasons);
    if (formula->form == Form::disjunction) return;
  }
}

Proof Context::justify_formula(Ref formula) const {
  if (is_contradictory()) return restate(facts_.contradiction, formula);
  Proofs reasons;
  collect_reasons(formula, reasons);
  return reasons.size() == 1 ? restate(reasons[0], formula) : infer("logic", {}, reasons, formula);
}

void Context::add_state(Ref state, Proofs& queue) {
  if (!append_unique(facts_.states, state)) return;
  if (state->form == Form::choice)
    std::ranges::copy(describe_choice(state), std::back_inserter(queue));
  for (const Proof fact : facts_.state_facts) queue.push_back(instantiate_theorem(fact, state));
}

void Context::add_round(const Polynomial& round, Proofs& queue) {
  facts_.rounds.push_back(make_number(round));
  for (const Proof fact : facts_.round_facts)
    queue.push_back(instantiate_theorem(fact, facts_.rounds.back()));
}

void Context::add_inequality(Proof proof, Proofs& queue) {
  const Ref formula = proof->conclusion;
  const Polynomial& term = formula->get_operand();
  const Proofs cases = split_fact_on_indicator(proof);
  queue.insert(queue.end(), cases.begin(), cases.end());
  if (const auto sides = split_order(formula); sides && cases.empty())
    facts_.edges.push_back({sides->first, sides->second, proof});
  facts_.inequalities.push_back(proof);
  if (const Proof exponential = exponentiate_fact(proof)) queue.push_back(exponential);
  if (!is_strict(formula)) return;
  if (const Ref weak = make_expr(Form::nonnegative, formula->args); !has_fact(weak))
    facts_.truths.insert(weak, proof);
  if (is_integer(term))
    queue.push_back(infer("integer", formula->args, {proof}, make_at_least(term, 1)));
}

void Context::add_state_equality(Proof proof, Proofs& queue) {
  const auto transfer = [&](Ref from, Ref to, Proof known, const auto& get_formula) {
    const Ref predicate = make_lambda(get_formula);
    queue.push_back(
        infer("equality", {predicate, from, to}, {proof, known}, apply_lambda(predicate, to)));
  };
  const Ref left = proof->conclusion->args[0];
  const Ref right = proof->conclusion->args[1];
  transfer(left, right, proof, [&](Ref state) {
    std::vector<Ref> equations;
    for (const Ref variable : facts_.variables) {
      if (!has_shape(variable, Shape::table) && variable->sort != Sort::subset) continue;
      const Ref value = to_value(variable);
      equations.push_back(make_equal_values(apply_lambda(value, state), apply_lambda(value, left)));
    }
    return conjoin(equations);
  });
  // The equations above settle the comparisons of two entries, but not longer inequalities.
  std::size_t transfer_count = 0;
  for (auto fact = facts_.inequalities.rbegin(); fact != facts_.inequalities.rend(); ++fact) {
    const Ref formula = (*fact)->conclusion;
    const Ref from = left->form == Form::variable && formula->depends_on(left) ? left : right;
    if (from->form != Form::variable || !formula->depends_on(from) || is_order_literal(formula))
      continue;
    if (++transfer_count > max_transferred_facts) break;
    const Ref predicate = bind_variable(from, formula);
    const Ref to = from == left ? right : left;
    if (const Proof moved = try_infer("equality", {predicate, from, to}, {proof, *fact},
                                      apply_lambda(predicate, to)))
      queue.push_back(moved);
  }
  for (const Proof other : facts_.state_equalities) {
    for (const int side : {0, 1}) {
      const Ref shared = other->conclusion->args[side];
      const Ref third = other->conclusion->args[1 - side];
      if (shared == left || shared == right)
        transfer(shared, shared == left ? right : left, other,
                 [&](Ref state) { return make_same(state, third); });
    }
  }
  facts_.state_equalities.push_back(proof);
}

void Context::add_fact(Proof proof, Proofs& queue) {
  check_step_limit();
  const Ref formula = proof->conclusion;
  // An instance of a preferred fact at a variable is preferred, and so is what remains of a clause.
  const bool is_variable_instance =
      proof->rule == "instance" && proof->arguments[1]->form == Form::variable;
  if ((is_variable_instance || proof->rule == "logic") && !proof->children.empty() &&
      is_preferred(proof->children[0]->conclusion))
    prefer_formula(formula);
  if (formula->form == Form::conjunction) {
    for (const Ref part : formula->args) {
      if (!has_fact(part)) queue.push_back(restate(proof, part));
    }
    return;
  }
  if (formula->form != Form::disjunction && !get_summary(formula).tables.empty()) {
    const auto rewrite = find_table_rewrite(formula);
    const Proof rewritten = rewrite ? try_infer("equality", rewrite->arguments,
                                                {proof, rewrite->equation}, rewrite->result)
                                    : nullptr;
    if (rewritten != nullptr) {
      queue.push_back(rewritten);
      if (!has_fact(formula)) facts_.truths.insert(formula, proof);
      return;
    }
    if (!has_fact(formula) || !contains(facts_.table_facts, proof))
      facts_.table_facts.push_back(proof);
  }
  if (has_fact(formula)) return;
  if (decide_formula(formula) == false) {
    facts_.contradiction =
        infer("logic", {}, {proof, justify_formula(negate(formula))}, make_false());
    return;
  }
  facts_.truths.insert(formula, proof);
  for (const Ref state : get_summary(formula).states) {
    if (contains(facts_.states, state) || contains(facts_.ignored_states, state)) continue;
    if (proof->rule == "instance" && proof->arguments[1]->form == Form::choice &&
        contains(get_summary(state).states, proof->arguments[1])) {
      facts_.ignored_states.push_back(state);
    } else if (facts_.states.size() < max_state_count) {
      add_state(state, queue);
    }
  }
  if (formula->form == Form::disjunction) facts_.clauses.push_back(proof);
  if (formula->form == Form::same) add_state_equality(proof, queue);
  if (is_inequality(formula)) add_inequality(proof, queue);
  if (formula->form != Form::all && formula->form != Form::any) return;
  const Ref predicate = formula->args[0];
  const Sort sort = predicate->args[0]->sort;
  if (formula->form == Form::all && sort == Sort::distribution &&
      predicate->args[0]->sign == Sign::nonnegative)
    facts_.distribution_facts.push_back(proof);
  if (formula->form == Form::all && (sort == Sort::state || sort == Sort::integer)) {
    (sort == Sort::state ? facts_.state_facts : facts_.round_facts).push_back(proof);
    for (const Ref value : sort == Sort::state ? facts_.states : facts_.rounds)
      queue.push_back(instantiate_theorem(proof, value));
  } else if (formula->form == Form::any && sort == Sort::state &&
             std::ranges::none_of(facts_.states, [&](Ref state) {
               return decide_formula(apply_lambda(predicate, state)) == true;
             })) {
    const Ref witness = make_witness(predicate);
    queue.push_back(infer("choice", witness->args, {proof}, apply_lambda(predicate, witness)));
  }
}

void Context::reduce_clauses(Proofs& queue) {
  for (const Proof clause : std::exchange(facts_.clauses, {})) {
    std::vector<Ref> open_parts;
    std::vector<Ref> false_parts;
    bool is_satisfied = false;
    for (const Ref part : clause->conclusion->args) {
      const std::optional<bool> value = decide_formula(part);
      is_satisfied = value == true;
      if (is_satisfied) break;
      (value ? false_parts : open_parts).push_back(part);
    }
    if (is_satisfied) continue;
    if (false_parts.empty()) {
      facts_.clauses.push_back(clause);
      continue;
    }
    Proofs reasons{clause};
    for (const Ref part : false_parts) collect_reasons(negate(part), reasons);
    queue.push_back(infer("logic", {}, reasons, disjoin(open_parts)));
  }
}

void Context::propagate_facts(Proofs queue) {
  while (!queue.empty() && !is_contradictory()) {
    for (std::size_t i = 0; i < queue.size() && !is_contradictory(); ++i) add_fact(queue[i], queue);
    queue.clear();
    reduce_clauses(queue);
  }
}

}  // namespace trilemma::general
