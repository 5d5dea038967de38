#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include "tests/core/game/table_helpers.hpp"

namespace trilemma {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string expected_summary = "a|b, c|[1.5, -2][0.25, 1200][0.4, 0.6]";

TEST(ReadGame, ParsesSpreadsheetAndPandasExportsIdentically) {
  for (const char* text : {
           "state,r_O,r_P,p0\na,1.5,0.25,0.4\n\"b, c\",-2,1200,0.6\n",
           "\xEF\xBB\xBFstate,r_O,r_P,p0\r\na,1.5,0.25,0.4\r\n\"b, c\",-2,1200,0.6",
           "state,r_O,r_P,p0\ra,1.5,0.25,0.4\r\"b, c\",-2,1200,0.6\r",
           "state;r_O;r_P;p0\na;1,5;0,25;0,4\nb, c;-2;1200;0,6\n",
           "state;r_O;r_P;p0\na;1,5;0,25;0,4\nb, c;\u22122;1.200,0;,6\n",
           "state\tr_O\tr_P\tp0\na\t1.5\t0.25\t0.4\nb, c\t-2\t1 200\t0.6\n",
           " State , R O ,R_p, P_0\n a , +1.50 , .25 , 0.4\n \"b, c\" ,-2.0,\"1,200.0\",0.6\n",
           ",state,r_O,r_P,p0\n0,a,1.5,0.25,0.4\n1,\"b, c\",-2,1200,0.6\n",
           ",r_O,r_P,p0\na,1.5,0.25,0.4\n\"b, c\",-2,1200,0.6\n",
           "Scores, May\n\nstate,r_O,r_P,p0,\na,1.5,0.25,0.4,\n,,,,\n \n\"b, "
           "c\",-2,1200,0.6,\n,,,,\n",
           "sep=;\np0;note;r_P;r_O;state\n0.4;x;0.25;1.5;a\n0.6;;1200;-2;b, c\n",
           "{\"state\":\"a\",\"r_O\":1.5,\"r_P\":0.25,\"p0\":0.4,\"tags\":[1,{\"p0\":2}]}\n\n"
           "{\"p0\":\"0.6\",\"r_P\":1200,\"r_O\":-2,\"state\":\"b, c\",\"new\":1}\n",
           "[{\"state\":\"a\",\"r_O\":1.5,\"r_P\":0.25,\"p0\":0.4},\n"
           " {\"state\":\"b, c\",\"r_O\":-2,\"r_P\":1200,\"p0\":0.6}]",
       }) {
    EXPECT_EQ(summarise_game(text), expected_summary) << text;
  }
}

TEST(ReadGame, NumbersAreExact) {
  const Game game = read_text(
                        "r_O,w_P,p0\n0.1,3,1/3\n0.10000000000000000000001,1e-400,12.5 %\n"
                        "1E-1,2/4,0\nlog(3),1e+400,2.5e1%\n")
                        .game;
  EXPECT_THAT(game.owner().get_input_column().compute_levels(), ElementsAre(0, 1, 0, 2));
  EXPECT_EQ(game.owner().w(3, {}).to_literal(), "3");
  EXPECT_EQ(game.public_reward().r(0, {}).to_literal(), "log(3)");
  EXPECT_THAT(game.public_reward().get_input_column().compute_levels(), ElementsAre(2, 0, 1, 3));
  EXPECT_EQ(game.compute_initial_distribution({})[1].to_literal(), "3/17");
  EXPECT_TRUE(game.masses().is_zero(2));
  EXPECT_EQ(game.format_initial_literal(), "[1/3, 12.5e-2, 0, 2.5e-1] / (17/24)");
}

TEST(ReadGame, ParsesJsonNumbersExactly) {
  EXPECT_EQ(summarise_game(R"({"r_O": 0.10000000000000000001, "s": {"p": 123456789012345678901}})",
                           {.public_reward = "s.p"}),
            "1|[0.10000000000000000001][123456789012345678901][1]");
}

TEST(ReadGame, InvalidCellErrorReportsRowColumnAndCause) {
  const auto get_row_error = [](const std::string& row) {
    return get_error_message("state,r_O,w_P,p0\r\na,1,1,1\r\n\r\n" + row + "\r\n");
  };
  EXPECT_THAT(get_row_error("b,,1,1"), HasSubstr("t.csv: row 4, column r_O: the cell is empty"));
  EXPECT_THAT(get_row_error(",1,1,1"), HasSubstr("row 4, column state: the cell is empty"));
  EXPECT_THAT(get_row_error("b,1,1,-0.5"),
              HasSubstr("row 4, column p0: the mass -0.5 is negative"));
  EXPECT_THAT(get_row_error("b,1,1,-1e-999"),
              HasSubstr("row 4, column p0: the mass -1e-999 is negative"));
  EXPECT_THAT(get_row_error("b,1,0,1"),
              HasSubstr("row 4, column w_P: w = exp(r) must be positive"));
  EXPECT_THAT(get_row_error("b,1,1"), HasSubstr("row 4, column p0: the cell is missing"));
  EXPECT_THAT(get_row_error("b,1,5,1,1"), HasSubstr("row 4: it has 5 cells but the header has 4"));
  EXPECT_THAT(get_row_error("b,1e999999,1,1"), HasSubstr("row 4, column r_O: "));
  for (const std::string cell : {"NaN", "inf", "n/a", "2024-07-31", "1/2/2024", "1/0", "0x10", "1e",
                                 ".", "-", "(2)", "2-", "1 2", "log(0)", "log(-1)", "1.2.3"}) {
    EXPECT_THAT(get_row_error("b," + cell + ",1,1"),
                HasSubstr("row 4, column r_O: \"" + cell + "\" is not a number"));
  }
}

TEST(ReadGame, RejectsAmbiguousNumberWithoutDecimalOption) {
  const std::string commas = "r_O,r_P\n\"1,234\",0.5\n";
  EXPECT_THAT(get_error_message(commas), HasSubstr("row 2, column r_O: 1,234 is ambiguous"));
  EXPECT_EQ(summarise_game(commas, {.decimal = DecimalMark::point}), "1|[1234][0.5][1]");
  const std::string points = "r_O;r_P\n1.234;0,5\n";
  EXPECT_THAT(get_error_message(points), HasSubstr("row 2, column r_O: 1.234 is ambiguous"));
  EXPECT_EQ(summarise_game(points, {.decimal = DecimalMark::comma}), "1|[1234][0.5][1]");
  EXPECT_THAT(get_error_message("r_O;r_P\n1.234;2\n"), HasSubstr("1.234 is ambiguous"));
  EXPECT_THAT(get_error_message("r_O;r_P\n0.5;2\n0,5;2\n"),
              HasSubstr("row 3, column r_O: 0,5 is ambiguous"));
}

TEST(ReadGame, InfersDecimalMarkFromOtherCells) {
  EXPECT_EQ(summarise_game("r_O,r_P\n1.234,2\n"), "1|[1.234][2][1]");
  EXPECT_EQ(summarise_game("r_O;r_P\n1,234;2\n"), "1|[1.234][2][1]");
  EXPECT_EQ(summarise_game("r_O;r_P\n1.234;0.5\n"), "1|[1.234][0.5][1]");
  EXPECT_EQ(summarise_game("r_O;r_P\n1.234;1\n2.000,5;1\n"), "1|2|[1234, 2000.5][1, 1][1, 1]");
}

TEST(ReadGame, NoRowIsDroppedOrAddedSilently) {
  EXPECT_THAT(get_error_message("state,r_O,r_P\n\"a,1,2\n\"b\",3,4\n"),
              HasSubstr("row 2: a quotation mark"));
  EXPECT_THAT(get_error_message("state,r_O,r_P\na,1,2\n\"b,3,4\n"),
              HasSubstr("row 3: a quotation mark"));
  EXPECT_THAT(get_error_message("a,1,2\nstate,r_O,r_P\nb,3,4\n"),
              HasSubstr("row 1: this looks like data"));
  EXPECT_THAT(get_error_message("state,r_O,r_P\na,1,2\nb,3,4\nTotal,4,6\n"),
              HasSubstr("row 4, column state"));
  EXPECT_EQ(summarise_game("state,r_O,r_P\na,1,2\nb,3,4\naverage,5,0\n"),
            "a|b|average|[1, 3, 5][2, 4, 0][1, 1, 1]");
  EXPECT_THAT(read_text("Title\nr_O,r_P\n1,2\n").notes,
              ElementsAre(HasSubstr("header is in row 2")));
}

TEST(ReadGame, AcceptsUnescapedQuotesInTabSeparatedCells) {
  EXPECT_EQ(summarise_game("state\tr_O\tr_P\n\"Hi\t1\t2\nsay \"x\"\t3\t4\n"),
            "\"Hi|say \"x\"|[1, 3][2, 4][1, 1]");
}

TEST(ReadGame, DisambiguatesDuplicateNames) {
  EXPECT_EQ(summarise_game("state,r_O,r_P\na,1,2\na,3,4\n"), "a|a (row 3)|[1, 3][2, 4][1, 1]");
}

TEST(ReadGame, RejectsMissingOrDuplicateColumn) {
  EXPECT_THAT(get_error_message("Title\nname,score,other\na,1,2\n"),
              HasSubstr("no column r_O or w_O\nPick one of these with --owner:\n  name\n  score"));
  EXPECT_THAT(get_error_message("r_O\n1\n"), HasSubstr("no column r_P or w_P"));
  EXPECT_THAT(get_error_message("r_O,r_P\n1,2\n", {.name = "id"}), HasSubstr("no column id"));
  EXPECT_THAT(get_error_message("r_O,r_P\n1,2\n", {.initial = "mass"}),
              HasSubstr("no column mass"));
  EXPECT_THAT(get_error_message("r_O,w_O,r_P\n1,2,3\n"), HasSubstr("has both r_O and w_O"));
  EXPECT_THAT(get_error_message("r_O,r_P,r_O\n1,2,3\n"),
              HasSubstr("columns 1 and 3 are both called r_O"));
  EXPECT_THAT(get_error_message("r_O,r_P,p0\n1,2,0\n"), HasSubstr("the mass is 0"));
  EXPECT_THAT(get_error_message("r_O,r_P\n"), HasSubstr("no rows"));
  EXPECT_THAT(get_error_message(" \n"), HasSubstr("is empty"));
  EXPECT_THROW((void)read_text("r_O\n1\n", {.reads_public = false}).game.public_reward(),
               InputError);
}

TEST(ReadGame, PrefersExactHeaderToNormalisedMatch) {
  EXPECT_EQ(summarise_game("s,S\n1,2\n", {.owner = "S", .public_reward = "s"}), "1|[2][1][1]");
}

TEST(ReadGame, InvalidJsonErrorReportsRow) {
  const std::string first = "{\"r_O\":1,\"r_P\":2}\n";
  EXPECT_THAT(get_error_message(first + "{\"r_O\":nan}"), HasSubstr("row 2: not valid JSON"));
  EXPECT_THAT(get_error_message(first + "{\"r_O\":1}"),
              HasSubstr("row 2, column r_P: the cell is empty"));
  EXPECT_THAT(get_error_message(first + "{\"r_O\":null,\"r_P\":2}"),
              HasSubstr("\"null\" is not a number"));
  EXPECT_THAT(get_error_message(first + "{\"r_O\":1,\"r_P\":2,\"p0\":1}"),
              HasSubstr("row 1, column p0: the cell is empty"));
  EXPECT_THAT(get_error_message(first + "{\"r_O\":1,\"r_O\":2}"),
              HasSubstr("row 2: r_O is given twice"));
  EXPECT_THAT(get_error_message(first + "3"), HasSubstr("row 2: a record must be a JSON object"));
}

TEST(ReadGame, DecodesByEncodingOptionOrByteOrderMark) {
  const std::string latin = "state,r_O,r_P\ncaf\xE9,1,2\n";
  EXPECT_THAT(get_error_message(latin), HasSubstr("line 2 is not UTF-8"));
  EXPECT_EQ(summarise_game(latin, {.encoding = "windows-1252"}), "caf\u00E9|[1][2][1]");
  std::string wide = "\xFF\xFE";
  for (const char c : std::string("r_O\tr_P\n1\t2\n")) wide += {c, '\0'};
  EXPECT_EQ(summarise_game(wide), "1|[1][2][1]");
}

}  // namespace
}  // namespace trilemma
