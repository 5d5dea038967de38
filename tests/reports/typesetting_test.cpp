#include <gmock/gmock.h>

#include "reports/typesetting/names.hpp"
#include "reports/typesetting/typesetter.hpp"

namespace trilemma::reports {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* typesetting_declarations = R"(claim notation
  dist   p0, d
  reward r
  pool   K
  real   a, b, c
  subset A, B
  index  I
  loop   p from p0: curate(p, r, K)
)";

Math typeset_test_expression(const std::string& text, const std::string& declarations = "") {
  const ClaimSyntax syntax(typesetting_declarations + declarations + "\n  show 0 < 1\n");
  NameSet used_builtins;
  return Typesetter(syntax, used_builtins).typeset_text(text);
}

/// Without spaces, which do not change the meaning.
std::string format_compact_latex(const Math& math) {
  std::string latex = render_latex_math(math, MathStyle::text);
  for (const std::string_view spacing : {" ", "\\thinspace", "\\allowbreak", "\\nolimits"}) {
    for (std::size_t offset = 0; (offset = latex.find(spacing)) != std::string::npos;)
      latex.erase(offset, spacing.size());
  }
  return latex;
}

void expect_latex(const std::vector<std::pair<const char*, const char*>>& cases) {
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(format_compact_latex(typeset_test_expression(text)), expected) << text;
}

TEST(Typesetting, NamesGetGreekLettersSubscriptsAccentsAndPrimes) {
  for (const auto& [name, expected] :
       std::vector<std::pair<const char*, const char*>>{{"delta", R"(\delta)"},
                                                        {"δ₁", R"(\delta_{1})"},
                                                        {"𝛿₁₂", R"(\delta_{12})"},
                                                        {"Delta_O", R"(\Delta_{O})"},
                                                        {"K0", "K_{0}"},
                                                        {"v_min", R"(v_{\mathrm{min}})"},
                                                        {"r_hat_O", R"(\hat{r}_{O})"},
                                                        {"r_O'", R"(r_{O}^{\prime})"},
                                                        {"gap", R"(\mathit{gap})"},
                                                        {"_x", R"(\mathtt{\text{\_}x})"}}) {
    EXPECT_EQ(format_compact_latex(typeset_name(name)), expected) << name;
  }
}

TEST(Typesetting, ParenthesesKeepTheStructureOfAnExpression) {
  expect_latex(
      {{"a - (b - c)", "a-(b-c)"},
       {"(a - b) - c", "a-b-c"},
       {"-(a + b)", "-(a+b)"},
       {"(-a)^2", "{(-a)}^{2}"},
       {"-a^2", "-a^{2}"},
       {"(a^b)^c", "{(a^{b})}^{c}"},
       {"a * (b + c)", R"(a\cdot(b+c))"},
       {"2 * (1 / 2)", R"(2\cdot\frac{1}{2})"},
       {"exp(a / b * c)", R"(\mathrm{e}^{(a/b)c})"},
       {"exp(a / (b * c))", R"(\mathrm{e}^{a/(bc)})"},
       {"max(r) * a", R"((\maxr)a)"},
       {"max(r + d)", R"(\max(r+d))"},
       {"1e-9^2", "{(10^{-9})}^{2}"},
       {"(a < b or b < c) and a < c", R"((a<b\text{or}b<c)\text{and}a<c)"},
       {"(forall x in A: r(x) > 0) implies a > 0", R"((\forallx\inA:r(x)>0)\impliesa>0)"}});
}

TEST(Typesetting, OperatorsOnSetsHaveTheirOwnSymbols) {
  expect_latex({{"X - A <= B", R"(X\setminusA\subseteqB)"},
                {"A < B", R"(A\subsetneqB)"},
                {"A - B & A", R"((A\setminusB)\capA)"},
                {"d(A) - d(B) <= a < b", R"(d(A)-d(B)\leqa<b)"},
                {"not state(1) in A", R"(1\notinA)"}});
}

TEST(Typesetting, BindersLimitsAndRoundsHaveTheUsualNotation) {
  expect_latex({{"H(p[t + 1], r, K)", "H_{K,r}^{p_{t+1}}"},
                {"E(limit(p), r)", R"(\mathbb{E}_{p_{\infty}}[r])"},
                {"forall x, y in A: r(x) == r(y)", R"(\forallx,y\inA:r(x)=r(y))"},
                {"sum(i in 1..K: i^2)", R"(\sum_{i=1}^{K}i^{2})"},
                {"product(i in I: a + b)", R"(\prod_{i\inI}(a+b))"},
                {"liminf(n -> inf: p[n](A))", R"(\liminf_{n\rightarrow\infty}p_{n}(A))"},
                {"eventually t: t > a", R"(\text{foralllarge}t:t>a)"},
                {"exists real u in (0, 1]: u > a", R"(\existsu\in(0,1]:u>a)"},
                {"forall dist q: q == d", R"(\forallq\in\mathcal{P}(X):q=d)"}});
}

TEST(Typesetting, DistinctNamesKeepDistinctNotations) {
  EXPECT_EQ(format_compact_latex(typeset_test_expression("K0 + K_0", "real K0, K_0")),
            R"(\mathtt{K0}+\mathtt{K\text{\_}0})");
  EXPECT_EQ(format_compact_latex(typeset_test_expression("p1 - p[1] + p0", "dist p1")),
            R"(\mathtt{p1}-p_{1}+p_{0})");
}

TEST(Typesetting, ADeclaredNameHidesABuiltInFunction) {
  EXPECT_EQ(format_compact_latex(typeset_test_expression("E(a, b)", "let E(u, v) = u")), "E(a,b)");
}

TEST(Typesetting, MathMlHasTheSameStructureAndEscapesItsText) {
  const std::string markup =
      render_mathml(typeset_test_expression("a / b < p0"), MathStyle::text).markup();
  EXPECT_THAT(markup, HasSubstr("<mfrac><mi>a</mi><mi>b</mi></mfrac>"));
  EXPECT_THAT(markup, HasSubstr(">&lt;</mo>"));
  EXPECT_THAT(markup, HasSubstr("<msub><mi>p</mi><mn>0</mn></msub>"));
  EXPECT_THAT(render_mathml(typeset_test_expression("<script>"), MathStyle::text).markup(),
              Not(HasSubstr("<script>")));
}

TEST(Typesetting, ALongListIsTruncatedAndADeepExpressionIsQuoted) {
  std::string list = "[0";
  std::string fraction = "a";
  for (int i = 0; i < 150; ++i) {
    list += ", 7";
    fraction += " / b";
  }
  EXPECT_EQ(format_compact_latex(typeset_test_expression(list + "]")),
            R"((0,7,7,7,7,7,7,7,7,7,7,7,\dots))");
  EXPECT_EQ(typeset_test_expression(fraction).kind, Math::Kind::verbatim);
}

}  // namespace
}  // namespace trilemma::reports
