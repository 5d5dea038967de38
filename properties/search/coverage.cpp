#include "properties/search/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "properties/sampling/space.hpp"
#include "properties/search/conditions.hpp"

namespace trilemma::search {

using batch::LaneMask;

class Coverage::Builder {
 public:
  explicit Builder(Coverage& coverage)
      : coverage_(coverage), claim_(coverage.claim_), graph_(claim_.graph) {}

  void add_goals(const std::vector<NodeId>& goals) {
    for (const Statement& hypothesis : claim_.hypotheses) {
      if (const auto guard = add_equation_guard(hypothesis.formula, true,
                                                fmt::format("'{}' true", hypothesis.text)))
        coverage_.root_.children.push_back({.guard = guard});
    }
    Visited visited;
    for (const NodeId goal : goals) add_formula(goal, true, coverage_.root_, visited);
  }

 private:
  using Visited = std::set<std::pair<NodeId, bool>>;
  /// Shared definitions can double the number of branches on each line.
  static constexpr int max_branch_count = 2000;

  [[nodiscard]] std::string quote_node(NodeId id) const {
    const auto found = claim_.source_text.find(id);
    if (found != claim_.source_text.end()) return fmt::format("'{}'", found->second);
    // The body of a definition with parameters has no spelling, but the call around it has.
    const auto caller = std::ranges::find_if(claim_.source_text, [&](const auto& entry) {
      return entry.first > id && find_reachable_nodes(graph_, {entry.first})[id];
    });
    const char* noun = graph_[id].type == Type::set ? "a set" : "a condition";
    return caller != claim_.source_text.end() ? fmt::format("{} in '{}'", noun, caller->second)
                                              : noun;
  }

  std::optional<std::size_t> add_guard(std::string text, long required_count = 1) {
    if (coverage_.guards_.size() == GuardMask().size()) return std::nullopt;
    coverage_.guards_.push_back({std::move(text), 0, required_count});
    return coverage_.guards_.size() - 1;
  }

  std::optional<std::size_t> add_equation_guard(NodeId condition, bool expected,
                                                const std::string& text) {
    const std::set<std::size_t> variables = find_equation_variables(claim_, condition, expected);
    if (variables.empty()) return std::nullopt;
    coverage_.equation_variables_.insert(variables.begin(), variables.end());
    return add_guard(text, min_distinct_solutions);
  }

  Branch make_condition(NodeId condition, bool expected, bool is_required = true) {
    while (graph_[condition].op == Op::negation) {
      if (claim_.source_text.contains(condition) &&
          !claim_.source_text.contains(graph_[condition].args[0]))
        break;
      condition = graph_[condition].args[0];
      expected = !expected;
    }
    Branch branch{Branch::Kind::condition, condition, expected};
    if (!is_required) return branch;
    const std::string text =
        fmt::format("{} {}", quote_node(condition), expected ? "true" : "false");
    branch.guard = add_guard(text);
    if (const auto guard = add_equation_guard(condition, expected, text))
      branch.children.push_back({.guard = guard});
    return branch;
  }

  Branch make_binder(NodeId id) {
    const Node& node = graph_[id];
    Branch branch{Branch::Kind::binder, id};
    if (node.op == Op::forall_range || node.op == Op::exists_range) {
      branch.guard =
          add_guard(fmt::format("a value in the range of '{}'", graph_.slot_names[node.slot]));
    } else if (graph_[node.args[0]].type == Type::set &&
               graph_[node.args[0]].op != Op::all_states) {
      branch.guard = add_guard("a state in " + quote_node(node.args[0]));
    }
    return branch;
  }

  /// Adds `branch` to `parent`, with the formula or term `content` inside it.
  void add_branch(Branch branch, NodeId content, bool expected, Branch& parent) {
    Visited visited;
    if (++branch_count_ > max_branch_count) {
      branch.comparisons.emplace_back(content, expected);
    } else if (graph_[content].type == Type::formula) {
      add_formula(content, expected, branch, visited);
    } else {
      add_term(content, branch, visited);
    }
    if (branch.guard || !branch.children.empty() || !branch.comparisons.empty())
      parent.children.push_back(std::move(branch));
  }

