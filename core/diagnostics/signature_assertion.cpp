// Asserts that each node has the types of its row in operation_table. Lowering has already checked
// them, so no claim text fails this assertion.

#include <fmt/format.h>

#include <cstddef>
#include <optional>
#include <stdexcept>

#include "core/language/graph_builder.hpp"

namespace trilemma {
namespace {

static_assert(
    [] {
      for (std::size_t i = 0; i < operation_table.size(); ++i) {
        if (static_cast<std::size_t>(operation_table[i].op) != i) return false;
      }
      return true;
    }(),
    "row i of operation_table must describe enumerator i of Op");

/// `generic_type` is the type of the row's first `generic` or `ordered` pattern, which sets it.
bool matches_pattern(TypePattern pattern, Type type, std::optional<Type>& generic_type) {
  const bool is_numeric = type == Type::number || type == Type::function;
  if (pattern == TypePattern::numeric || pattern == TypePattern::any_numeric) return is_numeric;
  if (const auto fixed_type = get_fixed_type(pattern)) return type == *fixed_type;
  generic_type = generic_type.value_or(type);
  return type == *generic_type &&
         (pattern == TypePattern::generic ? type != Type::loop
                                          : is_numeric || type == Type::family);
}

}  // namespace

bool GraphBuilder::matches_signature(const Operation& operation, Type type,
                                     const std::vector<NodeId>& args) const {
  const bool is_variadic = operation.parameter_types[0] >= TypePattern::number_list &&
                           operation.parameter_types[0] <= TypePattern::loop_list;
  if (is_variadic ? args.empty() : args.size() != operation.arity) return false;
  std::optional<Type> generic_type;
  Type numeric_type = Type::number;
  for (std::size_t i = 0; i < args.size(); ++i) {
    const TypePattern pattern = operation.parameter_types[is_variadic ? 0 : i];
    if (!matches_pattern(pattern, graph_[args[i]].type, generic_type)) return false;
    if (pattern == TypePattern::distribution && !is_distribution(args[i])) return false;
    if (graph_[args[i]].type == Type::function) numeric_type = Type::function;
  }
  return operation.result == TypePattern::numeric
             ? type == numeric_type
             : matches_pattern(operation.result, type, generic_type);
}

void GraphBuilder::assert_signature(Op op, Type type, const std::vector<NodeId>& args) const {
  if (!matches_signature(get_operation(op), type, args)) {
    throw std::logic_error(
        fmt::format("a node does not match row {} of operation_table", static_cast<int>(op)));
  }
}

}  // namespace trilemma
