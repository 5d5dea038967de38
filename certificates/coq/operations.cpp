#include "certificates/coq/operations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "certificates/coq/long_lists.hpp"
#include "core/exact/rational.hpp"

namespace trilemma::coq {
namespace {

/// The definition in theory/Language.v for `op`, or empty if no single definition stands for it.
std::string_view get_base_definition(Op op) {
  switch (op) {
    case Op::negate: return "negate";
    case Op::add: return "add";
    case Op::subtract: return "subtract";
    case Op::multiply: return "multiply";
    case Op::divide: return "divide";
    case Op::power: return "power";
    case Op::exp: return "exp";
    case Op::log: return "log";
    case Op::sqrt: return "sqrt";
    case Op::abs: return "abs";
    case Op::floor: return "floor";
    case Op::ceil: return "ceil";
    case Op::min: return "min";
    case Op::max: return "max";
    case Op::binomial_cdf: return "binomial_cdf";
    case Op::constant: return "constant";
    case Op::tabulate: return "tabulate";
    case Op::indicator: return "indicator";
    case Op::at: return "value_at";
    case Op::sum_over: return "sum_over";
    case Op::min_over: return "min_over";
    case Op::max_over: return "max_over";
    case Op::argmax: return "argmax";
    case Op::nth_state: return "nth_state";
    case Op::all_states: return "X";
    case Op::no_states: return "empty";
    case Op::singleton: return "singleton";
    case Op::filter: return "such_that";
    case Op::intersect: return "intersection";
    case Op::unite: return "union";
    case Op::set_subtract: return "difference";
    case Op::support: return "support";
    case Op::normalize: return "normalize";
    case Op::expectation: return "E";
    case Op::weight: return "H";
    case Op::curate: return "curate";
    case Op::best_of: return "best_of";
    case Op::loop: return "loop";
    case Op::round: return "round";
    case Op::limit: return "limit";
    case Op::decays: return "decays";
    case Op::rate: return "rate";
    case Op::equal: return "equal";
    case Op::less: return "less";
    case Op::less_equal: return "less_equal";
    case Op::member: return "member";
    case Op::negation: return "negation";
    case Op::conjunction: return "conjunction";
    case Op::disjunction: return "disjunction";
    case Op::forall_state: return "forall_in";
    case Op::exists_state: return "exists_in";
    case Op::forall_range: return "forall_between";
    case Op::exists_range: return "exists_between";
    case Op::forall_round: return "forall_rounds";
    // These have their own syntax, or one definition for each type.
    case Op::literal:
    case Op::variable:
    case Op::list:
    case Op::choose:
    // These are in theory/Extended.v.
    case Op::pi:
    case Op::factorial:
    case Op::binomial:
    case Op::stack:
    case Op::family_member:
    case Op::fold_set:
    case Op::fold_range:
    case Op::recurrence:
    case Op::random_recurrence:
    case Op::system:
    case Op::component:
    case Op::term:
    case Op::absorption:
    case Op::mean:
    case Op::sequence_limit:
    case Op::limit_inferior:
    case Op::limit_superior:
    case Op::eventually:
    case Op::forall_value:
    case Op::exists_value:
    case Op::infinity: break;
  }
  return {};
}

struct Infix {
  std::string_view symbol;
  int level;
  /// The highest levels that its operands may have.
  int left;
  int right;
};

/// The notations at the end of theory/Language.v.
const std::map<std::string, Infix>& get_infix_notations() {
  static const std::map<std::string, Infix> table{
      {"power", {"^", 30, 29, 30}},         {"multiply", {"*", 40, 40, 39}},
      {"divide", {"/", 40, 40, 39}},        {"add", {"+", 50, 50, 49}},
      {"subtract", {"-", 50, 50, 49}},      {"intersection", {":&:", 48, 48, 47}},
      {"difference", {":-:", 50, 47, 47}},  {"union", {":|:", 52, 47, 47}},
      {"equal", {"==", 70, 69, 69}},        {"less", {"<", 70, 69, 69}},
      {"less_equal", {"<=", 70, 69, 69}},   {"conjunction", {"/\\", 80, 79, 80}},
      {"disjunction", {"\\/", 85, 79, 85}},
  };
  return table;
}

/// Whether `definition`, or in a proof its lemma, takes the number of states.
bool takes_state_count(std::string_view definition, Dialect dialect) {
  static const std::set<std::string_view> definitions{
      "X",           "set_of",    "singleton", "intersection", "union",
      "difference",  "same_set",  "nth_state", "support",      "is_state",
      "is_subset",   "is_reward", "is_dist",   "normalize",    "E",
      "H",           "H_inf",     "curate",    "curate_inf",   "best_of",
      "best_of_inf", "given"};
  return definitions.contains(definition) ||
         (dialect == Dialect::proof && (definition == "tabulate" || definition == "indicator"));
}

/// Applies the scalar definition `name`, to each state if `is_elementwise`.
CoqTerm write_operation(const std::string& name, bool is_relation, bool is_elementwise,
                        Dialect dialect, const std::vector<CoqTerm>& arguments,
                        std::string_view index_size = {}) {
  const std::size_t count = arguments.size();
  const std::string lifting_name = is_relation  ? "everywhere"
                                   : count == 1 ? "each"
                                                : fmt::format("each{}", count);
  if (dialect == Dialect::proof) {
    const std::string scalar_lemma = is_relation ? "relate" : fmt::format("on{}", count);
    return make_application(
        fmt::format(
            "{} {}_ok",
            is_elementwise ? write_sized_name(lifting_name + "_ok", index_size) : scalar_lemma,
            name),
        arguments);
  }
  if (dialect == Dialect::expression) {
    const std::string lifting =
        is_relation ? (is_elementwise ? "comparison" : "relation")
                    : fmt::format("{}{}", is_elementwise ? "pointwise" : "scalar", count);
    return make_application(count == 3 ? fmt::format("Op3 {}_form", name)
                                       : fmt::format("Op{} ({} {}_form)", count, lifting, name),
                            arguments);
  }
  if (is_relation && is_elementwise && !index_size.empty())
    return make_application(write_sized_name(lifting_name, index_size) + " " + name, arguments);
  if (const auto found = get_infix_notations().find(name); found != get_infix_notations().end()) {
    const Infix& infix = found->second;
    return {fmt::format("{} {}{} {}", arguments[0].format_at_level(infix.left),
                        is_elementwise ? "." : "", infix.symbol,
                        arguments[1].format_at_level(infix.right)),
            infix.level};
  }
  if (is_elementwise) return make_application(lifting_name + " " + name, arguments);
  if (name != "negate") return make_application(name, arguments);
  // Coq would read a sign before a numeral as part of the numeral.
  const bool numeral = std::isdigit(static_cast<unsigned char>(arguments[0].text[0])) != 0;
  return {"- " + arguments[0].format_at_level(numeral ? -1 : CoqTerm::application), 35};
}

}  // namespace

std::string_view get_coq_type_name(Type type) {
  constexpr std::array names{"number",  "function", "state",          "set",
                             "formula", "process",  "Extended.family"};
  return names.at(static_cast<std::size_t>(type));
}

std::string get_relation_name(Type type) {
  return type == Type::family ? "Folds.family_ok" : fmt::format("{}_ok", get_coq_type_name(type));
}

std::string_view get_limit_name(Op op) {
  if (op == Op::sequence_limit) return "lim";
  return op == Op::limit_inferior ? "liminf" : "limsup";
}

std::string describe_extended_form(const Node& node) {
  static const std::map<Op, std::string> descriptions{
      {Op::pi, "pi"},
      {Op::stack, "a family"},
      {Op::family_member, "a member of a family"},
      {Op::random_recurrence, "sample(...)"},
      {Op::absorption, "the limit of a random loop"},
      {Op::mean, "mean(...) or prob(...)"},
      {Op::sequence_limit, "lim(...)"},
      {Op::limit_inferior, "liminf(...)"},
      {Op::limit_superior, "limsup(...)"},
      {Op::eventually, "'eventually'"}};
  if (const auto found = descriptions.find(node.op); found != descriptions.end())
    return found->second;
  if (has_category(node.op, OpCategory::recursion)) return "a sequence or a coupled loop";
  if (has_category(node.op, OpCategory::value_quantifier)) return "a quantifier with a kind";
  if (has_category(node.op, OpCategory::fold))
    return fmt::format("{}(...) over a {}", node.text, node.op == Op::fold_set ? "set" : "range");
  return fmt::format("{}(...)", get_operation(node.op).name);
}

std::string write_sized_name(std::string_view name, std::string_view index_size) {
  return index_size.empty() ? std::string(name) : fmt::format("{} (n := {})", name, index_size);
}

std::string get_definition_name(const Claim& claim, const Node& node) {
  if (node.op == Op::infinity) {
    throw NotExportable("the theory has inf only as a pool size and in comparisons");
  }
  if (node.op == Op::choose && node.type == Type::family)
    throw NotExportable("the theory has no 'if' between families");
  if (node.op == Op::choose) return fmt::format("choose_{}", get_coq_type_name(node.type));
  if (node.op == Op::equal) {
    const Type operand_type = claim.graph[node.args[0]].type;
    if (operand_type == Type::set || operand_type == Type::state)
      return fmt::format("same_{}", get_coq_type_name(operand_type));
  }
  const std::string definition(get_base_definition(node.op));
  if (definition.empty()) {
    throw NotExportable(fmt::format("the theory has no rule for {} in this position",
                                    describe_extended_form(node)));
  }
  const bool infinite = has_pool_argument(node.op) && is_infinite(claim, node.args[2]);
  return definition + (infinite ? "_inf" : "");
}

CoqTerm write_call(const std::string& definition, Dialect dialect,
                   const std::vector<CoqTerm>& arguments, std::string_view index_size) {
  if (!index_size.empty() && takes_state_count(definition, dialect)) {
    const std::string name = definition + (dialect == Dialect::proof ? "_ok" : "");
    return {make_application(write_sized_name(name, index_size), arguments).text,
            CoqTerm::application};
  }
  if (dialect == Dialect::proof) return make_application(definition + "_ok", arguments);
  if (dialect == Dialect::expression) {
    return {
        make_application(fmt::format("Op{} {}_form", arguments.size(), definition), arguments).text,
        CoqTerm::application};
  }
  if (definition == "negation")
    return {"~ " + arguments[0].format_at_level(CoqTerm::application), 75};
  if (definition == "tabulate") return arguments[0];
  return write_operation(definition, false, false, dialect, arguments);
}

CoqTerm write_node(const Claim& claim, const Node& node, Dialect dialect,
                   const std::vector<CoqTerm>& arguments, std::string_view index_size) {
  const bool is_function = node.type == Type::function;
  if (node.op == Op::factorial || node.op == Op::binomial) {
    constexpr std::array modules{"Extended", "Folds", "RecurrenceForms"};
    return write_operation(
        fmt::format("{}.{}", modules.at(static_cast<std::size_t>(dialect)),
                    node.op == Op::factorial ? "factorial" : "binomial_coefficient"),
        false, is_function, dialect, arguments, index_size);
  }
  const std::string name = node.op == Op::binomial_cdf && dialect == Dialect::proof
                               ? "BinomialTails.binomial_cdf"
                               : get_definition_name(claim, node);
  if (is_pointwise(node.op))
    return write_operation(name, false, is_function, dialect, arguments, index_size);
  if (!is_comparison(node.op) || name.starts_with("same_"))
    return write_call(name, dialect, arguments, index_size);
  return write_operation(name, true, claim.graph[node.args[0]].type == Type::function, dialect,
                         arguments, index_size);
}

CoqTerm write_literal(const std::string& decimal, Dialect dialect) {
  const auto write_numeral = [dialect](const Integer& digits) {
    // Coq takes quadratic time to read a numeral.
    constexpr std::size_t max_digits = 2000;
    CoqTerm numeral{digits.str()};
    if (numeral.text.size() > max_digits) {
      throw NotExportable(fmt::format("a number has more than {} digits", max_digits));
    }
    if (dialect == Dialect::statement) return numeral;
    return make_application(dialect == Dialect::proof ? "whole_ok" : "Literal", {numeral});
  };
  const auto write_binary = [dialect](const std::string& name, const CoqTerm& a, const CoqTerm& b) {
    return write_operation(name, false, false, dialect, {a, b});
  };
  const std::size_t e = decimal.find_first_of("eE");
  const Rational value = parse_decimal(decimal.substr(0, e));
  CoqTerm result = write_numeral(numerator(value));
  if (!is_integer(value))
    result = write_binary("divide", result, write_numeral(denominator(value)));
  if (e == std::string::npos) return result;
  const Integer exponent = numerator(parse_decimal(decimal.substr(e + 1)));
  return write_binary(exponent < 0 ? "divide" : "multiply", result,
                      write_binary("power", write_numeral(10), write_numeral(abs(exponent))));
}

CoqTerm write_list(const std::vector<CoqTerm>& entries, Dialect dialect) {
  if (dialect == Dialect::proof) {
    if (entries.size() > max_short_list_size) return write_long_list(entries);
    CoqTerm tail{"no_entries_ok"};
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
      tail = make_application("entry_ok", {*entry, tail});
    }
    return tail;
  }
  std::string text;
  for (const CoqTerm& entry : entries) text += (text.empty() ? "" : "; ") + entry.text;
  return {"[[ " + text + " ]]"};
}

