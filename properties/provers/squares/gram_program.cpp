#include "properties/provers/squares/gram_program.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <utility>

#include "properties/provers/squares/basis_filter.hpp"
#include "properties/provers/squares/system_reduction.hpp"

namespace trilemma::squares {
namespace {

/// Up to this degree, an identity for a non-strict goal may omit the goal from its strict summand.
constexpr int max_contradiction_degree = 2 * unit_weight;

/// Up to this degree the bases are small, and pruning the assembled program costs less.
constexpr int min_bounded_degree = 4 * unit_weight;

class BlockEnumerator {
 public:
  BlockEnumerator(const System& system, const Ideal& ideal, ProgramShape shape,
                  std::size_t max_count)
      : system_(system),
        ideal_(ideal),
        shape_(shape),
        max_unknown_count_(max_count),
        variable_indices_(list_used_variables(system)),
        symmetries_(system) {
    is_homogeneous_ = std::ranges::all_of(system.equations, &Polynomial::is_homogeneous);
    for (std::size_t i = 0; i < system.constraints.size(); ++i) {
      const Polynomial& term = system.constraints[i].term;
      if (!term.is_homogeneous() && term.get_degree() <= shape.degree &&
          (i == 0 || shape.max_factor_count > 0))
        is_homogeneous_ = false;
    }
    const int goal_degree = system.constraints[0].term.get_degree();
    const auto is_positive_or_unused = [&](const Constraint& constraint) {
      return (shape.max_factor_count == 0 && constraint.term.size() > 1 &&
              !constraint.is_redundant) ||
             std::ranges::all_of(constraint.term, [](const Summand& summand) {
               return summand.coefficient.get_sign() > 0;
             });
    };
    if (system.equations.empty() && goal_degree > min_bounded_degree &&
        shape.degree < 2 * goal_degree &&
        std::all_of(system.constraints.begin() + 1, system.constraints.end(),
                    is_positive_or_unused))
      newton_bounds_ = NewtonBounds(system, shape.degree - goal_degree);
  }

  std::optional<GramBlocks> list_blocks() {
    add_monomials({}, 0);
    std::ranges::sort(monomials_);
    for (const bool is_strict : {true, false})
      add_products({{}, Polynomial(1), {}, is_strict}, 0, 0);
    if (is_too_large()) return std::nullopt;
    return std::move(blocks_);
  }

 private:
  [[nodiscard]] bool is_too_large() const {
    return unknown_count_ > max_unknown_count_ || visit_count_ > 4 * max_unknown_count_;
  }

  /// The irreducible multiples of `monomial` by the variables from position `start` on.
  void add_monomials(Monomial monomial, std::size_t start) {
    if (2 * monomial.get_degree() > shape_.degree || ideal_.is_reducible(monomial)) return;
    charge_work(40);
    ++visit_count_;
    monomials_.push_back(monomial);
    for (std::size_t i = start; i < variable_indices_.size() && !is_too_large(); ++i) {
      const Monomial variable = system_.variables[variable_indices_[i]];
      add_monomials(monomial * variable, variable.get_degree() == 0 ? i + 1 : i);
    }
  }

  void add_block(const GramBlock& block, int degree) {
    const bool has_goal = !block.factors.empty() && block.factors[0] == 0;
    if (block.is_strict && !has_goal && system_.constraints[0].is_strict &&
        shape_.degree > max_contradiction_degree)
      return;
    std::map<std::uint32_t, Polynomials> bases;
    for (const Monomial monomial : monomials_) {
      const int total = degree + 2 * monomial.get_degree();
      if (total > shape_.degree || (block.is_strict && monomial != Monomial())) break;
      if ((total < shape_.degree && is_homogeneous_) ||
          (!has_goal && !block.generator.is_zero() &&
           !newton_bounds_.contains_monomial(block.generator.get_lead().monomial * monomial *
                                             monomial)))
        continue;
      charge_work(60);
      bases[symmetries_.compute_class(monomial)].emplace_back(1, monomial);
    }
    const auto is_strict = [&](std::size_t i) { return system_.constraints[i].is_strict; };
    const bool has_strict_twin =
        !block.is_strict && has_goal && std::ranges::all_of(block.factors, is_strict);
    for (auto& [parity, basis] : bases) {
      if (has_strict_twin && basis == Polynomials{Polynomial(1)}) continue;
      unknown_count_ += basis.size() * (basis.size() + 1) / 2;
      blocks_.emplace_back(block).basis = std::move(basis);
    }
  }