  void add_formula(NodeId id, bool expected, Branch& parent, Visited& visited) {
    const Node& node = graph_[id];
    if (!visited.emplace(id, expected).second) return;
    // A built-in predicate or an inclusion of sets has no guard that the author wrote.
    if (node.op != Op::negation && !is_comparison(node.op) &&
        (claim_.prelude_calls.contains(id) || claim_.comparison_side_texts.contains(id))) {
      parent.comparisons.emplace_back(id, expected);
      return;
    }
    if (node.op == Op::negation) return add_formula(node.args[0], !expected, parent, visited);
    if (node.op == (expected ? Op::conjunction : Op::disjunction)) {
      for (const NodeId part : node.args) add_formula(part, expected, parent, visited);
    } else if (node.op == Op::conjunction || node.op == Op::disjunction) {
      add_branch(make_condition(node.args[0], !expected), node.args[1], expected, parent);
      if (graph_[node.args[0]].op == Op::negation) return;
      // Unlike `implies`, `or` has no fixed position for its guard.
      parent.comparisons.emplace_back(node.args[0], expected);
      if (is_hard_to_sample(claim_, node.args[1], !expected, round_slots_))
        parent.children.push_back(make_condition(node.args[1], !expected));
    } else if (node.op == Op::choose) {
      add_branch(make_condition(node.args[0], true), node.args[1], expected, parent);
      add_branch(make_condition(node.args[0], false), node.args[2], expected, parent);
    } else if (expected ? node.op == Op::forall_state || node.op == Op::forall_range ||
                              node.op == Op::forall_round
                        : node.op == Op::exists_state || node.op == Op::exists_range) {
      if (node.op == Op::forall_round) round_slots_.push_back(node.slot);
      add_branch(make_binder(id), node.args.back(), expected, parent);
      if (node.op == Op::forall_round) round_slots_.pop_back();
    } else {
      parent.comparisons.emplace_back(id, expected);
      if (is_comparison(node.op)) {
        for (const NodeId side : node.args) add_term(side, parent, visited);
      } else if (contains_op(graph_, id, {Op::forall_round})) {
        coverage_.has_exists_round_ = true;
      }
    }
  }

  [[nodiscard]] bool is_bound(NodeId id) const {
    return std::ranges::none_of(loop_slots_,
                                [&](Slot slot) { return graph_[id].depends_on(slot); });
  }

  void add_term(NodeId id, Branch& parent, Visited& visited) {
    const Node& node = graph_[id];
    if (node.args.empty() || node.type == Type::formula || node.op == Op::limit ||
        node.op == Op::rate || is_opaque(node.op) || !visited.emplace(id, true).second)
      return;
    if (node.op == Op::choose) {
      if (!is_bound(node.args[0])) return;
      for (const bool expected : {true, false}) {
        add_branch(make_condition(node.args[0], expected, requires_branch(claim_, node, expected)),
                   node.args[expected ? 1 : 2], true, parent);
      }
    } else if (node.op == Op::tabulate || has_category(node.op, OpCategory::fold)) {
      // A domain that depends on a loop's distribution has no cases outside that loop.
      if (std::all_of(node.args.begin(), node.args.end() - 1,
                      [this](NodeId arg) { return is_bound(arg); }))
        add_branch({Branch::Kind::binder, id}, node.args.back(), true, parent);
    } else if (node.op == Op::loop) {
      if (round_slots_.empty()) return;
      loop_slots_.push_back(node.slot);
      add_branch({Branch::Kind::binder, id}, node.args[1], true, parent);
      loop_slots_.pop_back();
    } else if (node.op == Op::filter) {
      // Elsewhere, that the set is empty may be the very assertion.
      if (!is_bound(id) || claim_.source_text.count(id) == 0 ||
          (graph_[node.args[1]].depends_on(node.slot) &&
           !is_hard_to_sample(claim_, node.args[1], true, round_slots_)))
        return;
      Branch states{Branch::Kind::binder, id};
      states.children.push_back(make_condition(node.args[1], true));
      parent.children.push_back(std::move(states));
    } else {
      for (const NodeId arg : node.args) add_term(arg, parent, visited);
    }
  }

