#include "properties/provers/general/claim_patterns.hpp"

#include <algorithm>

#include "certificates/rules/general/product_space.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// These bound the work of printing one term. A part of the claim past them is printed expanded.
constexpr std::size_t max_pattern_nodes = 3000;
constexpr std::size_t max_pattern_summands = 40;
constexpr std::size_t max_pattern_instances = 36;
constexpr std::size_t max_free_subterms = 24;

std::vector<Ref> list_parameters(Ref term) {
  std::vector<Ref> variables = TermStore::get_current().list_variables(term->free_variables);
  std::erase_if(variables,
                [](Ref variable) { return !variable->name.starts_with(temporary_prefix); });
  return variables;
}

/// Whether the normal form of a call hides it, so that only the claim's graph can restore it.
bool is_expanded_call(const Claim& claim, NodeId id, const Polynomial& value) {
  const Node& node = claim.graph[id];
  // A call sums over one domain, whereas the terms around it sum over their product.
  if (has_several_domains(claim)) return false;
  if (claim.prelude_calls.contains(id)) return true;
  if (node.op == Op::weight || node.op == Op::curate)
    return claim.graph[node.args[2]].op == Op::infinity;
  return (node.op == Op::sum_over || node.op == Op::expectation) && value.size() > 1;
}

}  // namespace

bool is_state_parameter(Ref variable) {
  return variable->name == temporary_prefix + std::string("state");
}

bool is_slot_parameter(Ref variable) {
  return variable->name.starts_with(temporary_prefix + std::string("slot"));
}

ClaimTerms::ClaimTerms(const Claim& claim, Bindings values, std::string name_suffix)
    : bindings(std::move(values)),
      elaborator(claim, bindings, Polarity::goal),
      suffix(std::move(name_suffix)) {}

Ref ClaimTerms::find_term(NodeId node) {
  try {
    return elaborator.elaborate_node(node).item;
  } catch (const UnsupportedClaim&) {
    return nullptr;
  }
}

Ref PatternInstance::substitute_values(Ref term) const {
  for (const auto& [parameter, value] : values) term = substitute(term, parameter, value);
  return term;
}

void ClaimPatterns::add_bindings(const Bindings& bindings, const std::string& suffix) {
  ClaimTerms& terms = terms_.emplace_back(claim_, bindings, suffix);
  if (std::ranges::count(claim_.graph.nodes, Op::pi, &Node::op) > 0)
    names_.try_emplace(make_pi_constant(), "pi");
  for (std::size_t i = 0; has_several_domains(claim_) && i <= claim_.index_sets.size(); ++i)
    names_.try_emplace(make_multiplicity_constant(static_cast<Domain>(i)),
                       "copies(" + claim_.graph.domain_names[i] + ")");
  for (const Variable& variable : claim_.variables) {
    if (variable.pinned || variable.existential) {
      node_names_.try_emplace(variable.node, variable.name);
    } else if (const auto value = bindings.find(variable.slot); value != bindings.end()) {
      for (const Ref symbol : list_free_variables(value->second))
        names_.try_emplace(symbol, variable.name + suffix);
    }
  }
  for (const NamedNode& definition : claim_.definitions)
    node_names_.try_emplace(definition.node, definition.name);
  for (const auto* loops : {&claim_.loops, &claim_.sequences}) {
    for (const NamedNode& loop : *loops) {
      if (const Ref term = terms.find_term(loop.node)) names_.try_emplace(term, loop.name + suffix);
    }
  }
  for (NodeId id = 0; id < std::min(claim_.graph.nodes.size(), max_pattern_nodes); ++id) {
    try {
      add_node(terms, id);
    } catch (const UnsupportedClaim&) {
      // No term of a proof is an instance of a node that has no translation.
    }
  }
}

