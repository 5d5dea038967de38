#include "certificates/coq/real_terms.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace trilemma::coq {
namespace {

/// Coq traverses a real term as a tree.
constexpr double max_term_size = 100'000;

/// Whether theory/Symbolic*.v translate `op`.
bool has_real_term(Op op) {
  return is_one_of(
      op, {Op::literal,      Op::variable,    Op::infinity,     Op::negate,      Op::add,
           Op::subtract,     Op::multiply,    Op::divide,       Op::power,       Op::exp,
           Op::log,          Op::sqrt,        Op::abs,          Op::min,         Op::max,
           Op::choose,       Op::list,        Op::constant,     Op::tabulate,    Op::indicator,
           Op::at,           Op::sum_over,    Op::min_over,     Op::max_over,    Op::argmax,
           Op::nth_state,    Op::all_states,  Op::no_states,    Op::singleton,   Op::filter,
           Op::intersect,    Op::unite,       Op::set_subtract, Op::support,     Op::normalize,
           Op::expectation,  Op::weight,      Op::curate,       Op::equal,       Op::less,
           Op::less_equal,   Op::member,      Op::negation,     Op::conjunction, Op::disjunction,
           Op::forall_state, Op::exists_state});
}

bool is_integer_kind(Kind kind) { return kind == Kind::pool || kind == Kind::integer; }

}  // namespace

RealTermWriter::RealTermWriter(const Claim& claim, int state_count, std::string rule)
    : claim_(claim), state_count_(state_count), rule_(std::move(rule)) {
  if (claim.uses_indices()) reject_form("index sets");
  for (const Variable& variable : claim.variables) {
    if (variable.kind == Kind::subset || (variable.kind == Kind::state && !variable.pinned))
      reject_form("variables for states and subsets");
  }
}

void RealTermWriter::reject_form(const std::string& form) const {
  throw NotExportable(fmt::format("the theory's rule for {} does not cover {}", rule_, form));
}

std::string RealTermWriter::write_imports() {
  return "Import ZArith List Lia.\n"
         "Import Language Scalars SymbolicScalars SymbolicFunctions SymbolicCuration "
         "SymbolicVariables L.\nLocal Open Scope Z_scope.\nLocal Open Scope claim_scope.\n\n";
}

void RealTermWriter::bind_coordinate(Slot slot, const std::string& value) {
  variables_[slot] = {fmt::format("coordinate_ok {}%nat", coordinates_.size()),
                      CoqTerm::application};
  coordinates_.push_back(value);
}

void RealTermWriter::bind_coordinates(const Variable& variable, const std::string& kind_proof) {
  const std::string name = get_proof_name(variable);
  if (is_integer_kind(variable.kind)) {
    bind_coordinate(variable.slot, "Rdefinitions.IZR " + name);
    return;
  }
  const bool is_dist = variable.kind == Kind::dist;
  // Coq checks `eq_refl` before it infers the instances of classes.
  const std::string_view lemma = variable.kind == Kind::real
                                     ? "@real_ok point"
                                     : (is_dist ? "@dist_ok point n" : "@reward_ok point n");
  variables_[variable.slot] = {
      fmt::format("{} {}%nat _ {} eq_refl", lemma, coordinates_.size(), kind_proof),
      CoqTerm::application};
  if (variable.kind == Kind::real) {
    coordinates_.push_back("value " + name);
    return;
  }
  for (int x = 0; x < state_count_ - (is_dist ? 1 : 0); ++x) {
    if (is_dist) {
      share_ranges_.push_back(
          fmt::format("share_range_ok (point := point) {}%nat {} {}%nat eq_refl",
                      coordinates_.size(), name, x));
    }
    coordinates_.push_back(
        fmt::format("{} {} {}%nat", is_dist ? "get_share" : "Bridge.values", name, x));
  }
}

void RealTermWriter::bind_formula(Slot slot, Kind kind, NodeId formula) {
  if (const std::optional<long> value = read_integer_literal(claim_, formula);
      value && is_integer_kind(kind)) {
    bind_integer(slot, *value);
  } else {
    variables_[slot] = write_term(formula);
    integers_.erase(slot);
  }
}

void RealTermWriter::bind_integer(Slot slot, long value) {
  variables_[slot] = {fmt::format("whole_ok ({})", value), CoqTerm::application};
  integers_[slot] = value;
}

std::string RealTermWriter::write_coordinates() const {
  std::string text = "(";
  for (const std::string& coordinate : coordinates_) text += fmt::format("{} :: ", coordinate);
  return text + "nil)";
}

double RealTermWriter::get_pool_size(NodeId id) const {
  const NodeId pool = resolve_pinned(claim_, id);
  if (is_infinite(claim_, pool)) return 1;
  if (const std::optional<long> size = read_integer_literal(claim_, pool))
    return static_cast<double>(*size);
  const auto found = integers_.find(claim_.graph[pool].slot);
  if (claim_.graph[pool].op != Op::variable || found == integers_.end())
    reject_form("a pool size that is not a literal");
  return static_cast<double>(found->second);
}

