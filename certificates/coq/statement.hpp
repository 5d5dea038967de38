#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/language/claim.hpp"

namespace trilemma::coq {

/// An assumption of a claim: that a variable has its declared kind, or a hypothesis.
struct Premise {
  NodeId node = 0;
  /// The definition, such as `is_dist`, that is applied to a variable. Empty for a hypothesis.
  std::string kind;
  std::string source_text;
  /// The variable whose kind it states, or else the hypothesis or conclusion.
  const Variable* variable = nullptr;
  const Statement* hypothesis = nullptr;
};

[[nodiscard]] std::vector<Premise> collect_premises(const Claim& claim);
/// The premises in the order of the quantifiers, each with whether it belongs to an `exists`
/// variable. A hypothesis, or the kind of a pinned variable, follows the last variable that it
/// uses. Throws NotExportable.
[[nodiscard]] std::vector<std::pair<Premise, bool>> order_premises(const Claim& claim);
/// The nodes of the premises, and then those of the conclusions.
[[nodiscard]] std::vector<NodeId> collect_roots(const Claim& claim,
                                                const std::vector<Statement>& conclusions);

/// The name of a parameter in a proof, where the number of states is `n`, and `size` proves the
/// claim's bounds on it.
[[nodiscard]] std::string get_proof_name(const Variable& variable);

/// Supplies the parts of the proof of a claim that depend on the certificate. Proposition calls it
/// in the order of the statement.
class ProofWriter {
 public:
  virtual ~ProofWriter() = default;

  /// Tactics that follow the introduction of the number of states, if the claim has states.
  virtual std::string write_state_count() { return ""; }
  /// Tactics that choose the threshold `least` of the large pools.
  virtual std::string write_threshold() = 0;
  /// The value of an `exists` variable.
  virtual std::string write_witness(const Variable& variable) = 0;
  virtual void add_parameter(const Variable& /*variable*/) {}
  /// `name` is the proof of `premise` from here on.
  virtual void add_premise(const Premise& /*premise*/, const std::string& /*name*/) {}
  /// Likewise for a premise on an `exists` variable, after write_goal.
  virtual void add_proved_premise(const Premise& /*premise*/, const std::string& /*name*/) {}
  /// Tactics that prove a conclusion, or a premise on an `exists` variable.
  virtual std::string write_goal(const Premise& goal) = 0;
};

/// A claim as a Coq proposition, in the terms of theory/Language.v.
class Proposition {
 public:
  /// A variable that is not pinned.
  struct Parameter {
    const Variable* variable = nullptr;
    std::string name;
    std::string type;
  };

  /// The claim must outlive it. Throws NotExportable.
  Proposition(const Claim& claim, const std::vector<Statement>& conclusions);

  /// For all values of the variables, the premises imply that the conclusions hold.
  [[nodiscard]] std::string write_statement() const;
  /// The theorem `name` with that statement, and its proof.
  [[nodiscard]] std::string write_theorem(const std::string& name, ProofWriter& writer) const;
  /// The premises hold, and `verdict` is true of the conclusions. The parameters and the state
  /// count are free in it.
  [[nodiscard]] std::string write_contradiction(std::string_view verdict) const;
  /// The quantifier over all sizes of `pools` that are at least `threshold`. Empty if `pools` is.
  [[nodiscard]] static std::string write_pool_quantifier(const std::vector<Parameter>& pools,
                                                         const std::string& threshold);

  /// The parameters that `assume large` does not name, and those that it does. A claim with
  /// `exists` variables has no ordinary ones here, since it binds each before its premises.
  [[nodiscard]] const std::vector<Parameter>& get_ordinary_parameters() const {
    return ordinary_parameters_;
  }
  [[nodiscard]] const std::vector<Parameter>& get_large_parameters() const {
    return large_parameters_;
  }
  [[nodiscard]] const std::string& get_state_count_name() const { return state_count_name_; }
  [[nodiscard]] const std::vector<std::string>& get_index_names() const { return index_names_; }

 private:
  /// A formula, preceded by the definitions that it uses first and a comment with its source text.
  struct Line {
    std::string preamble;
    std::string formula;
    Premise premise;
    /// In a claim with `exists` variables: the parameter that is bound just before it, if any.
    std::optional<Parameter> parameter;
    /// Whether it is a premise that belongs to an `exists` variable, and so has to be proved.
    bool is_goal = false;
  };

  [[nodiscard]] std::string write_body(std::string_view connective, std::string_view verdict) const;

  const Claim& claim_;
  std::vector<Parameter> ordinary_parameters_;
  std::vector<Parameter> large_parameters_;
  std::string state_count_name_;
  std::vector<std::string> index_names_;
  std::string threshold_name_;
  std::vector<Line> premises_;
  std::vector<Line> conclusions_;
};

}  // namespace trilemma::coq
