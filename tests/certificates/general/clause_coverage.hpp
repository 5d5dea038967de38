#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "certificates/rules/general/axioms.hpp"
#include "certificates/terms/formulas.hpp"
#include "tests/certificates/general/term_generator.hpp"

/// What the tests of the axioms share.
namespace trilemma::general {

/// The axioms that have a loop among their parameters, or the others.
/// calculus_axioms_test.cpp tests `mean_value` and `boxes`.
inline std::vector<std::string_view> list_axiom_names(bool has_loop) {
  std::vector<std::string_view> names;
  for (const Axiom& axiom : get_axioms()) {
    if (axiom.name == "mean_value" || axiom.name == "boxes") continue;
    if ((std::ranges::count(axiom.parameters, Shape::loop) > 0) == has_loop)
      names.push_back(axiom.name);
  }
  return names;
}

inline std::string describe_arguments(const Arguments& args) {
  std::string text;
  for (const Ref arg : args) text += "\n  argument " + describe_term(arg);
  return text;
}

/// Counts, for each clause of one axiom, the cases in which its premise and conclusion are true.
class ClauseCoverage {
 public:
  /// Fails the test if a clause is false. Returns whether some premise is true.
  bool check_clauses(const Clauses& clauses, const Arguments& args, TermEvaluator& evaluator) {
    confirmed_counts_.resize(std::max(confirmed_counts_.size(), clauses.size()));
    bool is_premise_met = false;
    for (std::size_t i = 0; i < clauses.size(); ++i) {
      if (evaluator.evaluate_formula(clauses[i].premise) != true) continue;
      is_premise_met = true;
      const std::optional<bool> conclusion = evaluator.evaluate_formula(clauses[i].conclusion);
      EXPECT_NE(conclusion, false)
          << "clause " << i << describe_arguments(args) << describe_assignment(evaluator, args);
      if (conclusion == true && clauses[i].conclusion != make_true()) ++confirmed_counts_[i];
    }
    return is_premise_met;
  }

  void expect_each_clause_confirmed() const {
    EXPECT_FALSE(confirmed_counts_.empty());
    for (std::size_t i = 0; i < confirmed_counts_.size(); ++i)
      EXPECT_GE(confirmed_counts_[i], 2) << "clause " << i << " was hardly tested";
  }

 private:
  std::vector<int> confirmed_counts_;
};

struct AxiomApplication {
  std::string name;
  Arguments args;
  /// A part of the error message, or empty if the arguments are valid.
  std::string expected_error;
};

inline void expect_side_conditions(const std::vector<AxiomApplication>& applications) {
  for (const auto& [name, args, expected_error] : applications) {
    std::string error;
    try {
      EXPECT_FALSE(instantiate_axiom(name, args).empty());
    } catch (const UnsupportedClaim& exception) {
      error = exception.what();
    }
    EXPECT_TRUE(expected_error.empty() ? error.empty()
                                       : error.find(expected_error) != std::string::npos)
        << name << describe_arguments(args) << "\nexpected '" << expected_error << "', got '"
        << error << "'";
  }
}

}  // namespace trilemma::general
