#include "core/claim_files/script_builder.hpp"
#include "core/messages/claim_messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

namespace trilemma {
namespace {

using syntax::Expr;
using syntax::Line;

bool mentions_round(const syntax::ExprPtr& expr) {
  return (expr->form == Expr::Form::name && expr->text == "t") ||
         std::ranges::any_of(expr->parts, mentions_round);
}

/// The expressions after `with`, by the name of the variable of `lemma` that each one binds.
std::map<std::string, const Expr*> collect_bindings(const Line& line, const Claim& lemma) {
  std::map<std::string, const Expr*> bindings;
  for (std::size_t i = 0; i < line.arguments.size(); ++i) {
    const Span& name = line.names[i + 1];
    const Variable* variable = lemma.find_variable(name.get_raw_text());
    if (variable == nullptr) {
      std::vector<std::string> known_names;
      known_names.reserve(lemma.variables.size());
      for (const Variable& other : lemma.variables) known_names.push_back(other.name);
      name.throw_error(fmt::format("the lemma '{}' has no variable '{}'{}", lemma.name,
                                   name.get_normalized_text(40),
                                   suggest_name(name.get_raw_text(), known_names)));
    }
    if (variable->pinned || variable->existential) {
      name.throw_error(fmt::format("'with' cannot bind '{}', which the lemma '{}' {}",
                                   variable->name, lemma.name,
                                   variable->pinned ? "fixes" : "declares with 'exists'"));
    }
    if (!bindings.emplace(variable->name, line.arguments[i].get()).second)
      name.throw_error(fmt::format("'with' binds '{}' twice", variable->name));
  }
  return bindings;
}

class StepBuilder {
 public:
  explicit StepBuilder(ClaimBuilder& builder)
      : claim_(builder.get_claim()), lowering_(builder.get_lowering()) {}

  ProofStep build_formula_step(const Line& line) {
    const bool is_threshold = line.keyword == "threshold";
    if (is_threshold && !claim_.assumes_large_pools()) {
      line.span.throw_error(fmt::format(
          "'threshold' needs 'assume large(...)', which the claim '{}' lacks", claim_.name));
    }
    const NodeId formula = lowering_.lower_expression(*line.value, Type::formula);
    lowering_.require_deterministic(formula, line.value->span);
    return {is_threshold ? ProofStep::Kind::threshold : ProofStep::Kind::have,
            {formula, line.value->span.get_normalized_text(), line.label}};
  }

  ProofStep build_lemma_step(const Line& line, std::shared_ptr<const Claim> lemma) {
    ProofStep step{ProofStep::Kind::lemma,
                   {0, line.names[0].extend_to(line.span).get_normalized_text()},
                   std::move(lemma)};
    const auto bindings = collect_bindings(line, *step.lemma);
    std::vector<NamedNode> locals;
    if (!lowering_.is_defined("t") && std::ranges::any_of(line.arguments, mentions_round))
      locals.push_back({"t", lowering_.get_builder().add_variable("t", Type::number, line.span)});
    for (const Variable& variable : step.lemma->variables) {
      std::optional<NodeId>& argument = step.arguments.emplace_back();
      if (variable.pinned || variable.existential) continue;
      const auto binding = bindings.find(variable.name);
      if (binding == bindings.end()) {
        argument = bind_by_name(variable, line.names[0]);
        continue;
      }
      lowering_.set_locals(locals);
      argument = bind_expression(variable, *binding->second, line.names[0]);
      lowering_.set_locals({});
      if (locals.empty()) continue;
      const Slot round_slot = claim_.graph[locals[0].node].slot;
      if (claim_.graph[*argument].depends_on(round_slot)) step.round_slot = round_slot;
    }
    return step;
  }

  /// Refuses a step that would change the state count if it were a conclusion. `first_node` is the
  /// first node that it added.
  void check_state_count(const Line& line, std::size_t first_node) const {
    const auto is_about_states = [](const Node& node) {
      return node.domain == 0 && node.type != Type::number && node.type != Type::formula &&
             node.type != Type::loop;
    };
    const std::vector<Node>& nodes = claim_.graph.nodes;
    if (!claim_.uses_states &&
        std::any_of(nodes.begin() + static_cast<long>(first_node), nodes.end(), is_about_states)) {
      line.span.throw_error(fmt::format(
          "this step is about states, but the claim '{}' is about numbers only", claim_.name));
    }
    const auto literal = lowering_.get_literal_length();
    if (!literal ||
        (claim_.states.min_count == literal->first && claim_.states.max_count == literal->first))
      return;
    literal->second.throw_error(fmt::format(
        "a step cannot change the number of states, so this list needs 'states {}' in the claim "
        "'{}'",
        literal->first, claim_.name));
  }

 private:
  NodeId bind_by_name(const Variable& variable, const Span& lemma_name) {
    const std::optional<NodeId> value = lowering_.find_value(variable.name);
    if (!value) {
      lemma_name.throw_error(fmt::format(
          "the lemma's variable '{0} {1}' is unbound, since the claim '{2}' has no value named "
          "'{1}'; add 'with {1} = ...'",
          name_of(variable.kind), variable.name, claim_.name));
    }
    const Type type = claim_.graph[*value].type;
    if (type != get_type(variable.kind)) {
      lemma_name.throw_error(fmt::format(
          "the lemma's variable '{0} {1}' is {2}, but '{1}' in the claim '{3}' is {4}; add 'with "
          "{1} = ...'",
          name_of(variable.kind), variable.name, describe_type(get_type(variable.kind)),
          claim_.name, describe_type(type)));
    }
    return variable.kind == Kind::dist
               ? lowering_.get_builder().add_normalization(*value, lemma_name)
               : *value;
  }

  NodeId bind_expression(const Variable& variable, const Expr& expr, const Span& lemma_name) {
    return variable.kind == Kind::dist ? lowering_.lower_distribution(expr, lemma_name)
                                       : lowering_.lower_expression(expr, get_type(variable.kind));
  }

  const Claim& claim_;
  Lowering& lowering_;
};

}  // namespace

std::shared_ptr<const ProofScript> build_script(ClaimBuilder& builder,
                                                const std::vector<const Line*>& step_lines,
                                                const LemmaResolver& resolve_lemma) {
  if (step_lines.empty()) return nullptr;
  StepBuilder step_builder(builder);
  std::vector<ProofStep> steps;
  for (const Line* line : step_lines) {
    const std::size_t first_node = builder.get_claim().graph.nodes.size();
    steps.push_back(line->keyword == "using"
                        ? step_builder.build_lemma_step(*line, resolve_lemma(*line, steps.size()))
                        : step_builder.build_formula_step(*line));
    step_builder.check_state_count(*line, first_node);
  }
  return std::make_shared<const ProofScript>(ProofScript{builder.get_claim(), std::move(steps)});
}

}  // namespace trilemma
