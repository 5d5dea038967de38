#pragma once

#include <cstddef>

/// Input that exceeds these limits is rejected immediately. Each is far above realistic use.
namespace trilemma::limits {

/// Size of a claim file or a certificate. A claim that pins a 100,000-state game takes 10 MB.
inline constexpr std::size_t max_file_bytes = std::size_t{64} << 20;
/// Tokens in one file. Each takes some 200 bytes once it is parsed.
inline constexpr std::size_t max_tokens = 4'000'000;
/// Nesting depth of brackets and operators. The parser recurses on them.
inline constexpr int max_nesting_depth = 200;
/// The longest path through a claim once its definitions are expanded. Evaluators recurse on it.
inline constexpr int max_graph_depth = 1000;
/// Nodes of one claim. Definitions that call each other can double a claim's size on each line.
inline constexpr std::size_t max_graph_nodes = 1'000'000;
/// Terms read while the definitions of one claim are expanded, equal ones included.
inline constexpr std::size_t max_expanded_terms = 4 * max_graph_nodes;
/// Digits of a literal, the size of its exponent, and digits of a constant power.
inline constexpr long max_digits = 100'000;
/// States in a claim. Games read from tables may be larger.
inline constexpr int max_claim_states = 100'000;
/// Terms, nodes or facts of a proof. A JSON list of objects is parsed in quadratic time.
inline constexpr std::size_t max_proof_entries = 10'000;
/// Index sets of a claim, and the elements of each.
inline constexpr std::size_t max_index_sets = 16;
inline constexpr int max_index_size = 10'000;
/// Distinct values that a random loop takes over all rounds, and the combinations of them that one
/// `mean` or `prob` reads. Past these the result is unknown.
inline constexpr std::size_t max_random_values = 2000;
inline constexpr std::size_t max_random_paths = 100'000;
/// Variables of a claim.
inline constexpr std::size_t max_variables = 500;
/// Rounds of a loop. The interpreter caches every round that it evaluates.
inline constexpr long max_rounds = 1'000'000;
/// Working precision in bits.
inline constexpr long max_bits = 65'536;
/// Memory for the claims of one file; and in one evaluation for its values, for its rounds, and for
/// one quadrature table.
inline constexpr double max_memory_bytes = 1e9;

}  // namespace trilemma::limits
