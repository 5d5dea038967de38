#include "core/language/claim_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/language/limits.hpp"
#include "core/language/prenex.hpp"
#include "core/language/reader.hpp"
#include "core/language/recurrence_groups.hpp"
#include "core/messages/claim_messages.hpp"

namespace trilemma {
namespace {

using syntax::Expr;

int parse_size(const Expr& expr, int max_size, InputLimit limit) {
  int count = 0;
  const char* end = expr.text.data() + expr.text.size();
  const bool is_integer_valued =
      expr.form == Expr::Form::number && std::from_chars(expr.text.data(), end, count).ptr == end;
  if (!is_integer_valued || count < 1 || count > max_size)
    expr.span.throw_error(describe_limit(limit));
  return count;
}

int parse_state_count(const Expr& expr) {
  return parse_size(expr, limits::max_claim_states, InputLimit::state_count);
}

bool is_recurrence(const syntax::Line& line) {
  return line.keyword == "loop" || line.keyword == "sequence";
}

}  // namespace

Models add_models(Models models, const syntax::File& file) {
  for (const syntax::Block& model : file.models) {
    const auto [entry, inserted] = models.emplace(model.name.get_raw_text(), &model);
    if (!inserted) model.name.throw_error(describe_duplicate_model(*entry->second));
  }
  return models;
}

void ClaimBuilder::read_statements(const Models& models) {
  claim_.name = block_.name.get_raw_text();
  claim_.title = block_.title;
  claim_.file = block_.span.source->name;
  claim_.line = block_.line;
  std::set<const syntax::Block*> visited;
  collect_recurrences(block_, models, visited, 0);
  recurrence_groups_ = group_recurrences(recurrences_, !defines_sample_);
  read_block(block_, models);
}

void ClaimBuilder::collect_recurrences(const syntax::Block& block, const Models& models,
                                       std::set<const syntax::Block*>& visited, int depth) {
  // use_model() reports an unknown model, a cycle and excessive depth.
  if (!visited.insert(&block).second || depth > limits::max_nesting_depth + 1) return;
  for (const syntax::Line& line : block.lines) {
    if (is_recurrence(line)) recurrences_.push_back(&line);
    for (const Span& name : line.names) {
      const bool is_reference = line.keyword == "needs" || line.keyword == "note" ||
                                line.keyword == "use" || is_step_keyword(line.keyword);
      defines_sample_ = defines_sample_ || (!is_reference && name.get_raw_text() == "sample");
      const auto model = line.keyword == "use" ? models.find(name.get_raw_text()) : models.end();
      if (model != models.end()) collect_recurrences(*model->second, models, visited, depth + 1);
      if (line.keyword == "let") break;
    }
  }
}

/// A group is defined at its last statement, where all names in its steps are known.
void ClaimBuilder::define_recurrence(const syntax::Line& line) {
  const auto index =
      static_cast<std::size_t>(std::ranges::find(recurrences_, &line) - recurrences_.begin());
  if (recurrence_groups_.at(index) != index) {
    lowering_.defer_name(line.names[0], recurrences_[recurrence_groups_[index]]->names[0]);
    return;
  }
  std::vector<const syntax::Line*> lines;
  for (std::size_t i = 0; i <= index; ++i) {
    if (recurrence_groups_[i] == index) lines.push_back(recurrences_[i]);
  }
  const std::vector<NodeId> nodes = lowering_.lower_recurrences(lines);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    lowering_.define_name(lines[i]->names[0], nodes[i]);
    (claim_.graph[nodes[i]].op == Op::loop ? claim_.loops : claim_.sequences)
        .push_back({std::string(lines[i]->names[0].get_raw_text()), nodes[i]});
  }
}

void ClaimBuilder::declare_index_set(const syntax::Line& line, const Span& name) {
  if (claim_.index_sets.size() >= limits::max_index_sets)
    name.throw_error(describe_limit(InputLimit::index_sets));
  IndexSet index_set{std::string(name.get_raw_text())};
  if (const auto& range = line.range) {
    const auto parse_end = [](const Expr& end) {
      return parse_size(end, limits::max_index_size, InputLimit::index_size);
    };
    if (range->lower)
      index_set.sizes.min_count = parse_end(*range->lower) + (range->lower_open ? 1 : 0);
    if (range->upper)
      index_set.sizes.max_count = parse_end(*range->upper) - (range->upper_open ? 1 : 0);
    if (!index_set.sizes.contains_count(index_set.sizes.min_count))
      range->span.throw_error("this range of sizes is empty");
  }
  claim_.index_sets.push_back(index_set);
  claim_.graph.domain_names.push_back(index_set.name);
  lowering_.define_name(
      name, lowering_.get_builder().add_node(Op::all_states, Type::set, {}, name, 0, "",
                                             static_cast<Domain>(claim_.index_sets.size())));
}

