#include "core/language/prenex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "core/language/limits.hpp"
#include "core/messages/claim_messages.hpp"

namespace trilemma {
namespace {

/// The value of a signed literal, or of a missing end; NaN for any other expression.
double read_range_end(const syntax::ExprPtr& end, double missing_value) {
  if (!end) return missing_value;
  if (end->form == syntax::Expr::Form::unary) return -read_range_end(end->parts[0], NAN);
  double value = NAN;
  if (end->form == syntax::Expr::Form::number)
    std::from_chars(end->text.data(), end->text.data() + end->text.size(), value);
  return value;
}

/// A sufficient condition. Rounding is monotone, so it preserves each strict inequality below.
bool is_certainly_nonempty(const QuantifiedVariable& variable) {
  const double lower = read_range_end(variable.range->lower, -HUGE_VAL);
  const double upper = read_range_end(variable.range->upper, HUGE_VAL);
  if (variable.kind == Kind::real || variable.kind == Kind::reward) return lower < upper;
  const double member = std::max(std::floor(lower) + 1, variable.kind == Kind::pool ? 2 : -1e15);
  return variable.kind != Kind::dist && lower < member && member < upper && member < 1e15;
}

class PrenexConverter {
 public:
  PrenexConverter(Claim& claim, Lowering& lowering, const Span& location)
      : claim_(claim), graph_(claim.graph), lowering_(lowering), location_(location) {}

  void convert_claim() {
    for (const Variable& variable : claim_.variables) {
      for (const auto& value : {variable.pinned, variable.hint}) {
        if (value) require_no_quantifier(*value);
      }
    }
    std::erase_if(claim_.definitions, [this](const auto& let) { return has_quantifier(let.node); });
    std::vector<Statement> premises;
    for (Statement& hypothesis : std::exchange(claim_.hypotheses, {})) {
      if (hypothesis.range_variable_index) require_no_quantifier(hypothesis.formula);
      (has_quantifier(hypothesis.formula) ? premises : claim_.hypotheses)
          .push_back(std::move(hypothesis));
    }
    for (const Statement& premise : premises) require_no_later_choice(premise);
    // (exists x: F) implies G is forall x: (F implies G), so F remains a hypothesis.
    std::erase_if(premises, [this](Statement& premise) {
      if (needs_choice(premise.formula, false)) return false;
      premise.formula = extract_quantifiers(premise.formula, false, true);
      require_no_later_choice(premise);
      claim_.hypotheses.push_back(premise);
      return true;
    });
    const bool is_outermost = premises.empty() && claim_.conclusions.size() == 1;
    for (Statement& conclusion : claim_.conclusions)
      conclusion.formula = extract_quantifiers(conclusion.formula, true, is_outermost);
    for (auto premise = premises.rbegin(); premise != premises.rend(); ++premise) {
      const NodeId matrix = extract_quantifiers(premise->formula, false, false);
      claim_.source_text.try_emplace(matrix, premise->text);
      for (Statement& conclusion : claim_.conclusions)
        conclusion.formula = add_guard(matrix, conclusion.formula, true);
    }
  }

 private:
  bool has_quantifier(NodeId id) {
    while (has_quantifier_.size() <= id) {
      const Node& node = graph_.nodes[has_quantifier_.size()];
      has_quantifier_.push_back(
          has_category(node.op, OpCategory::value_quantifier) ||
          std::ranges::any_of(node.args, [this](NodeId arg) { return has_quantifier_[arg]; }));
    }
    return has_quantifier_[id];
  }

  void require_no_quantifier(NodeId id) {
    if (!has_quantifier(id)) return;
    location_.throw_error(
        "a quantifier with a kind can stand only under not, and, or, implies, iff and other "
        "quantifiers; it cannot be part of a term, a set, a condition or 'eventually'");
  }

  /// The premise moves behind all declared variables, which must not change what a choice must
  /// meet.
  void require_no_later_choice(const Statement& premise) const {
    for (auto variable = claim_.variables.rbegin(); variable != claim_.variables.rend();
         ++variable) {
      if (variable->existential) {
        location_.throw_error(fmt::format(
            "the quantified hypothesis '{:.60}' precedes or restricts 'exists {}'; state it in the "
            "'show', with 'implies' or 'and'",
            premise.text, variable->name));
      }
      if (!variable->pinned && claim_.depends_on(premise.formula, *variable)) return;
    }
  }