  /// `prefix` and its products with later constraints. Only strict blocks repeat a factor.
  void add_products(const GramBlock& prefix, int degree, std::size_t sum_count) {
    ++visit_count_;
    add_block(prefix, degree);
    const std::size_t start = prefix.factors.empty() ? 0 : prefix.factors.back();
    for (std::size_t i = start; i < system_.constraints.size() && !is_too_large(); ++i) {
      const Constraint& constraint = system_.constraints[i];
      const int factor_degree = constraint.term.get_degree();
      const bool is_repeated = !prefix.factors.empty() && i == start;
      const bool is_sum = i > 0 && constraint.term.size() > 1 && !constraint.is_redundant;
      if (degree + factor_degree > shape_.degree ||
          (is_sum && sum_count >= shape_.max_factor_count) ||
          (prefix.is_strict ? !constraint.is_strict || (is_repeated && factor_degree == 0)
                            : constraint.is_redundant || is_repeated))
        continue;
      GramBlock block{prefix.factors, prefix.generator * constraint.term, {}, prefix.is_strict};
      block.factors.push_back(i);
      charge_work(200);
      add_products(block, degree + factor_degree, sum_count + (is_sum ? 1 : 0));
    }
  }

  const System& system_;
  const Ideal& ideal_;
  ProgramShape shape_;
  std::size_t max_unknown_count_;
  std::vector<std::size_t> variable_indices_;
  SignSymmetries symmetries_;
  NewtonBounds newton_bounds_;
  /// Then only summands of exactly the shape's degree are needed.
  bool is_homogeneous_ = false;
  std::vector<Monomial> monomials_;
  GramBlocks blocks_;
  std::size_t unknown_count_ = 0;
  std::size_t visit_count_ = 0;
};

/// Fills in the unknowns and columns. Each row is scaled to integers.
void add_gram_columns(GramProgram& program, Ideal& ideal) {
  std::map<Monomial, std::size_t> rows;
  std::vector<Fraction> row_scales;
  std::vector<Fraction> values;
  for (std::size_t b = 0; b < program.blocks.size(); ++b) {
    const GramBlock& block = program.blocks[b];
    for (std::size_t i = 0; i < block.basis.size(); ++i) {
      const Polynomial left = block.generator * block.basis[i];
      for (std::size_t j = i; j < block.basis.size(); ++j) {
        const Polynomial product = ideal.compute_remainder(left * block.basis[j]);
        charge_work(60 + 40 * static_cast<double>(product.size()));
        program.unknowns.push_back({b, i, j});
        SparseColumn& column = program.columns.emplace_back();
        column.reserve(product.size());
        for (const auto& [monomial, coefficient] : product) {
          const std::size_t row = rows.try_emplace(monomial, rows.size()).first->second;
          row_scales.resize(rows.size(), 1);
          if (!coefficient.is_integer())
            row_scales[row] = row_scales[row] * (row_scales[row] * coefficient).get_denominator();
          column.push_back({row, 0});
          values.push_back(coefficient);
        }
      }
    }
  }
  program.row_count = rows.size();
  auto value = values.begin();
  for (SparseColumn& column : program.columns) {
    for (ColumnEntry& entry : column)
      entry.value = (*value++ * row_scales[entry.row]).get_numerator();
  }
}

/// For each block and basis element, whether a row with only diagonal entries of one sign has it.
std::vector<std::vector<bool>> find_forced_zeros(const GramProgram& program) {
  std::vector<std::vector<bool>> is_zero;
  for (const GramBlock& block : program.blocks) is_zero.emplace_back(block.basis.size());
  constexpr unsigned both_signs = 3;
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    std::vector<unsigned> signs(program.row_count);
    for (std::size_t k = 0; k < program.columns.size(); ++k) {
      const auto [block, first, second] = program.unknowns[k];
      if (is_zero[block][first] || is_zero[block][second]) continue;
      charge_work(static_cast<double>(8 + 2 * program.columns[k].size()));
      for (const auto& [row, value] : program.columns[k])
        signs[row] |= first != second ? both_signs : (value > 0 ? 1 : 2);
    }
    for (std::size_t k = 0; k < program.columns.size(); ++k) {
      const auto [block, first, second] = program.unknowns[k];
      if (first != second || is_zero[block][first]) continue;
      for (const ColumnEntry& entry : program.columns[k]) {
        if (signs[entry.row] != both_signs) is_zero[block][first] = has_changed = true;
      }
    }
  }
  return is_zero;
}

}  // namespace