NodeId ClaimBuilder::lower_statement(const Expr& formula) {
  const NodeId node = lowering_.lower_expression(formula, Type::formula);
  lowering_.require_deterministic(node, formula.span);
  return node;
}

void ClaimBuilder::read_block(const syntax::Block& block, const Models& models) {
  if (observer_ != nullptr) observer_->on_block(block);
  for (const syntax::Line& line : block.lines) {
    if (observer_ != nullptr) observer_->on_statement(line);
    // A proof step is a hint for the search, and no part of the claim's meaning.
    if (!is_step_keyword(line.keyword)) read_statement(line, models);
  }
}

void ClaimBuilder::read_statement(const syntax::Line& line, const Models& models) {
  const std::string& keyword = line.keyword;
  if (keyword == "use") {
    for (const Span& name : line.names) use_model(name, models);
  } else if (keyword == "needs") {
    for (const Span& name : line.names) claim_.needs.emplace_back(name.get_raw_text());
  } else if (keyword == "note") {
    claim_.notes.push_back(line.note);
  } else if (keyword == "states") {
    claim_.states = {parse_state_count(*line.range->lower), parse_state_count(*line.range->upper)};
    if (claim_.states.min_count > claim_.states.max_count)
      line.span.throw_error("this range of states is empty");
    states_line_ = &line;
  } else if (keyword == "fix") {
    Variable& variable = get_declared_variable(line.names[0]);
    if (variable.existential)
      line.names[0].throw_error("an 'exists' variable takes a hint, not 'fix'");
    variable.pinned = lowering_.lower_value(*line.value, variable.node, line.span);
    fix_spans_[variable.name] = line.span;
  } else if (keyword == "let" && line.names.size() > 1) {
    lowering_.define_name(line);
  } else if (keyword == "let") {
    const NodeId node = lowering_.lower_expression(*line.value);
    lowering_.define_name(line.names[0], node);
    claim_.definitions.push_back({std::string(line.names[0].get_raw_text()), node});
  } else if (is_recurrence(line)) {
    define_recurrence(line);
  } else if (keyword == "index") {
    for (const Span& name : line.names) declare_index_set(line, name);
  } else if (keyword == "assume") {
    add_assumption(*line.value);
  } else if (keyword == "show") {
    claim_.conclusions.push_back({lower_statement(*line.value),
                                  line.value->span.get_normalized_text(), line.label, std::nullopt,
                                  line.expect});
  } else if (keyword == "expect") {
    claim_.expect = *line.expect;
  } else {
    for (const Span& name : line.names) declare_variable(line, name);
  }
}

void ClaimBuilder::use_model(const Span& name, const Models& models) {
  const auto match = models.find(name.get_raw_text());
  if (match == models.end()) name.throw_error(describe_unknown_model(name, models));
  const syntax::Block* model = match->second;
  if (active_models_.contains(model))
    name.throw_error(fmt::format("the model '{}' uses itself", name.get_raw_text()));
  if (active_models_.size() > limits::max_nesting_depth)
    name.throw_error(describe_limit(InputLimit::model_depth));
  if (!used_models_.insert(model).second) return;
  active_models_.insert(model);
  read_block(*model, models);
  active_models_.erase(model);
  claim_.source += fmt::format("{}\n\n", model->span.get_raw_text());
}

void ClaimBuilder::declare_variable(const syntax::Line& line, const Span& name) {
  if (claim_.variables.size() >= limits::max_variables)
    name.throw_error(describe_limit(InputLimit::variables));
  Variable variable{std::string(name.get_raw_text()), line.kind};
  variable.node = lowering_.add_declared_variable(line, variable.name, name);
  variable.slot = claim_.graph[variable.node].slot;
  variable.existential = line.keyword == "exists";
  if (line.value) variable.hint = lowering_.lower_value(*line.value, variable.node, name);
  const std::vector<NodeId> bounds =
      line.range ? lowering_.lower_bounds(*line.range, variable.node) : std::vector<NodeId>();
  for (const NodeId bound : bounds) lowering_.require_deterministic(bound, line.range->span);
  lowering_.define_name(name, variable.node);
  add_bounded_variable(claim_, std::move(variable), bounds,
                       line.range ? line.range->span.get_normalized_text() : "");
}

Variable& ClaimBuilder::get_declared_variable(const Span& name) {
  const auto match = std::ranges::find(claim_.variables, name.get_raw_text(), &Variable::name);
  if (match == claim_.variables.end()) name.throw_error(describe_undeclared(name, claim_));
  return *match;
}

