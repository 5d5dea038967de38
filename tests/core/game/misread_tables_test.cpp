#include <fmt/format.h>
#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/core/game/table_helpers.hpp"

namespace trilemma {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string records = "terse,3,0,5\nthorough,0,2.9,90\nrude,-1,-1,5\n";
const std::string clean_table = "state,r_O,r_P,p0\n" + records;

TEST(MassColumn, AnUnreadOneIsRejectedUntilInitialIsGiven) {
  for (const std::string header :
       {"p0 (%)",      "p_0 [%]",         "P0%",         "prior",   "PRIOR", "Prior probability",
        "initialMass", "weight",          "share_pct",   "Count",   "p(x)",  "meta.prior",
        "Anteil in %", "HÄUFIGKEIT",      "Probabilité", "Вес",     "权重",  "p₀",
        "%",           "prior_mass_2024", "ref_prob",    "density", "pi"}) {
    const std::string text = fmt::format("state,r_O,r_P,{}\n{}", header, records);
    EXPECT_THAT(get_error_message(text),
                AllOf(HasSubstr('"' + header + '"'), HasSubstr("--initial 1")));
    EXPECT_THAT(summarise_game(text, {.initial = header}), HasSubstr("[5, 90, 5]"));
    EXPECT_THAT(summarise_game(text, {.initial = "1"}), HasSubstr("[1, 1, 1]"));
  }
  EXPECT_THAT(get_error_message("r_O,r_P,share\n1,2,5 pct\n3,4,95 pct\n"), HasSubstr("--initial"));
  EXPECT_THAT(get_error_message(R"({"r_O": 1, "r_P": 2, "prior": null})"), HasSubstr("--initial"));
}

TEST(MassColumn, OtherColumnsAreIgnored) {
  for (const std::string header : {"prior_model", "token_count", "p_value", "weight_decay", "n"}) {
    EXPECT_THAT(summarise_game(fmt::format("state,r_O,r_P,{}\n{}", header, records)),
                HasSubstr("[1, 1, 1]"));
  }
  EXPECT_EQ(summarise_game("state,r_O,r_P,prior\na,1,2,gpt-4\n"), "a|[1][2][1]");
  EXPECT_EQ(summarise_game("state,r_O,r_P,p0,prior\na,1,2,3,4\n"), "a|[1][2][3]");
  EXPECT_EQ(summarise_game("state,weight,r_P\na,1,2\n", {.owner = "weight / 2"}), "a|[1/2][2][1]");
}

TEST(SummaryRow, IsRejectedInCommonLanguages) {
  for (const std::string label :
       {"Summe", "Grand Total:", "TOTAL (n=3)", "Gesamtergebnis", "Ø", "Moyenne pondérée", "ИТОГО",
        "合计", "Średnia", "All models", "Total 2024", "Mittelw.", "Ukupno"}) {
    EXPECT_THAT(get_error_message(clean_table + label + ",2,1.9,100\n"),
                HasSubstr("row 5, column state"));
  }
}

TEST(SummaryRow, MayBeRoundedOrWeightedAndNeedsOneColumnOnly) {
  for (const std::string row :
       {"Total,0.1,2.56,7", "Mean,0.7,9,7", "Total,7,7,99.9", "Mean,1,1,33",
        "Total,2,1.9,100\nMean,0.67,0.63,33.3", "Total,2,1.9,100\nMax,3,2.9,90", ",2,1.9,100"}) {
    EXPECT_THAT(get_error_message(fmt::format("model,r_O,r_P,p0\n{}{}", records, row)),
                HasSubstr("sums up"))
        << row;
  }
  EXPECT_THAT(get_error_message("state,r_O,r_P\na,1.24,1\nb,-0.2,2\nc,-1,4\nTotal,0.0,50\n"),
              HasSubstr("its r_O is about"));
  EXPECT_THAT(get_error_message("id,r_O,r_P\n1,1,2\n2,3,4\nTotal,4,6\n"),
              HasSubstr("row 4, column id"));
  EXPECT_THAT(get_error_message("state,r_O,r_P,p0\nTotal,2,1.9,100\n" + records),
              HasSubstr("row 2"));
}

TEST(SummaryRow, AStateMayHaveSuchAName) {
  for (const std::string& text :
       {clean_table + "mean,-2,-3,10\n", clean_table + "total,1,1,10\n",
        clean_table + "total recall,2,1.9,100\n",
        std::string("state,r_O,r_P,p0\nkind,1,0,1\ncalm,2,0,1\nmean,-3,0,1\n"),
        std::string("state,r_O,r_P\na,1200,1\nb,1210,2\nc,1190,3\naverage,1207,9\n"),
        std::string("state,r_O,r_P,p0\nkind,1,2,1\nmean,-3,0,1\n")}) {
    EXPECT_THAT(get_error_message(text), StartsWith("accepted")) << text;
  }
}

TEST(QuotationMarks, StrayOnesDoNotJoinRows) {
  EXPECT_EQ(summarise_game("state\tr_O\tr_P\n\"a\t1\t2\nb\"\t3\t4\nc\t5\t6\n"),
            "\"a|b\"|c|[1, 3, 5][2, 4, 6][1, 1, 1]");
  for (const char* text : {"state,r_O,r_P\n\"a,1,2\nb\",3,4\nc,5,6\n",
                           "state;r_O;r_P\r\n\"a;1;2\r\nb;3;4\r\nc\";5;6\r\n",
                           "state,r_O,r_P,note\na,1,2,\"\nb,3,4,\"\nc,5,6,x\n",
                           "state,r_O,r_P,\"note\na,1,2,x\"\nb,3,4,y\n"}) {
    EXPECT_THAT(get_error_message(text), HasSubstr("a quotation mark opens")) << text;
  }
}

TEST(QuotationMarks, ACellOfProseMayHaveSeveralLines) {
  EXPECT_EQ(summarise_game(
                "state,r_O,r_P,text\n\"a\nb\",1,2,\"Well, yes, no, so\nthen, 1, 2\"\nc,3,4,x\n"),
            "a\nb|c|[1, 3][2, 4][1, 1]");
}

TEST(TableSummary, NamesTheColumnsThatWereRead) {
  const TableSummary table =
      read_text(",elo,note,R_P\na,1,x,2\nb,3,y,4\n", {.owner = "elo / 400"}).summary;
  EXPECT_EQ(table.state_count, 2);
  EXPECT_THAT(table.columns, ElementsAre("column 1", "elo", "R_P"));
  EXPECT_EQ(table.name, "column 1");
  EXPECT_EQ(table.owner, "elo / 400");
  EXPECT_EQ(table.public_reward, "R_P");
  EXPECT_FALSE(table.initial);
}

}  // namespace
}  // namespace trilemma
