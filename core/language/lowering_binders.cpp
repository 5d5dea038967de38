#include "core/language/lowering.hpp"

namespace trilemma {

using syntax::Expr;

std::pair<std::vector<NodeId>, NodeId> Lowering::lower_binder_head(const Expr& binder) {
  const Span& location = get_error_span(binder);
  const bool is_over_set = binder.parts.size() == 2;
  std::vector<NodeId> args;
  for (std::size_t i = 0; i + 1 < binder.parts.size(); ++i) {
    args.push_back(lower_expression(*binder.parts[i], is_over_set ? Type::set : Type::number));
    const Node& end = claim_.graph[args.back()];
    if ((end.op == Op::negate ? claim_.graph[end.args[0]] : end).op != Op::infinity) continue;
    location.throw_error(
        binder.form == Expr::Form::fold
            ? "this range needs finite ends; write a series as lim(n -> inf: sum(i in 1..n: ...))"
            : "a quantifier's range needs finite ends; 'forall t:' covers all of 0, 1, 2, ...");
  }
  const NodeId variable =
      builder_.add_variable(binder.text, is_over_set ? Type::state : Type::number, location,
                            is_over_set ? claim_.graph[args[0]].domain : 0);
  return {args, variable};
}

NodeId Lowering::lower_binder_body(const Expr& binder, NodeId variable, Type expected_type) {
  scope_.locals.push_back({binder.text, variable});
  const Expr& body = *binder.parts.back();
  const NodeId node =
      expected_type == Type::function ? lower_numeric(body) : lower_expression(body, expected_type);
  scope_.locals.pop_back();
  return node;
}

NodeId Lowering::add_tabulation(NodeId set, NodeId variable, NodeId body, const Span& location) {
  if (claim_.graph[set].op != Op::all_states) {
    const NodeId inside = builder_.add_node(Op::member, Type::formula, {variable, set}, location);
    body = builder_.add_node(Op::choose, Type::number, {inside, body, add_literal("0", location)},
                             location);
  }
  return builder_.add_node(Op::tabulate, Type::function, {body}, location,
                           claim_.graph[variable].slot, "", claim_.graph[variable].domain);
}

NodeId Lowering::lower_binder(const Expr& expr) {
  using Form = Expr::Form;
  const Span& location = get_error_span(expr);
  auto [args, variable] = lower_binder_head(expr);
  const Slot slot = claim_.graph[variable].slot;
  const NodeId body =
      lower_binder_body(expr, variable, expr.form == Form::tabulate ? Type::number : Type::formula);
  if (expr.form == Form::eventually)
    return builder_.add_node(Op::eventually, Type::formula, {body}, location, slot);
  if (observer_ != nullptr && scope_.caller == nullptr) observer_->on_binder(expr, variable);
  if (expr.form == Form::tabulate) return add_tabulation(args[0], variable, body, location);

  const bool universal = expr.form == Form::forall;
  if (args.empty()) {
    const NodeId all =
        builder_.add_node(Op::forall_round, Type::formula,
                          {universal ? body : add_negation(body, location)}, location, slot);
    return universal ? all : add_negation(all, location);
  }
  const Op op = args.size() == 1 ? (universal ? Op::forall_state : Op::exists_state)
                                 : (universal ? Op::forall_range : Op::exists_range);
  args.push_back(body);
  return expr.form == Form::filter ? builder_.add_node(Op::filter, Type::set, args, location, slot)
                                   : builder_.add_node(op, Type::formula, args, location, slot);
}

NodeId Lowering::lower_fold(const Expr& call) {
  const std::string& name = call.parts[0]->text;
  const Expr& binder = *call.parts[1];
  const Span& location = get_error_span(call);
  auto [args, variable] = lower_binder_head(binder);
  const NodeId body = lower_binder_body(binder, variable, Type::function);
  if (observer_ != nullptr && scope_.caller == nullptr) observer_->on_binder(binder, variable);
  const Type type = get_node_type(body);
  if (args.size() == 1 && type == Type::number && name != "product") {
    const Op op = name == "sum" ? Op::sum_over : (name == "min" ? Op::min_over : Op::max_over);
    return builder_.add_node(op, type, {add_tabulation(args[0], variable, body, location), args[0]},
                             location);
  }
  const Op op = args.size() == 1 ? Op::fold_set : Op::fold_range;
  args.push_back(body);
  return builder_.add_node(op, type, args, location, claim_.graph[variable].slot, name,
                           type == Type::function ? claim_.graph[body].domain : 0);
}

NodeId Lowering::lower_limit(const Expr& call) {
  const std::string& name = call.parts[0]->text;
  const NodeId variable = lower_binder_head(*call.parts[1]).second;
  const NodeId body = lower_binder_body(*call.parts[1], variable, Type::function);
  const Op op = name == "lim" ? Op::sequence_limit
                              : (name == "liminf" ? Op::limit_inferior : Op::limit_superior);
  return builder_.add_node(op, get_node_type(body), {body}, get_error_span(call),
                           claim_.graph[variable].slot);
}

NodeId Lowering::lower_value_quantifier(const Expr& expr) {
  const syntax::Line& declaration = *expr.declaration;
  const NodeId variable = add_declared_variable(declaration, expr.text, expr.span);
  const Slot slot = claim_.graph[variable].slot;
  const syntax::Range* range = declaration.range ? &*declaration.range : nullptr;
  quantified_variables_[slot] = {declaration.kind, variable, range};
  std::vector<NodeId> args;
  if (range != nullptr) args = lower_bounds(*range, variable);
  args.push_back(lower_binder_body(expr, variable, Type::formula));
  const bool universal = expr.form == Expr::Form::forall_value;
  return builder_.add_node(universal ? Op::forall_value : Op::exists_value, Type::formula, args,
                           expr.span, slot);
}

}  // namespace trilemma