void ClaimBuilder::add_assumption(const Expr& formula) {
  if (is_binary(formula, "and")) {
    for (const auto& part : formula.parts) add_assumption(*part);
    return;
  }
  if (formula.form != Expr::Form::call || formula.parts[0]->span.get_raw_text() != "large" ||
      lowering_.is_defined("large")) {
    claim_.hypotheses.push_back({lower_statement(formula), formula.span.get_normalized_text()});
    return;
  }
  if (formula.parts.size() == 1) formula.span.throw_error("large(...) needs one or more pools");
  for (std::size_t i = 1; i < formula.parts.size(); ++i) {
    const Span& name = formula.parts[i]->span;
    Variable& pool = get_declared_variable(name);
    if (pool.kind != Kind::pool || pool.upper || pool.existential) {
      name.throw_error(
          "large(...) takes pools that are declared with no upper end and without 'exists'");
    }
    pool.large = true;
    large_spans_[pool.name] = name;
  }
}

void ClaimBuilder::resolve_state_count() {
  // A constant on an index set is first built on X, and that unused node does not count.
  std::vector<bool> is_operand(claim_.graph.nodes.size(), claim_.index_sets.empty());
  for (const Node& node : claim_.graph.nodes) {
    for (const NodeId arg : node.args)
      is_operand[arg] = is_operand[arg] || node.op != Op::normalize;
  }
  for (std::size_t id = 0; id < is_operand.size(); ++id) {
    const Node& node = claim_.graph.nodes[id];
    const bool is_on_states =
        node.domain == 0 &&
        (node.type == Type::function || node.type == Type::state || node.type == Type::set);
    claim_.uses_states =
        claim_.uses_states || node.type == Type::family ||
        (is_on_states &&
         (is_operand[id] || !lowering_.get_builder().is_domain_generic(static_cast<NodeId>(id))));
  }
  if (!claim_.uses_states) claim_.states = {1, 1};
  for (std::size_t domain = 0; domain <= claim_.index_sets.size(); ++domain) {
    const auto literal = lowering_.get_literal_length(static_cast<Domain>(domain));
    if (!literal) continue;
    StateCountRange& sizes = domain == 0 ? claim_.states : claim_.index_sets[domain - 1].sizes;
    if ((domain > 0 || states_line_ != nullptr) && !sizes.contains_count(literal->first))
      literal->second.throw_error(
          describe_excluded_length(literal->first, domain == 0 ? "states" : "index"));
    sizes = {literal->first, literal->first};
  }
}

void ClaimBuilder::sort_pinned_variables() {
  std::vector<std::size_t> pending;
  for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
    if (claim_.variables[i].pinned) pending.push_back(i);
  }
  while (!pending.empty()) {
    const auto ready = std::find_if(pending.begin(), pending.end(), [&](std::size_t i) {
      return std::none_of(pending.begin(), pending.end(), [&](std::size_t j) {
        return claim_.graph[*claim_.variables[i].pinned].depends_on(claim_.variables[j].slot);
      });
    });
    if (ready == pending.end()) {
      fix_spans_.at(claim_.variables[pending[0]].name)
          .throw_error("this 'fix' refers to itself, directly or through another");
    }
    claim_.pinned_order.push_back(*ready);
    pending.erase(ready);
  }
}

void ClaimBuilder::check_large_pools() const {
  for (const Variable& pool : claim_.variables) {
    const auto is_pinned_value = [&](const Variable& other) {
      return other.large && other.node == pool.pinned;
    };
    if (pool.large && pool.pinned &&
        std::none_of(claim_.variables.begin(), claim_.variables.end(), is_pinned_value)) {
      large_spans_.at(pool.name).throw_error(
          fmt::format("'{}' cannot be both large and fixed", pool.name));
    }
  }
}

Claim ClaimBuilder::build_claim() {
  sort_pinned_variables();
  convert_to_prenex_form(claim_, lowering_, block_.name);
  resolve_state_count();
  check_large_pools();
  claim_.source += fmt::format("{}\n", block_.span.get_raw_text());
  return claim_;
}

Claim read_claim(const Source& source) {
  const syntax::File file = syntax::parse_single_claim(source);
  ClaimBuilder builder(file.claims[0]);
  builder.read_statements(add_models({}, file));
  if (builder.get_claim().conclusions.empty())
    file.claims[0].name.throw_error("this claim has no 'show'");
  return builder.build_claim();
}

Term read_term(const Source& expression, const std::string& context) {
  const Source source{"claim", context};
  const syntax::File file = syntax::parse_single_claim(source);
  ClaimBuilder builder(file.claims[0]);
  builder.read_statements(add_models({}, file));
  const NodeId node =
      builder.get_lowering().lower_expression(*syntax::parse_standalone_expression(expression));
  builder.get_lowering().require_deterministic(node, {&expression, 0, expression.text.size()});
  return {builder.build_claim(), node};
}

}  // namespace trilemma
