#include "certificates/terms/term_store.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "certificates/terms/numbers.hpp"
#include "core/language/limits.hpp"

namespace trilemma::general {
namespace {

/// Bounds the recursion of substitution and of every other traversal.
constexpr int max_depth = 300;
/// The sum of a few such exponents fits in an int.
constexpr int max_exponent = 1 << 24;
/// Bounds the work for one summand, which is charged as a constant.
constexpr std::size_t max_factor_count = 256;
constexpr std::size_t bytes_per_entry = 64;

/// Drops zero exponents, and applies [F]^k = [F] and u^k [u != 0] = u^k.
void normalize_factors(std::vector<Factor>& factors) {
  std::erase_if(factors, [](const Factor& factor) { return factor.exponent == 0; });
  if (factors.size() > max_factor_count)
    throw UnsupportedClaim("a monomial has more than 256 factors");
  bool has_indicator = false;
  for (Factor& factor : factors) {
    if (std::abs(factor.exponent) > max_exponent)
      throw UnsupportedClaim("an exponent exceeds 2^24");
    if (factor.atom->form == Form::indicator) factor.exponent = 1;
    has_indicator = has_indicator || factor.atom->form == Form::indicator;
  }
  for (const Factor& factor : has_indicator ? factors : std::vector<Factor>()) {
    if (factor.atom->form != Form::indicator && factor.atom->sign != Sign::positive)
      std::erase(factors, Factor{make_nonzero_indicator(factor.atom), 1});
  }
  std::ranges::sort(factors, {}, [](const Factor& factor) { return factor.atom->id; });
}

}  // namespace

TermStore::TermStore(int min_state_count, Budget& budget)
    : previous_(std::exchange(current_, this)),
      min_state_count_(min_state_count),
      budget_(budget) {}

TermStore::~TermStore() { current_ = previous_; }

void TermStore::charge_bytes(std::size_t bytes) {
  byte_count_ += bytes;
  if (static_cast<double>(byte_count_) > limits::max_memory_bytes) throw OutOfBudget();
}

Ref TermStore::find_expr(Expr& expr) {
  charge_steps(60 + 10 * (expr.args.size() + expr.value.size()));
  expr.hash = combine_hashes(static_cast<std::uint64_t>(expr.form), expr.value.compute_hash());
  for (const Ref arg : expr.args) expr.hash = combine_hashes(expr.hash, arg->hash);
  for (const unsigned char character : expr.name) expr.hash = combine_hashes(expr.hash, character);
  const bool is_variable = expr.form == Form::variable;
  if (is_variable) expr.hash = combine_hashes(expr.hash, 4 * int(expr.sort) + int(expr.sign));
  return exprs_.find_item(expr.hash, [&](const Expr& other) {
    return other.form == expr.form && other.args == expr.args && other.value == expr.value &&
           other.name == expr.name &&
           (!is_variable || (other.sort == expr.sort && other.sign == expr.sign));
  });
}

Ref TermStore::add_expr(Expr expr) {
  if (expr.depth > max_depth) throw UnsupportedClaim("a term has more than 300 levels");
  charge_steps(200);
  charge_bytes(sizeof(Expr) + bytes_per_entry + expr.name.size() +
               sizeof(Summand) * (expr.value.size() + expr.args.size()));
  if (expr.form == Form::variable) {
    if (variables_.size() == VariableSet().size())
      throw UnsupportedClaim("the proof has more than 256 variables");
    expr.free_variables.set(variables_.size());
  }
  expr.id = static_cast<std::uint32_t>(exprs_.size());
  const std::uint64_t hash = expr.hash;
  const Ref result = &exprs_.insert_item(hash, std::move(expr));
  if (result->form == Form::variable) variables_.push_back(result);
  return result;
}

const Monomial* TermStore::intern_monomial(std::vector<Factor> factors) {
  charge_steps(60 + factors.size() * (10 + factors.size()));
  normalize_factors(factors);
  if (factors.empty()) return get_unit();
  std::uint64_t hash = 0;
  for (const auto& [atom, exponent] : factors) hash += combine_hashes(atom->hash, exponent);
  const auto has_factors = [&](const Monomial& other) { return other.factors == factors; };
  if (const Monomial* match = monomials_.find_item(hash, has_factors)) return match;
  Monomial monomial{std::move(factors), static_cast<std::uint32_t>(monomials_.size() + 1), hash};
  for (const auto& [atom, exponent] : monomial.factors) {
    monomial.free_variables |= atom->free_variables;
    const Sign parity_sign = exponent % 2 == 0 ? Sign::nonnegative : Sign::unknown;
    monomial.sign = std::min(monomial.sign, std::max(atom->sign, parity_sign));
  }
  charge_steps(150);
  charge_bytes(sizeof(Monomial) + bytes_per_entry + sizeof(Factor) * monomial.factors.size());
  return &monomials_.insert_item(hash, std::move(monomial));
}

std::vector<Ref> TermStore::list_variables(const VariableSet& variables) const {
  std::vector<Ref> result;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    if (variables[i]) result.push_back(variables_[i]);
  }
  return result;
}

template <typename Value>
Value& TermStore::get_cache_entry(Cache<Value>& cache, Key key) {
  const std::uint64_t hash = combine_hashes(std::uint64_t{key[0]} << 32 | key[1], key[2]);
  if (auto* entry = cache.find_item(hash, [&](const auto& other) { return other.first == key; }))
    return entry->second;
  charge_bytes(bytes_per_entry);
  return cache.insert_item(hash, {key, nullptr}).second;
}

const Monomial*& TermStore::get_cached_product(const Monomial* a, const Monomial* b) {
  return get_cache_entry(products_, {std::min(a->id, b->id), std::max(a->id, b->id)});
}

Ref& TermStore::get_cached_substitution(Ref item, Ref variable, Ref value) {
  charge_steps(40);
  return get_cache_entry(substitutions_, {item->id, variable->id, value->id});
}

}  // namespace trilemma::general
