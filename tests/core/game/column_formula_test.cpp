#include <fmt/format.h>
#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/core/game/table_helpers.hpp"

namespace trilemma {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string scores =
    "a,b,a-b,Org/RM-2.5,Win Rate,log,r_P\n8,2,100,3,75%,1,0\n4,4,7,-1,20%,2,0\n";

Reward read_owner_reward(const std::string& formula, const std::string& text = scores) {
  return read_text(text, {.owner = formula}).game.owner();
}

TEST(ColumnFormula, ComputesExactRewards) {
  EXPECT_EQ(read_owner_reward("a / 3 + b").to_list_literal(), "[14/3, 16/3]");
  EXPECT_EQ(read_owner_reward("a / 4 * log(10)").w(0, {}).to_literal(), "100");
  EXPECT_EQ(read_owner_reward("log(Win Rate / (1 - win_rate))").w(1, {}).to_literal(), "1/4");
  EXPECT_EQ(read_owner_reward("if a > b then 1 else 0").to_list_literal(), "[1, 0]");
  EXPECT_EQ(read_owner_reward("0").to_list_literal(), "[0, 0]");
}

TEST(ColumnFormula, MatchesLongestColumnName) {
  EXPECT_EQ(read_owner_reward("a-b").to_list_literal(), "[100, 7]");
  EXPECT_EQ(read_owner_reward("2*a-b").to_list_literal(), "[200, 14]");
  EXPECT_EQ(read_owner_reward("a - b").to_list_literal(), "[6, 0]");
  EXPECT_EQ(read_owner_reward("`a`-\"b\"").to_list_literal(), "[6, 0]");
  EXPECT_EQ(read_owner_reward("Org/RM-2.5/2").to_list_literal(), "[3/2, -1/2]");
  EXPECT_EQ(read_owner_reward("log(log)").to_list_literal(), "[0, log(2)]");
}

TEST(ColumnFormula, EnclosesValuesWithoutExactFormAtAnyPrecision) {
  const Column values = read_owner_reward("sqrt(a) + 1e30 - 1e30 * b / b").get_input_column();
  const Interval root = values.get_enclosure(0, {500});
  EXPECT_TRUE(root.is_accurate_to({490}));
  EXPECT_TRUE(root.overlaps(sqrt(Interval(8, {600}))));
  EXPECT_EQ(values.to_literal(0), "sqrt((8)) + 1e30 - 1e30 * (2) / (2)");
}

TEST(ColumnFormula, FindsTiesExactly) {
  const std::string text = "a,b,r_P\n0.1,0.2,0\n0.3,0,0\n0.3,1e-30,0\n0.1,0.2,0\n";
  EXPECT_THAT(read_owner_reward("(a + b) / 7", text).get_input_column().compute_levels(),
              ElementsAre(0, 0, 1, 0));
}

TEST(ColumnFormula, DoubleBoundsTightlyEncloseExactValue) {
  std::mt19937 random(1);
  std::string text = "a,b,r_P\n0.5,0.5,0\n0,3,0\n1e-200,1e-200,0\n1e200,1e300,0\n";
  for (int row = 0; row < 200; ++row) {
    text += fmt::format("{}e-{},-{}.5,0\n", random(), random() % 12, random() % 99);
  }
  for (const char* formula :
       {"a / 3", "log(b * b)", "min(a, 7) * exp(-1 / (1 + abs(b)))", "exp(min(b, 1) / 9)", "a - b",
        "-a * b + 1 / b", "(a - 1000) / 400 * log(10)"}) {
    const Column values = read_owner_reward(formula, text).get_input_column();
    for (std::size_t x = 0; x < values.size(); ++x) {
      const Interval bounds =
          Interval::from_bounds(values.get_bounds()[x].lo, values.get_bounds()[x].hi);
      ASSERT_TRUE(bounds.contains(values.get_enclosure(x, {200}))) << formula << " in row " << x;
      ASSERT_EQ(values.is_zero(x), values.get_value(x, {}).is_zero());
      ASSERT_TRUE(x < 4 || bounds.is_accurate_to({45})) << formula << " in row " << x;
    }
  }
}

TEST(ColumnFormula, ErrorsReportOptionAndCause) {
  EXPECT_THAT(get_error_message(scores, {.owner = "1 / (a - b)"}),
              HasSubstr("row 3: --owner 1 / (a - b): the formula has no value"));
  EXPECT_THAT(get_error_message(scores, {.owner = "a", .initial = "b - 3"}),
              HasSubstr("row 2: --initial b - 3: the mass -1 is negative"));
  EXPECT_THAT(get_error_message(scores, {.owner = "a / temperature"}), HasSubstr("temperature"));
  for (const char* invalid_text :
       {"a +", "a > b", "[1, 2]", "a # b", "a\nshow 1 > 0", "a) + (b", "inf"}) {
    EXPECT_THAT(get_error_message(scores, {.owner = invalid_text}), HasSubstr("--owner"))
        << invalid_text;
  }
}

}  // namespace
}  // namespace trilemma
