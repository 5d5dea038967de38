#pragma once

#include <array>

#include "certificates/terms/expr.hpp"
#include "certificates/terms/intern_table.hpp"
#include "core/exact/budget.hpp"

namespace trilemma::general {

/// The finaliser of SplitMix64, applied to a combination of both words.
constexpr std::uint64_t combine_hashes(std::uint64_t seed, std::uint64_t value) {
  std::uint64_t z = seed * 0x9e3779b97f4a7c15 + value + 1;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

/// Owns the expressions and monomials of one proof. For its lifetime it is the calling thread's
/// current store, which every constructor uses.
class TermStore {
 public:
  TermStore(int min_state_count, Budget& budget);
  ~TermStore();
  TermStore(const TermStore&) = delete;
  TermStore& operator=(const TermStore&) = delete;
  [[nodiscard]] static TermStore& get_current() { return *current_; }

  [[nodiscard]] int get_min_state_count() const { return min_state_count_; }
  [[nodiscard]] Budget& get_budget() { return budget_; }
  void charge_steps(std::size_t steps) { budget_.charge_steps(static_cast<double>(steps)); }
  /// Throws OutOfBudget past the memory limit.
  void charge_bytes(std::size_t bytes);

  /// Sets the hash of `expr`, and returns the equal interned expression or null.
  [[nodiscard]] Ref find_expr(Expr& expr);
  /// For an expression that find_expr did not find.
  Ref add_expr(Expr expr);
  /// `factors` has distinct atoms, in any order.
  [[nodiscard]] const Monomial* intern_monomial(std::vector<Factor> factors);
  [[nodiscard]] const Monomial* get_unit() const { return &unit_; }
  [[nodiscard]] std::vector<Ref> list_variables(const VariableSet& variables) const;

  /// Cache entries, which are null until they are assigned.
  const Monomial*& get_cached_product(const Monomial* a, const Monomial* b);
  Ref& get_cached_substitution(Ref item, Ref variable, Ref value);

  /// The variables of `large(...)`.
  std::vector<Ref> large_pools;
  /// The number of live Temporary objects.
  int temporary_count = 0;

 private:
  using Key = std::array<std::uint32_t, 3>;
  template <typename Value>
  using Cache = InternTable<std::pair<Key, Value>>;

  template <typename Value>
  Value& get_cache_entry(Cache<Value>& cache, Key key);

  static inline thread_local TermStore* current_ = nullptr;
  TermStore* previous_;
  int min_state_count_;
  Budget& budget_;
  std::size_t byte_count_ = 0;
  InternTable<Expr> exprs_;
  /// Its id is 0, and those of `monomials_` start at 1.
  Monomial unit_;
  InternTable<Monomial> monomials_;
  std::vector<Ref> variables_;
  Cache<const Monomial*> products_;
  Cache<Ref> substitutions_;
};

}  // namespace trilemma::general
