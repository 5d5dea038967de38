#include <fmt/format.h>

#include <algorithm>

#include "core/language/lowering.hpp"
#include "core/language/recurrence_groups.hpp"
#include "core/language/system.hpp"

namespace trilemma {

using syntax::Expr;

bool Lowering::is_random(NodeId node) const {
  return sample_space_ && claim_.graph[node].depends_on(claim_.graph[*sample_space_].slot);
}

void Lowering::require_deterministic(NodeId node, const Span& location) const {
  if (!is_random(node)) return;
  location.throw_error(
      "this reads a loop with sample(...), which is random; put it inside mean(...) or prob(...)");
}

std::optional<NodeId> Lowering::lower_plain_loop(const syntax::Line& line, NodeId start_value) {
  const NodeId start = builder_.add_normalization(
      convert_node(start_value, Type::function, line.start->span), line.span);
  if (claim_.graph[start].domain != 0) return std::nullopt;
  const std::string name(line.names[0].get_raw_text());
  const NodeId current = builder_.add_variable(name, Type::function, line.span);
  builder_.mark_distribution(current);
  step_ = Step{builder_.add_variable("t", Type::number, line.span), {current}};
  set_locals({{"t", step_->round}, {name, current}});
  const NodeId step_value = lower_expression(*line.value);
  require_deterministic(step_value, line.value->span);
  // A constant start would otherwise move to the domain of the step, without the loop's variable.
  const NodeId step = builder_.add_normalization(
      builder_.convert_domain(convert_node(step_value, Type::function, line.value->span), 0,
                              line.value->span),
      line.span);
  if (observer_ != nullptr) observer_->on_loop(line, start_value, step_value, current);
  return builder_.add_node(Op::loop, Type::loop, {start, step}, line.span,
                           claim_.graph[current].slot);
}

std::optional<NodeId> Lowering::lower_system(const std::vector<const syntax::Line*>& lines,
                                             std::vector<NodeId>& starts) {
  const Span& location = lines[0]->span;
  // The slots are consecutive, in the order of SystemView.
  std::vector<NamedNode> locals(1);
  step_ = Step{};
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string name(lines[i]->names[0].get_raw_text());
    const NodeId value = builder_.add_variable(name, get_node_type(starts[i]), location,
                                               claim_.graph[starts[i]].domain);
    if (lines[i]->keyword == "loop") builder_.mark_distribution(value);
    step_->values.push_back(value);
    locals.push_back({name, value});
  }
  step_->round = builder_.add_variable("t", Type::number, location);
  locals[0] = {"t", step_->round};
  set_locals(locals);
  const Slot round_slot = claim_.graph[step_->round].slot;
  claim_.graph.slot_names.resize(round_slot + 1 + lines.size(), "sample");

  std::vector<NodeId> recurrences;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const syntax::Line& line = *lines[i];
    step_->sample_slot = round_slot + 1 + static_cast<Slot>(i);
    step_->sample_arguments.clear();
    NodeId step = lower_numeric(*line.value);
    require_deterministic(step, line.value->span);
    if (observer_ != nullptr) observer_->on_recurrence(round_slot);
    const Type type = std::max(get_node_type(step), get_node_type(starts[i]));
    if (type != get_node_type(starts[i])) {
      starts[i] = builder_.convert_domain(convert_node(starts[i], type, line.start->span),
                                          claim_.graph[step].domain, line.start->span);
      return std::nullopt;
    }
    const Domain domain = type == Type::function ? claim_.graph[starts[i]].domain : 0;
    step = builder_.convert_domain(convert_node(step, type, line.value->span), domain,
                                   line.value->span);
    if (line.keyword == "loop") step = builder_.add_normalization(step, line.span);
    std::vector<NodeId> args{starts[i], step};
    if (!step_->sample_arguments.empty()) {
      if (!sample_space_) sample_space_ = builder_.add_variable("draws", Type::number, location);
      args.insert(args.end(),
                  {step_->sample_arguments[0], step_->sample_arguments[1], *sample_space_});
    }
    recurrences.push_back(
        builder_.add_node(args.size() == 2 ? Op::recurrence : Op::random_recurrence, Type::loop,
                          args, line.span, 0, "", domain));
  }
  return builder_.add_node(Op::system, Type::loop, recurrences, location,
                           claim_.graph[step_->values[0]].slot, "", 0);
}

std::vector<NodeId> Lowering::lower_recurrences(const std::vector<const syntax::Line*>& lines) {
  std::vector<NodeId> starts;
  for (const syntax::Line* line : lines) {
    starts.push_back(line->keyword == "loop" ? lower_expression(*line->start)
                                             : lower_numeric(*line->start));
    require_deterministic(starts.back(), line->start->span);
  }
  std::optional<NodeId> node;
  if (lines.size() == 1 && lines[0]->keyword == "loop" &&
      (is_defined("sample") || !calls_sample(*lines[0]->value)))
    node = lower_plain_loop(*lines[0], starts[0]);
  for (std::size_t i = 0; !node && i < lines.size(); ++i) {
    if (lines[i]->keyword != "loop") continue;
    starts[i] = builder_.add_normalization(
        convert_node(starts[i], Type::function, lines[i]->start->span), lines[i]->span);
  }
  while (!node) node = lower_system(lines, starts);
  step_.reset();
  set_locals({});
  if (claim_.graph[*node].op == Op::loop) return {*node};
  std::vector<NodeId> components;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    components.push_back(builder_.add_node(Op::component, Type::loop, {*node}, lines[i]->span, 0,
                                           std::to_string(i),
                                           claim_.graph[claim_.graph[*node].args[i]].domain));
    if (lines[i]->keyword == "loop") builder_.mark_distribution(components.back());
  }
  return components;
}