double RealTermWriter::estimate_size(NodeId node_id, std::map<NodeId, double>& sizes) const {
  const NodeId id = resolve_pinned(claim_, node_id);
  if (const auto found = sizes.find(id); found != sizes.end()) return found->second;
  const Node& node = claim_.graph[id];
  if (!has_real_term(node.op)) {
    reject_form(node.op == Op::round ? "loops"
                                     : fmt::format("the form '{}'", get_operation(node.op).name));
  }
  if (node.op == Op::choose && (node.type == Type::set || node.type == Type::state))
    reject_form("an 'if' between sets or states");
  double size = 1;
  for (const NodeId operand : node.args) size += estimate_size(operand, sizes);
  if (has_pool_argument(node.op)) {
    // Each multiset of competitors has a summand, with a factor for each of them.
    const double pool_size = get_pool_size(node.args[2]);
    size *= pool_size + state_count_;
    for (int level = 1; level < state_count_; ++level) size *= (pool_size - 1 + level) / level;
  } else if (!is_pointwise(node.op) && std::ranges::any_of(node.args, [this](NodeId operand) {
               return claim_.graph[operand].type == Type::function;
             })) {
    size *= state_count_;
  }
  if (size > max_term_size) reject_form(fmt::format("a term of over {} nodes", max_term_size));
  return sizes[id] = size;
}

Translator RealTermWriter::make_translator(NodeId root) const {
  std::map<NodeId, double> sizes;
  estimate_size(root, sizes);
  Translator translator(claim_, Dialect::proof, {root});
  for (const auto& [slot, term] : variables_) translator.declare_slot(slot, term);
  return translator;
}

CoqTerm RealTermWriter::write_term(NodeId id) const {
  Translator translator = make_translator(id);
  const CoqTerm term = translator.write_term(id);
  return translator.wrap_in_bindings(translator.take_bindings(),
                                     get_coq_type_name(claim_.graph[id].type), term);
}

CoqTerm RealTermWriter::write_premise(const Premise& premise) const {
  if (premise.kind.empty()) return write_term(premise.node);
  const bool is_whole = is_integer_kind(premise.variable->kind) && !premise.variable->pinned;
  if (!is_whole) return write_call(premise.kind, Dialect::proof, {write_term(premise.node)});
  // A value that is not a literal is the index of a strategy.
  const auto found = integers_.find(premise.variable->slot);
  const std::string value =
      found == integers_.end() ? "Z.of_nat index" : std::to_string(found->second);
  return make_application(fmt::format("whole_{}_ok ({})", premise.kind, value),
                          {write_term(premise.node)});
}

CoqTerm RealTermWriter::assume_share_ranges(CoqTerm body) const {
  for (const std::string& range : share_ranges_) body = make_application(range, {body});
  return body;
}

std::string RealTermWriter::write_scope(const std::string& environment, const CoqTerm& body) const {
  return fmt::format("let n : space := {}%nat in let point : RealTerms.environment := {} in {}",
                     state_count_, environment, body.text);
}

std::string RealTermWriter::write_box_tactic(const CoqTerm& body) const {
  return fmt::format(
      "pose proof ({}) as sound. refine (Differences.by_boxes {}%nat sound _). "
      "vm_cast_no_check (eq_refl true).",
      write_scope(fmt::format("fun i => nth i {} Rdefinitions.R0", write_coordinates()),
                  assume_share_ranges(body)),
      coordinates_.size());
}

std::optional<long> read_integer_literal(const Claim& claim, NodeId id) {
  constexpr std::size_t max_digit_count = 15;
  const bool is_negated = claim.graph[id].op == Op::negate;
  const Node& node = claim.graph[is_negated ? claim.graph[id].args[0] : id];
  if (node.op != Op::literal || node.text.size() > max_digit_count ||
      node.text.find_first_not_of("0123456789") != std::string::npos)
    return std::nullopt;
  return (is_negated ? -1 : 1) * std::stol(node.text);
}

CoqTerm write_statement_value(const Claim& claim, const Variable& variable, NodeId formula,
                              Translator& translator) {
  if (is_integer_kind(variable.kind)) {
    const std::optional<long> value = read_integer_literal(claim, formula);
    if (!value) throw NotExportable("an integer of the witness is too large");
    return {fmt::format("({})%Z", *value)};
  }
  const CoqTerm term = translator.write_term(formula);
  return translator.wrap_in_bindings(translator.take_bindings(), "", term);
}

bool uses_tree_rule(const proof::Tree& tree, proof::Tree::Rule rule) {
  return tree.rule == rule || std::ranges::any_of(tree.children, [rule](const proof::Tree& child) {
           return uses_tree_rule(child, rule);
         });
}

}  // namespace trilemma::coq