void ClaimPatterns::add_node(ClaimTerms& terms, NodeId id) {
  const Node& node = claim_.graph[id];
  const std::string* name = find_node_name(id);
  Pattern pattern{&terms, id, nullptr, {}, name != nullptr ? *name + terms.suffix : ""};
  if (node.type == Type::set) {
    pattern.term = terms.elaborator.elaborate_value(id).item;
    const auto is_same = [&](const Pattern& other) {
      return other.term == pattern.term && (name == nullptr || !other.name.empty());
    };
    if (list_parameters(pattern.term).empty() && pattern.term->free_variables.any() &&
        std::ranges::none_of(sets, is_same))
      sets.push_back(std::move(pattern));
    return;
  }
  const bool is_relation = is_comparison(node.op);
  const Type type = is_relation ? claim_.graph[node.args[0]].type : node.type;
  if (type != Type::number && type != Type::function) return;
  const auto get_term = [&](NodeId operand) {
    return terms.elaborator.elaborate_node(operand).item;
  };
  pattern.term = is_relation
                     ? make_number(get_term(node.args[1])->value - get_term(node.args[0])->value)
                     : get_term(id);
  const Polynomial& value = pattern.term->value;
  pattern.parameters = list_parameters(pattern.term);
  if (is_relation) {
    // A parameter that cancels in the difference would have no value in the sides.
    for (const NodeId side : node.args) {
      for (const Ref parameter : list_parameters(get_term(side)))
        append_unique(pattern.parameters, parameter);
    }
  }
  const bool is_in_loop_step = std::ranges::any_of(
      pattern.parameters, [](Ref parameter) { return parameter->sort == Sort::distribution; });
  if (is_in_loop_step || value.get_constant() || value.size() > max_pattern_summands) return;
  if (is_relation) {
    comparisons.push_back(std::move(pattern));
  } else if (name != nullptr || is_expanded_call(claim_, id, value)) {
    quantities.push_back(std::move(pattern));
  } else if ((node.op == Op::add || node.op == Op::subtract) && value.size() > 1) {
    factors.push_back(std::move(pattern));
  }
}

const std::string* ClaimPatterns::find_name(Ref expr) const {
  const auto match = names_.find(expr);
  return match != names_.end() ? &match->second : nullptr;
}

bool ClaimPatterns::has_name(const std::string& name) const {
  return std::ranges::any_of(names_, [&](const auto& entry) { return entry.second == name; });
}

const std::string* ClaimPatterns::find_node_name(NodeId node) const {
  const auto match = node_names_.find(node);
  return match != node_names_.end() ? &match->second : nullptr;
}

bool ClaimPatterns::is_reserved(const std::string& name) const {
  return claim_.find_variable(name) != nullptr ||
         std::ranges::count(claim_.definitions, name, &NamedNode::name) > 0 ||
         std::ranges::count(claim_.sequences, name, &NamedNode::name) > 0 ||
         std::ranges::count(claim_.loops, name, &NamedNode::name) > 0;
}

const FreeSubterms& ClaimPatterns::get_subterms(Ref expr) {
  if (const auto match = subterms_.find(expr); match != subterms_.end()) return match->second;
  FreeSubterms result;
  if (has_shape(expr, Shape::state)) result.states.push_back(expr);
  if (expr->form == Form::iterate || (expr->form == Form::variable && expr->sort == Sort::integer))
    result.rounds.push_back(expr);
  const auto add_items = [&](std::vector<Ref>& items, const std::vector<Ref>& others) {
    for (const Ref item : others) {
      const bool is_bound = expr->form == Form::lambda && item->depends_on(expr->args[0]);
      if (!is_bound && items.size() < max_free_subterms) append_unique(items, item);
    }
  };
  for (const Ref part : expr->form == Form::polynomial ? list_atoms(expr->value) : expr->args) {
    const FreeSubterms& subterms = get_subterms(part);
    add_items(result.states, subterms.states);
    add_items(result.rounds, subterms.rounds);
  }
  return subterms_[expr] = std::move(result);
}

std::vector<PatternInstance> ClaimPatterns::list_instances(const Pattern& pattern, Ref expr) {
  VariableSet required = pattern.term->free_variables;
  for (const Ref parameter : pattern.parameters) required &= ~parameter->free_variables;
  const bool is_relation = is_comparison(claim_.graph[pattern.node].op);
  // The normal form of an inequality may lack a positive factor, but gains no variable.
  if (!is_relation && (required & ~expr->free_variables).any()) return {};
  const FreeSubterms& subterms = get_subterms(expr);
  std::vector<Ref> rounds;
  for (const Ref round : subterms.rounds) {
    const Polynomial index = round->form == Form::iterate ? round->get_operand(1) : to_term(round);
    if (!is_natural(index)) continue;
    append_unique(rounds, make_number(index));
    append_unique(rounds, make_number(index + 1));
  }
  append_unique(rounds, make_number(0));
  std::vector<PatternInstance> instances{{&pattern}};
  for (const Ref parameter : pattern.parameters) {
    std::vector<PatternInstance> extended;
    for (const PatternInstance& instance : instances) {
      for (const Ref value : parameter->sort == Sort::state ? subterms.states : rounds) {
        if (extended.size() == max_pattern_instances) break;
        extended.push_back(instance);
        extended.back().values.emplace_back(parameter, value);
      }
    }
    instances = std::move(extended);
  }
  return instances;
}

}  // namespace trilemma::general