std::optional<GramBlocks> list_gram_blocks(const System& system, const Ideal& ideal,
                                           ProgramShape shape, std::size_t max_unknown_count) {
  return BlockEnumerator(system, ideal, shape, max_unknown_count).list_blocks();
}

GramProgram assemble_program(GramBlocks blocks, Ideal& ideal) {
  GramProgram full{std::move(blocks), {}, {}};
  add_gram_columns(full, ideal);
  const std::vector<std::vector<bool>> is_zero = find_forced_zeros(full);
  GramProgram program;
  std::vector<std::vector<std::size_t>> new_indices(full.blocks.size());
  std::vector<std::size_t> block_indices;
  for (std::size_t b = 0; b < full.blocks.size(); ++b) {
    Polynomials basis;
    for (std::size_t i = 0; i < is_zero[b].size(); ++i) {
      new_indices[b].push_back(basis.size());
      if (!is_zero[b][i]) basis.push_back(std::move(full.blocks[b].basis[i]));
    }
    block_indices.push_back(program.blocks.size());
    if (!basis.empty())
      program.blocks.emplace_back(std::move(full.blocks[b])).basis = std::move(basis);
  }
  std::vector<std::size_t> row_indices(full.row_count, SIZE_MAX);
  for (std::size_t k = 0; k < full.columns.size(); ++k) {
    const auto [block, first, second] = full.unknowns[k];
    if (is_zero[block][first] || is_zero[block][second]) continue;
    program.unknowns.push_back(
        {block_indices[block], new_indices[block][first], new_indices[block][second]});
    for (ColumnEntry& entry : program.columns.emplace_back(std::move(full.columns[k]))) {
      if (row_indices[entry.row] == SIZE_MAX) row_indices[entry.row] = program.row_count++;
      entry.row = row_indices[entry.row];
    }
  }
  return program;
}

bool restrict_to_zeros(GramBlocks& blocks, const std::vector<SymmetricPoint>& zeros) {
  bool has_changed = false;
  for (GramBlock& block : blocks) {
    for (const SymmetricPoint& point : zeros) {
      if (block.basis.empty() || evaluate_exactly(block.generator, point) == 0) continue;
      Polynomials& basis = block.basis;
      std::vector<Fraction> values;
      std::optional<std::size_t> pivot;
      for (std::size_t i = 0; i < basis.size(); ++i) {
        values.push_back(evaluate_exactly(basis[i], point));
        if (values[i] != 0 && (!pivot || basis[i].size() < basis[*pivot].size())) pivot = i;
      }
      if (!pivot) continue;
      for (std::size_t i = 0; i < basis.size(); ++i) {
        if (i == *pivot || values[i] == 0) continue;
        const Polynomial difference = basis[i] - (values[i] / values[*pivot]) * basis[*pivot];
        basis[i] = (1 / difference.compute_scale()) * difference;
      }
      basis.erase(basis.begin() + static_cast<std::ptrdiff_t>(*pivot));
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace trilemma::squares
