#include "reports/review/notation.hpp"

#include <array>

#include "reports/typesetting/typesetter.hpp"

namespace trilemma::reports {
namespace {

struct NotationEntry {
  /// The name of a built-in function, or of another notation that the typesetter records.
  const char* name;
  /// The text between two `$` is an expression of the claim language.
  const char* definition;
};

constexpr std::array<NotationEntry, 22> notation_entries{{
    {"function",
     "States are numbered from 1, and a function on states is written as the tuple of its values. "
     "Arithmetic on functions and their comparison are state by state. For a set $S$, $f(S)$ is "
     "the sum of $f$ over $S$."},
    {"dist", "$distributions(X)$ is the set of distributions on $X$. A mass may be 0."},
    {"sample",
     "$sample(p, N)$ is the empirical distribution of $N$ independent draws from $p$, with fresh "
     "draws in each round."},
    {"sigmoid", "$sigmoid(z) == 1 / (1 + exp(-z))$."},
    {"H",
     "$H(p, r, K)(x)$ is the Bradley-Terry weight: the mean of $K * exp(r(x)) / (exp(r(x)) + s)$, "
     "where $s$ is the sum of $exp(r)$ over $K - 1$ independent draws from $p$."},
    {"curate",
     "$curate(p, r, K) == p * H(p, r, K)$ is the distribution after one stage of curation."},
    {"ratio bound",
     "The ratio bound. With $w == exp(r)$, one stage multiplies $p(x) / p(y)$ by at most the "
     "largest value of $w(x) / w(y) * ((w(y) + s) / (w(x) + s))$ for "
     "$(K - 1) * min(w) <= s <= (K - 1) * max(w)$, since this is the quotient of the two weights "
     "in a pool whose other members have the sum $s$. That value is at an end of the range. For "
     "all $K$ from a least size on, the range starts at that size and has no upper end."},
    {"best_of",
     "$best_of(p, r, n)$ is the distribution of the best of $n$ draws from $p$, with ties split by "
     "mass."},
    {"limit",
     "$limit(p)$ is the limit of $p[t]$. It has no value if the sequence does not converge."},
    {"decays",
     "$decays(p, S)$ if $p[t](S) <= C * rho^t$ for all $t$, for some $C$ and some $rho < 1$."},
    {"condition", "$condition(p, S)$ is $p$ conditioned on $S$."},
    {"normalize", "$normalize(f) == f / sum(f)$."},
    {"support", "$support(p)$ is the set of the states with positive mass."},
    {"tabulate", "$[x in S: f(x)]$ is the function that equals $f$ on $S$, and is 0 elsewhere."},
    {"binomial_cdf",
     "$binomial_cdf(n, v, k)$ is the probability of at most $k$ successes in $n$ independent "
     "trials of probability $v$."},
    {"entropy", "$entropy(p) == -E(p, log(p))$, with the natural logarithm."},
    {"TV", "$TV(p, q) == sum(abs(p - q)) / 2$."},
    {"Var", "$Var(p, f)$ is the variance of $f$ under $p$."},
    {"Cov", "$Cov(p, f, g)$ is the covariance of $f$ and $g$ under $p$."},
    {"win_rate",
     "$win_rate(p, q, r)$ is the probability that a draw from $p$ has more reward than one from "
     "$q$, with ties counting half."},
    {"partial",
     "$partial(r, s)$ means that $argmax(r)$ and $argmax(s)$ intersect, and neither contains the "
     "other."},
    {"nested",
     "$nested(r, s)$ means that one of $argmax(r)$ and $argmax(s)$ strictly contains the other."},
}};

}  // namespace

std::vector<Block> make_notation_list(const NameSet& used_notation) {
  const ClaimSyntax no_declarations("claim notation\nshow 0 < 1\n");
  NameSet ignored_notation;
  Typesetter typesetter(no_declarations, ignored_notation);
  std::vector<Block> blocks;
  for (const auto& [name, definition] : notation_entries) {
    // Curation is defined by the weight.
    if (used_notation.contains(name) ||
        (name == std::string_view("H") && used_notation.contains("curate")))
      blocks.push_back({Block::Kind::list_item, typeset_sentence(definition, typesetter)});
  }
  return blocks;
}

}  // namespace trilemma::reports
