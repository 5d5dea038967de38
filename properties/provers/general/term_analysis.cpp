#include "properties/provers/general/term_analysis.hpp"

#include <unordered_map>
#include <unordered_set>

namespace trilemma::general {
namespace {

/// The step of a recurrence is not part of the goal, so its nesting adds no rank.
constexpr int max_recurrence_rank = 5;

std::vector<Ref> list_children(Ref expr) {
  return expr->form == Form::polynomial ? list_atoms(expr->value) : expr->args;
}

int get_rank_increment(Ref expr) {
  const auto is_form = [expr](auto... candidates) { return ((expr->form == candidates) || ...); };
  if (is_form(Form::apply, Form::exp)) return 1;
  if (is_form(Form::sum, Form::recurrence)) return 2;
  if (is_form(Form::log, Form::weight, Form::best_weight)) return 3;
  if (is_form(Form::max, Form::power, Form::ceil, Form::root)) return 4;
  return is_form(Form::cdf, Form::rate) ? 9 : 0;
}

ExprSummary compute_summary(Ref expr) {
  ExprSummary summary;
  for (const Ref child : list_children(expr)) {
    const ExprSummary& inner = get_summary(child);
    summary.rank = std::max(summary.rank, inner.rank);
    for (const Ref state : inner.states) append_unique(summary.states, state);
    for (const Ref table : inner.tables) append_unique(summary.tables, table);
    for (const Ref term : inner.recurrences) append_unique(summary.recurrences, term);
  }
  summary.rank += get_rank_increment(expr);
  if (expr->form == Form::choice || expr->form == Form::indicator) summary.rank = 0;
  if (expr->form == Form::loop) summary = {1};
  if (expr->form == Form::recurrence) summary.rank = std::min(summary.rank, max_recurrence_rank);
  if (expr->form == Form::recurrence && !has_bound_variable(expr))
    summary.recurrences.push_back(expr);
  const bool is_table = expr->form == Form::iterate || expr->form == Form::limit;
  if ((is_table || has_shape(expr, Shape::state)) && !has_bound_variable(expr))
    (is_table ? summary.tables : summary.states).push_back(expr);
  return summary;
}

class Replacement {
 public:
  Replacement(Ref target, Ref value) : target_(target), value_(value) {}

  /// An atom gives a number.
  Ref replace(Ref expr) {
    if (expr == target_) return value_;
    if (expr->depth <= target_->depth || expr->form == Form::loop) return keep(expr);
    Ref& result = results_[expr];
    if (result == nullptr) result = compute(expr);
    return result;
  }

 private:
  static Ref keep(Ref expr) {
    return has_shape(expr, Shape::atom) ? make_number(to_term(expr)) : expr;
  }

  Ref compute(Ref expr) {
    if (expr->form == Form::lambda) return bind_variable(expr->args[0], replace(expr->get_body()));
    if (expr->form == Form::apply && expr->args[0] == target_)
      return apply_lambda(value_, replace(expr->args[1]));
    if (expr->form == Form::polynomial) return replace_in_number(expr->value);
    std::vector<Ref> args = expr->args;
    for (Ref& arg : args) arg = replace(arg);
    return args == expr->args ? keep(expr) : normalize_expr(expr->form, args);
  }

  Ref replace_in_number(const Polynomial& term) {
    Polynomial total;
    for (const auto& [monomial, coefficient] : term) {
      Polynomial product = coefficient;
      for (const auto& [atom, exponent] : monomial->factors) {
        product =
            product * (atom->form == Form::exp ? make_exp(exponent * replace(atom->args[0])->value)
                                               : raise_to_integer(replace(atom)->value, exponent));
      }
      total = total + product;
    }
    return make_number(total);
  }

  Ref target_;
  Ref value_;
  std::unordered_map<Ref, Ref> results_;
};

}  // namespace

const ExprSummary& get_summary(Ref expr) {
  auto& summaries = Workspace::get_current().summaries;
  if (summaries.size() <= expr->id) summaries.resize(expr->id + 1);
  if (!summaries[expr->id]) {
    charge_steps(200);
    summaries[expr->id] = compute_summary(expr);
  }
  return *summaries[expr->id];
}

std::vector<Ref> list_free_variables(Ref expr) {
  return TermStore::get_current().list_variables(expr->free_variables);
}

bool has_bound_variable(Ref expr) {
  return std::ranges::any_of(list_free_variables(expr), [](Ref variable) {
    return variable->name.starts_with(bound_prefix) || variable->name.starts_with(temporary_prefix);
  });
}

std::vector<Ref> list_round_variables(Ref expr) {
  std::vector<Ref> variables = list_free_variables(expr);
  std::erase_if(variables, [](Ref variable) { return !is_round_variable(variable); });
  return variables;
}

std::vector<Ref> list_atoms(const Polynomial& term) {
  charge_steps(30 + 15 * term.size());
  std::vector<Ref> atoms;
  atoms.reserve(12);
  for (const Summand& summand : term) {
    for (const Factor& factor : summand.monomial->factors) append_unique(atoms, factor.atom);
  }
  std::ranges::sort(atoms, {}, &Expr::id);
  return atoms;
}

std::vector<Ref> list_atoms(const Polynomial& term, Form form) {
  std::vector<Ref> atoms = list_atoms(term);
  std::erase_if(atoms, [form](Ref atom) { return atom->form != form; });
  return atoms;
}

std::vector<Ref> find_subexprs(Ref expr, Form form) {
  std::vector<Ref> queue{expr};
  std::unordered_set<Ref> visited{expr};
  for (std::size_t i = 0; i < queue.size(); ++i) {
    charge_steps(100);
    for (const Ref child : list_children(queue[i])) {
      if (visited.insert(child).second) queue.push_back(child);
    }
  }
  std::erase_if(queue, [form](Ref item) { return item->form != form; });
  return queue;
}

Ref replace_subexpr(Ref expr, Ref target, Ref value) {
  return Replacement(target, value).replace(expr);
}

Polynomial collect_exponent(const Monomial& monomial) {
  Polynomial total;
  for (const Factor& factor : monomial.factors) {
    if (factor.atom->form == Form::exp)
      total = total + factor.exponent * factor.atom->get_operand();
  }
  return total;
}

Ref make_curated_masses(Ref weight) {
  return make_lambda(
      [&](Ref z) { return read_entry(weight->args[0], z) * to_term(move_weight(weight, z)); });
}

Ref make_whole_space() {
  return make_lambda([](Ref) { return make_true(); });
}

Ref make_witness(Ref set) {
  return make_expr(Form::choice, {make_lambda([](Ref) { return Polynomial(); }), set});
}

Ref make_extreme_state(Ref function, int sign, Ref set) {
  return make_expr(Form::choice,
                   {make_lambda([&](Ref z) { return sign * read_entry(function, z); }), set});
}

std::vector<Ref> list_extreme_rivals(Ref lambda) {
  std::vector<Ref> states;
  for (const Ref weight : find_subexprs(lambda, Form::weight)) {
    if (weight->args[3] != lambda->args[0]) continue;
    const Ref support =
        make_lambda([&](Ref z) { return make_greater(read_entry(weight->args[0], z)); });
    for (const int sign : {1, -1})
      append_unique(states, make_extreme_state(weight->args[1], sign, support));
  }
  std::erase_if(states, has_bound_variable);
  return states;
}

Ref make_complement(Ref set) { return bind_variable(set->args[0], negate(set->get_body())); }

}  // namespace trilemma::general