CoqTerm write_family(const std::vector<CoqTerm>& members, Dialect dialect) {
  CoqTerm tail{dialect == Dialect::proof ? "Folds.no_members_ok" : "nil"};
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    tail = dialect == Dialect::proof
               ? make_application("Folds.add_member_ok", {*member, tail})
               : CoqTerm{fmt::format("{} :: {}", member->format_at_level(CoqTerm::application),
                                     tail.text),
                         60};
  }
  return dialect == Dialect::proof ? tail : make_application("Extended.members", {tail});
}

bool is_reserved(const std::string& name) {
  static const auto reserved = [] {
    std::set<std::string> names{
        // Keywords of Coq and of the libraries that the theory loads.
        "_", "Axiom", "CoFixpoint", "Definition", "Fixpoint", "Hypothesis", "IF", "Parameter",
        "Prop", "SProp", "Set", "Theorem", "Type", "Variable", "as", "at", "by", "cofix", "else",
        "end", "exists", "exists2", "fix", "for", "forall", "fun", "if", "in", "is", "isn't", "let",
        "match", "mod", "of", "return", "then", "using", "where", "with",
        // Other identifiers that occur in statements.
        "Z", "nat", "space", "holds", "fails", "is_undefined", "satisfying", "each", "each2",
        "each3", "set_of", "same_set", "same_state", "is_reward", "is_dist", "is_pool", "is_real",
        "given", "fst", "snd", "nil", "is_integer", "is_state", "is_subset", "H_inf", "curate_inf",
        "best_of_inf", "everywhere"};
    for (const Operation& operation : operation_table) {
      if (const auto definition = get_base_definition(operation.op); !definition.empty())
        names.emplace(definition);
    }
    for (const Type type :
         {Type::number, Type::function, Type::state, Type::set, Type::formula, Type::loop}) {
      names.emplace(get_coq_type_name(type));
      names.insert(fmt::format("choose_{}", get_coq_type_name(type)));
    }
    return names;
  }();
  return reserved.contains(name);
}

NodeId resolve_pinned(const Claim& claim, NodeId id) {
  for (auto index = claim.pinned_order.rbegin(); index != claim.pinned_order.rend(); ++index) {
    const Variable& variable = claim.variables[*index];
    if (variable.node == id) id = variable.pinned.value_or(id);
  }
  return id;
}

bool is_infinite(const Claim& claim, NodeId id) {
  return claim.graph[resolve_pinned(claim, id)].op == Op::infinity;
}

bool has_pool_argument(Op op) { return has_category(op, OpCategory::curation); }

std::vector<NodeId> get_coq_operands(const Claim& claim, const Node& node) {
  std::vector<NodeId> result = node.args;
  const Operation& operation = get_operation(node.op);
  for (std::size_t i = 0; i < operation.arity; ++i) {
    if (operation.parameter_types[i] == TypePattern::distribution &&
        claim.graph[result[i]].op == Op::normalize)
      result[i] = claim.graph[result[i]].args[0];
  }
  if (has_pool_argument(node.op) && is_infinite(claim, result[2])) result.pop_back();
  return result;
}

}  // namespace trilemma::coq