  static bool is_universal(Op op) {
    return is_one_of(op, {Op::forall_value, Op::forall_state, Op::forall_range, Op::forall_round});
  }

  /// Whether extract_quantifiers() would add an `exists` variable.
  bool needs_choice(NodeId id, bool is_positive) {
    if (!has_quantifier(id) || !examined_nodes_.emplace(id, is_positive).second) return false;
    const Node& node = graph_[id];
    const bool is_binder = get_operation(node.op).bound_slots != BoundSlots::none;
    const bool result = (is_binder && is_universal(node.op) != is_positive) ||
                        std::ranges::any_of(node.args, [&](NodeId arg) {
                          return needs_choice(arg, is_positive != (node.op == Op::negation));
                        });
    if (result) examined_nodes_.erase({id, is_positive});
    return result;
  }

  /// Whether the terms have a value by their form. A hypothesis without one would hide an error.
  [[nodiscard]] bool are_total(const std::vector<NodeId>& terms) const {
    const std::vector<bool> is_reachable = find_reachable_nodes(graph_, terms);
    for (NodeId id = 0; id < is_reachable.size(); ++id) {
      const Node& node = graph_[id];
      const bool is_fraction = node.op == Op::divide && graph_[node.args[1]].op == Op::literal &&
                               graph_[node.args[1]].text[0] > '0';
      if (is_reachable[id] && !is_fraction &&
          !is_one_of(node.op, {Op::literal, Op::pi, Op::variable, Op::constant, Op::negate, Op::add,
                               Op::subtract, Op::multiply, Op::exp, Op::abs, Op::min, Op::max,
                               Op::less, Op::less_equal}))
        return false;
    }
    // A pinned pool may be inf, on which arithmetic has no value.
    return std::ranges::none_of(claim_.variables, [&](const Variable& variable) {
      return variable.kind == Kind::pool && variable.pinned &&
             variable.node < is_reachable.size() && is_reachable[variable.node];
    });
  }

  NodeId add_formula(Op op, std::vector<NodeId> args) {
    const Node& first = graph_[args[0]];
    if (op == Op::negation && first.op == Op::negation) return first.args[0];
    return lowering_.get_builder().add_node(op, Type::formula, std::move(args), location_);
  }

  NodeId add_guard(NodeId guard, NodeId body, bool is_premise) {
    return is_premise ? add_formula(Op::disjunction, {add_formula(Op::negation, {guard}), body})
                      : add_formula(Op::conjunction, {guard, body});
  }

  /// `is_outermost`: only negations and quantifiers enclose the formula, and no other statement
  /// depends on whether a range in it is empty.
  NodeId extract_quantifiers(NodeId id, bool is_positive, bool is_outermost) {
    if (!has_quantifier(id)) return id;
    Node node = graph_[id];
    if (is_quantifier(node.op) || has_category(node.op, OpCategory::value_quantifier))
      return extract_variable(node, is_positive, is_outermost);
    if (!has_category(node.op, OpCategory::connective) && node.op != Op::choose)
      require_no_quantifier(id);
    if (node.op == Op::choose) require_no_quantifier(node.args[0]);
    const bool is_negation = node.op == Op::negation;
    for (NodeId& arg : node.args)
      arg = extract_quantifiers(arg, is_positive != is_negation, is_outermost && is_negation);
    return add_formula(node.op, node.args);
  }

  /// Gives the variable a new slot, since the same quantifier may occur several times.
  Variable make_variable(const Node& binder, const QuantifiedVariable* declared) {
    std::string name = graph_.slot_names[binder.slot];
    while (lowering_.is_defined(name) || claim_.find_variable(name) != nullptr) name += "'";
    const bool is_over_set = declared == nullptr && binder.args.size() == 2;
    Variable variable{name, is_over_set ? Kind::state : Kind::integer};
    Node prototype{.type = get_type(variable.kind), .domain = binder.domain};
    if (declared != nullptr) {
      variable.kind = declared->kind;
      prototype = graph_[declared->node];
    }
    GraphBuilder& builder = lowering_.get_builder();
    variable.node = builder.add_variable(name, prototype.type, location_, prototype.domain);
    variable.slot = graph_[variable.node].slot;
    if (variable.kind == Kind::dist) builder.mark_distribution(variable.node);
    return variable;
  }