  Coverage& coverage_;
  const Claim& claim_;
  const Graph& graph_;
  /// The rounds of the enclosing `forall t`, and the distributions of the enclosing loops.
  std::vector<Slot> round_slots_;
  std::vector<Slot> loop_slots_;
  int branch_count_ = 0;
};

class Coverage::Tracer {
 public:
  Tracer(const Graph& graph, CaseEvaluator& evaluator, const ComparisonVisitor& visit, Trace& trace)
      : graph_(graph), evaluator_(evaluator), visit_(visit), trace_(trace) {}

  void trace_branch(const Branch& branch, const LaneMask& lanes) {
    if (branch.kind == Branch::Kind::root) return enter_branch(branch, lanes);
    if (branch.kind == Branch::Kind::condition)
      return enter_branch(branch, evaluator_.select_lanes(branch.node, branch.expected, lanes));
    const Node& binder = graph_[branch.node];
    const Slot slot = get_case_slot(binder);
    // One case per lane then stands for all, which keeps nested binders from multiplying.
    const bool is_uniform = !graph_[binder.args.back()].depends_on(slot) ||
                            (!visit_ && !has_dependent_child(branch, slot));
    LaneMask pending = lanes;
    evaluator_.for_each_case(binder, [&](const LaneMask& inside) {
      enter_branch(branch, pending & inside);
      if (is_uniform || !visit_) pending &= ~(is_uniform ? inside : get_covered_lanes(branch));
      return pending.any();
    });
  }

 private:
  void enter_branch(const Branch& branch, const LaneMask& lanes) {
    if (lanes.none()) return;
    if (branch.guard) trace_.guard_lanes[*branch.guard] |= lanes;
    for (const auto& [comparison, expected] : branch.comparisons) {
      trace_.nontrivial_lanes |= lanes;
      if (visit_) visit_(comparison, expected, lanes);
    }
    for (const Branch& child : branch.children) trace_branch(child, lanes);
  }

  /// Whether a condition or a domain inside the branch depends on the slot.
  [[nodiscard]] bool has_dependent_child(const Branch& branch, Slot slot) const {
    return std::ranges::any_of(branch.children, [&](const Branch& child) {
      const Node& node = graph_[child.node];
      if (child.kind == Branch::Kind::condition && node.depends_on(slot)) return true;
      for (std::size_t i = 0; child.kind == Branch::Kind::binder && i + 1 < node.args.size(); ++i) {
        if (graph_[node.args[i]].depends_on(slot)) return true;
      }
      return has_dependent_child(child, slot);
    });
  }

  /// The lanes that have met every guard of the branch.
  [[nodiscard]] LaneMask get_covered_lanes(const Branch& branch) const {
    LaneMask covered = branch.guard ? trace_.guard_lanes[*branch.guard] : ~LaneMask();
    for (const Branch& child : branch.children) covered &= get_covered_lanes(child);
    return covered;
  }

  const Graph& graph_;
  CaseEvaluator& evaluator_;
  const ComparisonVisitor& visit_;
  Trace& trace_;
};

GuardMask Coverage::Trace::get_guards(std::size_t lane) const {
  GuardMask guards;
  for (std::size_t i = 0; i < guard_lanes.size(); ++i) guards[i] = guard_lanes[i][lane];
  return guards;
}

Coverage::Coverage(const Claim& claim, const std::vector<NodeId>& goals) : claim_(claim) {
  Builder(*this).add_goals(goals);
}

Coverage::Trace Coverage::trace_lanes(CaseEvaluator& evaluator, const LaneMask& lanes,
                                      const ComparisonVisitor& visit) const {
  Trace trace{std::vector<LaneMask>(guards_.size())};
  Tracer(claim_.graph, evaluator, visit, trace).trace_branch(root_, lanes);
  return trace;
}

}  // namespace trilemma::search