NodeId Lowering::add_round(NodeId loop, NodeId round, const Span& location) {
  const Node& node = claim_.graph[loop];
  if (node.op == Op::loop)
    return builder_.add_node(Op::round, Type::function, {loop, round}, location);
  const NodeId start = SystemView(claim_.graph, node.args[0]).get_start(get_component_index(node));
  return builder_.add_node(Op::term, get_node_type(start), {loop, round}, location);
}

NodeId Lowering::add_sequence_limit(NodeId component, const Span& location) {
  const NodeId index = builder_.add_variable("t", Type::number, location);
  const NodeId term = add_round(component, index, location);
  if (is_random(component))
    return builder_.add_node(Op::absorption, get_node_type(term), {component}, location);
  return builder_.add_node(Op::sequence_limit, get_node_type(term), {term}, location,
                           claim_.graph[index].slot);
}

NodeId Lowering::lower_loop_name(const Expr& expr) {
  auto node = expr.form == Expr::Form::name ? find_value(expr.text) : std::nullopt;
  if (node && step_) {
    // A loop that a step passes to a definition has become its current round.
    const Node& value = claim_.graph[*node];
    if (is_one_of(value.op, {Op::round, Op::term}) && value.args[1] == step_->round)
      node = value.args[0];
  }
  if (!node || get_node_type(*node) != Type::loop) return lower_expression(expr);
  lowered_[&expr] = *node;
  if (scope_.caller == nullptr) claim_.source_text.try_emplace(*node, expr.text);
  return *node;
}

NodeId Lowering::lower_index(const Expr& expr) {
  const Span& location = get_error_span(expr);
  const NodeId loop = lower_loop_name(*expr.parts[0]);
  if (step_ && std::ranges::count(step_->values, loop) > 0) {
    if (lower_expression(*expr.parts[1]) == step_->round) return loop;
    location.throw_error(fmt::format(
        "this step can read only the current round of '{0}'; write {0}, and keep an earlier round "
        "in a second sequence",
        claim_.graph.slot_names[claim_.graph[loop].slot]));
  }
  if (get_node_type(loop) == Type::function)
    location.throw_error(
        "only a loop takes [round]; a function's value at a state is written f(x)");
  convert_node(loop, Type::loop, get_error_span(*expr.parts[0]));
  return add_round(loop, lower_expression(*expr.parts[1], Type::number), location);
}

NodeId Lowering::lower_sample(const Expr& call) {
  if (!step_ || !step_->sample_slot || scope_.visible_global_count != SIZE_MAX)
    call.span.throw_error("sample(...) can stand only directly in the step of a loop or sequence");
  const std::vector<NodeId> args{lower_distribution(*call.parts[1], call.span),
                                 lower_expression(*call.parts[2], Type::number)};
  if (!step_->sample_arguments.empty())
    call.span.throw_error("a step can have only one sample(...); draw another in a second loop");
  for (const NodeId arg : args) {
    require_deterministic(arg, call.span);
    // The slots of the system precede those of the binders in its steps.
    if (!claim_.graph[arg].free_slots.empty() &&
        claim_.graph[arg].free_slots.back() > *step_->sample_slot)
      call.span.throw_error("a step draws one sample, which cannot depend on a bound variable");
  }
  step_->sample_arguments = args;
  const NodeId sample = builder_.add_node(Op::variable, Type::function, {}, call.span,
                                          *step_->sample_slot, "", claim_.graph[args[0]].domain);
  builder_.mark_distribution(sample);
  return sample;
}

NodeId Lowering::lower_mean(const Expr& call) {
  const Span& location = get_error_span(call);
  const bool is_probability = call.parts[0]->text == "prob";
  const NodeId value =
      is_probability ? builder_.add_node(Op::choose, Type::number,
                                         {lower_expression(*call.parts[1], Type::formula),
                                          add_literal("1", location), add_literal("0", location)},
                                         location)
                     : lower_numeric(*call.parts[1]);
  if (!is_random(value)) {
    location.throw_error(fmt::format(
        "{}(...) is over the draws of a loop with sample(...), and this reads none; write {} for a "
        "distribution p on states",
        call.parts[0]->text, is_probability ? "p({x in X: ...})" : "E(p, f)"));
  }
  const NodeId draws = builder_.add_variable("draws", Type::number, location);
  const NodeId body =
      substitute_variable(value, claim_.graph[*sample_space_].slot, draws, location);
  return builder_.add_node(Op::mean, get_node_type(body), {body}, location,
                           claim_.graph[draws].slot);
}

}  // namespace trilemma
