#include "certificates/coq/box_export.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "certificates/coq/real_terms.hpp"

namespace trilemma::coq {
namespace {

/// Each case is a separate search in Coq.
constexpr long max_case_count = 32;

/// Proves each goal in each case of the number of states and of the integer variables.
class BoxExporter : public ProofWriter {
 public:
  explicit BoxExporter(const Claim& claim) : claim_(claim) {}

  std::string write_threshold() override {
    throw NotExportable("the theory's rule for boxes does not cover large pools");
  }
  std::string write_witness(const Variable& /*variable*/) override {
    throw NotExportable("the theory's rule for boxes does not cover 'exists' variables");
  }

  void add_premise(const Premise& premise, const std::string& name) override {
    if (premise.hypothesis != nullptr) {
      hypotheses_.emplace_back(premise.hypothesis, name);
    } else if (!premise.variable->pinned) {
      variables_.emplace_back(premise.variable, name);
    }
  }

  std::string write_goal(const Premise& goal) override {
    // Coq reads the box from the leading premises.
    std::ranges::stable_partition(hypotheses_, [](const auto& entry) {
      return entry.first->range_variable_index.has_value();
    });
    case_count_ = 0;
    const auto write_case = [&](long state_count) {
      return write_variable_cases(RealTermWriter(claim_, static_cast<int>(state_count), "boxes"), 0,
                                  goal);
    };
    if (!claim_.uses_states) return write_case(1);
    return write_cases("n", "nat", claim_.states.min_count, claim_.states.max_count.value(),
                       write_case);
  }

 private:
  /// Splits the goal by the value of `name`, from `first` to `last`.
  static std::string write_cases(const std::string& name, std::string_view scope, long first,
                                 long last, const std::function<std::string(long)>& write_case) {
    std::vector<std::string> equations;
    equations.reserve(static_cast<std::size_t>(std::max(0L, last - first + 1)));
    std::string pattern = "->";
    std::string proofs;
    for (long value = first; value <= last; ++value) {
      equations.push_back(fmt::format("{} = {}", name, value));
      if (value > first) pattern = fmt::format("[-> | {}]", pattern);
      proofs += fmt::format(" {{ {} }}", write_case(value));
    }
    return fmt::format("assert (({})%{}%type) as {} by by_integer_bounds.{}",
                       fmt::join(equations, " \\/ "), scope, pattern, proofs);
  }

  /// `inward` is 1 for a lower end, and -1 for an upper end.
  [[nodiscard]] long read_end(const std::optional<Bound>& end, long inward) const {
    const std::optional<long> value = end ? read_integer_literal(claim_, end->value) : std::nullopt;
    if (!end || !value || claim_.graph[end->value].op != Op::literal)
      throw NotExportable(
          "the theory's rule for boxes needs natural numbers as an integer's range");
    return *value + (end->open ? inward : 0);
  }

  /// Binds the variables from `index` on.
  std::string write_variable_cases(RealTermWriter writer, std::size_t index, const Premise& goal) {
    if (index == variables_.size()) return write_search(writer, goal);
    const Variable& variable = *variables_[index].first;
    if (variable.kind != Kind::pool && variable.kind != Kind::integer) {
      writer.bind_coordinates(variable, variables_[index].second);
      return write_variable_cases(std::move(writer), index + 1, goal);
    }
    return write_cases(get_proof_name(variable), "Z", read_end(variable.lower, 1),
                       read_end(variable.upper, -1), [&](long value) {
                         writer.bind_integer(variable.slot, value);
                         return write_variable_cases(writer, index + 1, goal);
                       });
  }

  std::string write_search(const RealTermWriter& writer, const Premise& goal) {
    if (++case_count_ > max_case_count)
      throw NotExportable(fmt::format("the domain has more than {} cases", max_case_count));
    CoqTerm body = make_application("true_ok", {writer.write_premise(goal)});
    for (auto entry = hypotheses_.rbegin(); entry != hypotheses_.rend(); ++entry) {
      body = make_application("assuming_ok",
                              {{entry->second}, writer.write_term(entry->first->formula), body});
    }
    return writer.write_box_tactic(body);
  }

  const Claim& claim_;
  /// Each with the name of its premise.
  std::vector<std::pair<const Variable*, std::string>> variables_;
  std::vector<std::pair<const Statement*, std::string>> hypotheses_;
  long case_count_ = 0;
};

}  // namespace

std::string write_box_proof(const Verified& verified, const std::string& theorem) {
  if (uses_tree_rule(verified.certificate().tree.value(), proof::Tree::Rule::algebra))
    throw NotExportable("the theory has no proof of the rule 'algebra' over a domain");
  const Claim& claim = verified.get_claim();
  BoxExporter exporter(claim);
  return Proposition(claim, claim.conclusions).write_theorem(theorem, exporter);
}

}  // namespace trilemma::coq
