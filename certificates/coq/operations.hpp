#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "certificates/coq/syntax.hpp"
#include "core/language/claim.hpp"

/// How the graph's primitives correspond to the definitions of theory/Language.v.
namespace trilemma::coq {

/// A claim is written twice. Its statement uses the definitions, and its proof has the same shape
/// with the lemma NAME_ok in place of each definition NAME. A general proof has the claim as data
/// instead, an `expression` with the lemma NAME_form.
enum class Dialect : std::uint8_t { statement, proof, expression };

/// The name of the Coq definition for `node`. Throws NotExportable if there is none.
[[nodiscard]] std::string get_definition_name(const Claim& claim, const Node& node);
[[nodiscard]] std::string_view get_coq_type_name(Type type);

/// The relation between a calculation and a value of `type`, such as `number_ok`.
[[nodiscard]] std::string get_relation_name(Type type);
/// "lim", "liminf" or "limsup".
[[nodiscard]] std::string_view get_limit_name(Op op);
/// How a refusal names the form of `node`, which is one of theory/Extended.v.
[[nodiscard]] std::string describe_extended_form(const Node& node);

/// The operation of `node`, applied to the translated `arguments`. `index_size` is the size of the
/// index set to which it applies, and empty for X.
[[nodiscard]] CoqTerm write_node(const Claim& claim, const Node& node, Dialect dialect,
                                 const std::vector<CoqTerm>& arguments,
                                 std::string_view index_size = {});
/// A definition that takes no operation as an argument, such as `constant` or `is_pool`.
[[nodiscard]] CoqTerm write_call(const std::string& definition, Dialect dialect,
                                 const std::vector<CoqTerm>& arguments,
                                 std::string_view index_size = {});
/// The constant `name`, with `index_size` for its number of states unless that is empty.
[[nodiscard]] std::string write_sized_name(std::string_view name, std::string_view index_size);
[[nodiscard]] CoqTerm write_literal(const std::string& decimal, Dialect dialect);
[[nodiscard]] CoqTerm write_list(const std::vector<CoqTerm>& entries, Dialect dialect);
[[nodiscard]] CoqTerm write_family(const std::vector<CoqTerm>& members, Dialect dialect);

/// Whether `name` is a Coq keyword or an identifier that statements use.
[[nodiscard]] bool is_reserved(const std::string& name);

/// The value of `id` if it is a pinned variable, and otherwise `id` itself.
[[nodiscard]] NodeId resolve_pinned(const Claim& claim, NodeId id);
[[nodiscard]] bool is_infinite(const Claim& claim, NodeId id);
[[nodiscard]] bool has_pool_argument(Op op);

/// The arguments that the definition takes: it normalises a distribution itself, and an infinite
/// pool is part of its name.
[[nodiscard]] std::vector<NodeId> get_coq_operands(const Claim& claim, const Node& node);

}  // namespace trilemma::coq
