#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/language/graph.hpp"
#include "core/metadata/note.hpp"

namespace trilemma {

enum class Kind : std::uint8_t { reward, dist, pool, real, integer, state, subset };
enum class Expectation : std::uint8_t { holds, proved, refuted, vacuous, undefined };

[[nodiscard]] Type get_type(Kind kind);
[[nodiscard]] std::string_view name_of(Kind kind);
[[nodiscard]] std::optional<Kind> parse_kind(std::string_view word);
[[nodiscard]] std::string_view name_of(Expectation expectation);

struct Bound {
  NodeId value = 0;
  bool open = false;
};

struct Variable {
  std::string name;
  Kind kind = Kind::real;
  Slot slot = 0;
  NodeId node = 0;
  /// The declared range. It is among the claim's hypotheses too.
  std::optional<Bound> lower;
  std::optional<Bound> upper;
  /// Set by `fix`. A pinned variable is computed from this node and is not part of an instance.
  std::optional<NodeId> pinned;
  bool existential = false;
  std::optional<NodeId> hint;
  /// Named in `assume large(...)`.
  bool large = false;
};

/// A formula and its source text.
struct Statement {
  NodeId formula = 0;
  std::string text;
  std::string label;
  /// For a hypothesis generated from a declared range: the index of the variable.
  std::optional<std::size_t> range_variable_index;
  /// For a conclusion: its own expectation, from `show ... expect`.
  std::optional<Expectation> expect;
};

struct NamedNode {
  std::string name;
  NodeId node = 0;
};

/// One use of a prelude definition, such as perfect(r, s).
struct PreludeCall {
  std::string name;
  std::vector<NodeId> args;
};

struct StateCountRange {
  int min_count = 2;
  std::optional<int> max_count;

  [[nodiscard]] bool contains_count(int states) const {
    return states >= min_count && (!max_count || states <= *max_count);
  }
};

struct IndexSet {
  std::string name;
  StateCountRange sizes{1};
};

struct ProofScript;

/// A type-checked claim: for all values of the variables, the hypotheses imply each conclusion.
struct Claim {
  std::string name;
  std::string title;
  std::string file;
  int line = 0;
  /// Standalone source text of this claim, including the models that it uses and no imports.
  std::string source;

  Graph graph;
  /// Exactly one state if `uses_states` is false.
  StateCountRange states;
  bool uses_states = false;
  /// Index set i is the domain i + 1.
  std::vector<IndexSet> index_sets;
  std::vector<Variable> variables;
  /// Indices of the pinned variables, each after those that it depends on.
  std::vector<std::size_t> pinned_order;
  /// Ranges and assumptions in source order, split at `and`, without `large`.
  std::vector<Statement> hypotheses;
  std::vector<Statement> conclusions;
  /// The loops that are nodes of Op::loop, and all other loops and sequences.
  std::vector<NamedNode> loops;
  std::vector<NamedNode> sequences;
  std::vector<NamedNode> definitions;
  std::vector<std::string> needs;
  std::vector<Note> notes;
  Expectation expect = Expectation::holds;
  /// Null without proof steps, and in every claim that the checker reads.
  std::shared_ptr<const ProofScript> script;

  /// For reports and the search only: the source text of each node and of each side of a
  /// comparison.
  std::map<NodeId, std::string> source_text;
  std::map<NodeId, std::pair<std::string, std::string>> comparison_side_texts;
  std::map<NodeId, PreludeCall> prelude_calls;

  /// Whether the node's value depends on the variable, directly or through pinned ones.
  [[nodiscard]] bool depends_on(NodeId node, const Variable& variable) const;
  [[nodiscard]] const Variable* find_variable(std::string_view variable_name) const;
  [[nodiscard]] bool assumes_large_pools() const;
  /// Whether the claim has an index set or a family.
  [[nodiscard]] bool uses_indices() const;
  /// Whether X and each index set have only one size.
  [[nodiscard]] bool has_fixed_sizes() const;
  [[nodiscard]] IndexSizes get_min_index_sizes() const;
  /// Whether all variables are pinned and the sizes are fixed, so there is one instance.
  [[nodiscard]] bool is_closed() const;
};

}  // namespace trilemma