  NodeId extract_variable(Node binder, bool is_positive, bool is_outermost) {
    if (claim_.variables.size() >= limits::max_variables)
      location_.throw_error(describe_limit(InputLimit::variables));
    const auto& quantified_variables = lowering_.get_quantified_variables();
    const QuantifiedVariable* declared =
        is_quantifier(binder.op) ? nullptr : &quantified_variables.at(binder.slot);
    Variable variable = make_variable(binder, declared);
    variable.existential = is_universal(binder.op) != is_positive;
    // The threshold of large(...) may depend on each variable, but not on one that the formula
    // binds.
    if (!variable.existential && claim_.assumes_large_pools()) {
      location_.throw_error(
          fmt::format("'{}' is quantified under large(...); declare it, so that the threshold may "
                      "depend on it, "
                      "or state a threshold that does not",
                      variable.name));
    }
    for (NodeId& arg : binder.args)
      arg = lowering_.substitute_variable(arg, binder.slot, variable.node, location_);
    std::vector<NodeId> guards(binder.args.begin(), binder.args.end() - 1);
    for (const NodeId guard : guards) require_no_quantifier(guard);

    std::vector<NodeId> bounds;
    std::string range_text = "0..inf";
    GraphBuilder& builder = lowering_.get_builder();
    if (binder.op == Op::forall_round) {
      const NodeId zero = builder.add_node(Op::literal, Type::number, {}, location_, 0, "0");
      bounds = {add_formula(Op::less_equal, {zero, variable.node})};
    } else if (declared == nullptr && guards.size() == 2) {
      guards = {add_formula(Op::less_equal, {guards[0], variable.node}),
                add_formula(Op::less_equal, {variable.node, guards[1]})};
    } else if (declared == nullptr) {
      guards = graph_[guards[0]].op == Op::all_states
                   ? std::vector<NodeId>()
                   : std::vector{add_formula(Op::member, {variable.node, guards[0]})};
    } else if (!guards.empty() &&
               (is_certainly_nonempty(*declared) || (is_outermost && are_total(guards)))) {
      bounds = std::exchange(guards, {});
      range_text = declared->range->span.get_normalized_text();
    }
    for (const NodeId guard : guards)
      claim_.source_text.try_emplace(guard, variable.name + " in its range");
    add_bounded_variable(claim_, variable, bounds, range_text);
    NodeId body =
        extract_quantifiers(binder.args.back(), is_positive, is_outermost && guards.empty());
    for (auto guard = guards.rbegin(); guard != guards.rend(); ++guard)
      body = add_guard(*guard, body, is_universal(binder.op));
    return body;
  }

  Claim& claim_;
  const Graph& graph_;
  Lowering& lowering_;
  const Span& location_;
  std::vector<bool> has_quantifier_;
  /// The arguments for which needs_choice() is false.
  std::set<std::pair<NodeId, bool>> examined_nodes_;
};

}  // namespace

void add_bounded_variable(Claim& claim, Variable variable, const std::vector<NodeId>& bounds,
                          const std::string& range_text) {
  for (const NodeId bound : bounds) {
    const Node& comparison = claim.graph[bound];
    const bool is_lower = comparison.args[1] == variable.node;
    NodeId end = comparison.args[is_lower ? 0 : 1];
    if (claim.graph[end].op == Op::constant) end = claim.graph[end].args[0];
    (is_lower ? variable.lower : variable.upper) = Bound{end, comparison.op == Op::less};
    claim.hypotheses.push_back(
        {bound, fmt::format("{} in {}", variable.name, range_text), "", claim.variables.size()});
  }
  claim.source_text.try_emplace(variable.node, variable.name);
  claim.variables.push_back(std::move(variable));
}

void convert_to_prenex_form(Claim& claim, Lowering& lowering, const Span& location) {
  if (!lowering.get_quantified_variables().empty())
    PrenexConverter(claim, lowering, location).convert_claim();
}

}  // namespace trilemma
