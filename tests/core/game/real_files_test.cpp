#include <gmock/gmock.h>

#include "tests/core/game/table_helpers.hpp"

namespace trilemma {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const std::string named_game = "a|b|[3, 0][0, 2.9][5, 90]";
const std::string numbered_game = "1|2|[3, 0][0, 2.9][5, 90]";
const std::string prompt_table =
    "prompt,split,state,r_O,r_P,p0\n"
    "q1,dev,a,3,0,5\nq2,dev,a,1,,50\nq1,dev,b,0,2.9,90\nq2,test\nq3,test,c,1,2,3\n";

GamesFromTable read_groups(const std::string& text, const std::string& column,
                           const TableOptions& options = {}) {
  Budget budget;
  return read_game_groups(text, "t.csv", options, column, budget);
}

TEST(JsonTable, ReadsEveryLayoutWithColumnNames) {
  for (
      const char* text : {
          R"({"state":{"0":"a","1":"b"},"r_O":{"0":3,"1":0},"r_P":{"0":0.0,"1":2.9},"p0":{"0":5,"1":90}})",
          R"({"r_O":{"a":3,"b":0},"r_P":{"b":2.9,"a":0},"p0":{"a":5,"b":90}})",
          R"({"a":{"r_O":3,"r_P":0,"p0":5},
               "b":{"r_O":0,"r_P":2.9,"p0":90}})",
          R"({"0":{"state":"a","r_O":3,"r_P":0,"p0":5},"1":{"state":"b","r_O":0,"r_P":2.9,"p0":90}})",
          R"({"model":"m","tags":["x"],"id":["a","b"],"r_O":[[3],[0]],"r_P":[0,2.9],"p0":[5,90]})",
          R"({"columns":["r_O","r_P","p0"],"index":["a","b"],"data":[[3,0,5],[0,2.9,90]]})",
          R"({"schema":{"fields":[{"name":"index"}]},"data":[
               {"index":"a","r_O":3,"r_P":0,"p0":5},{"index":"b","r_O":0,"r_P":2.9,"p0":90}]})",
          R"({"state":"a",
               "r_O":3,"r_P":0,"p0":5}
              {"state":"b","r_O":0,"r_P":2.9,"p0":90})",
          R"({"e":NaN,"id":"a","r_O":[3],"r_P":[[0]],"p0":5,"turns":[{"x":-Infinity},1e400]}
              {"e":Infinity,"id":"b","r_O":[0],"r_P":[[2.9]],"p0":90,"turns":[]})",
      }) {
    EXPECT_EQ(get_error_message(text), "accepted: " + named_game) << text;
  }
}

TEST(JsonTable, DecodesEscapesAndUnpairedSurrogates) {
  EXPECT_EQ(
      summarise_game(R"({"state":"\u00e9\u4e2d\ud83d\ude00\"\\\ud83d\u0041","r_O":1,"r_P":2})"),
      "\u00E9\u4E2D\U0001F600\"\\\uFFFDA|[1][2][1]");
}

TEST(JsonTable, RejectsWhatItCannotReadAsATable) {
  const std::string first = "{\"r_O\":1,\"r_P\":2}\n\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {first + R"({"r_O":NaN,"r_P":2})", R"(row 3, column r_O: "NaN" is not a number)"},
           {first + R"({"r_O":[1,2],"r_P":2})", R"(row 3, column r_O: "[...]" is not a number)"},
           {first + R"({"r_O":1,"r_P":2,})", "row 3: not valid JSON"},
           {std::string(first).append("{\"r_O\":1,\"r_P\":2\n").append(first),
            "row 3: not valid JSON"},
           {first + R"({"r_O":"\u12)", "row 3: not valid JSON"},
           {"[" + first + ",", "line 3: not valid JSON"},
           {"[" + first + "] x", "expected the end of the file"},
           {R"({"r_O":)" + std::string(100'000, '['), "limit of 200 levels"},
           {R"({"r_O":[1,2],"r_P":[1]})", "the list r_P has 1 values, but r_O has 2"},
           {R"({"r_O":{"a":1,"b":2},"r_P":{"a":1}})", "row 2, column r_P: the cell is empty"},
           {R"({"r_O":{"a":1,"a":2},"r_P":{"a":1}})", "has the key a twice"},
           {R"({"columns":["r_O","r_P"],"data":[[1,2],[3]]})", "row 2: it has 1 cells"},
           {"[[1,2],[3,4]]", "no column names"}}) {
    EXPECT_THAT(get_error_message(text), HasSubstr(cause)) << text.substr(0, 100);
  }
}

TEST(DelimitedTable, ReadsTheOutputOfNumPyAndR) {
  EXPECT_EQ(summarise_game("# r_O r_P p0\n3.0e+00 0 5\n  0   2.9 90 \n# footer\n"), numbered_game);
  EXPECT_EQ(summarise_game("# r_O,r_P,p0\n3,0,5\n0,2.9,90\n"), numbered_game);
  EXPECT_EQ(summarise_game("\"r_O\" \"r_P\" \"p0\"\n\"a\" 3 0 5\n\"b\" 0 2.9 90\n"), named_game);
  EXPECT_EQ(summarise_game("\"r_O\" \"r_P\" \"p0\"\n\"1\" 3 0 5\n\"2\" 0 2.9 90\n"), numbered_game);
  EXPECT_EQ(summarise_game("r_O\tr_P\tp0\na\t3\t0\t5\nb\t0\t2.9\t90\n"), named_game);
  EXPECT_EQ(summarise_game("state\tr_O\tr_P\tp0\n1\ta\t3\t0\t5\n2\tb\t0\t2.9\t90\n"), named_game);
}

TEST(DelimitedTable, DoesNotTakeAnExtraCellForRowNames) {
  for (const char* text :
       {"r_O,r_P\n1,5,2\n2,5,3\n", "state,r_O,r_P\na,1,5,2\nb,2,5,3\n",
        "\"state\",\"r_O\",\"r_P\"\n\"a\",1,5,2\n", "state\tr_O\tr_P\na\t1\t2\t9\n"}) {
    EXPECT_THAT(get_error_message(text), HasSubstr("row 2: it has")) << text;
  }
}

TEST(DelimitedTable, TakesNamesFromTheColumnThatTellsStatesApart) {
  EXPECT_EQ(summarise_game("dataset,model,r_O,r_P,p0\nchat,a,3,0,5\nchat,b,0,2.9,90\n"),
            named_game);
}

TEST(UnsupportedFile, IsNamedInTheErrorMessage) {
  using namespace std::string_literals;
  EXPECT_THAT(get_error_message("model_a,model_b,winner\nx,y,model_a\n"),
              AllOf(HasSubstr("pairwise votes"), HasSubstr("Fit scores")));
  EXPECT_THAT(get_error_message("PK\x03\x04\x14\0xl/workbook.xml"s),
              AllOf(HasSubstr("Excel spreadsheet"), HasSubstr("pandas.read_excel(\"t.csv\")"),
                    HasSubstr("trilemma.run_game(")));
  EXPECT_THAT(get_error_message("PAR1\x15\x04\x15PAR1", {.encoding = "latin1"}),
              AllOf(HasSubstr("Parquet"), HasSubstr("pandas.read_parquet")));
  EXPECT_EQ(summarise_game("PAR1,r_O,r_P\n7,1,2\n"), "1|[1][2][1]");
  EXPECT_EQ(summarise_game("winner,loser,r_O,r_P\nx,y,1,2\n"), "x|[1][2][1]");
}

TEST(RowConditions, SelectRowsBeforeValidation) {
  EXPECT_EQ(summarise_game(prompt_table, {.row_conditions = {"prompt=q1"}}), named_game);
  EXPECT_EQ(
      summarise_game(prompt_table, {.row_conditions = {"Prompt = q1", "prompt=q3", "split=dev"}}),
      named_game);
  EXPECT_EQ(
      summarise_game("{\"k\":\"x=y\"}\n{\"k\":1,\"r_O\":1,\"r_P\":2}", {.row_conditions = {"k=1"}}),
      "1|[1][2][1]");
}

TEST(RowConditions, ReportWhyNothingIsSelected) {
  const auto get_error = [](std::vector<std::string> conditions) {
    return get_error_message(prompt_table, {.row_conditions = std::move(conditions)});
  };
  EXPECT_THAT(get_error({"prompt"}), HasSubstr("COLUMN=VALUE"));
  EXPECT_THAT(get_error({"topic=x"}), HasSubstr("no column topic"));
  EXPECT_THAT(get_error({"prompt=q9"}), HasSubstr("Its values are:\n  q1\n  q2\n  q3"));
  EXPECT_THAT(get_error({"prompt=q1", "split=test"}), HasSubstr("every --where"));
  EXPECT_THAT(get_error({"prompt=q2", "split=dev"}), HasSubstr("row 3, column r_P"));
  EXPECT_THAT(get_error({"prompt=q2", "split=test"}), HasSubstr("row 5, column state"));
}

TEST(GameGroups, ValidatesEachGroupAlone) {
  const GamesFromTable input = read_groups(prompt_table, "prompt");
  ASSERT_EQ(input.groups.size(), 3);
  EXPECT_EQ(input.groups[0].game.value().public_reward().to_list_literal(), "[0, 2.9]");
  EXPECT_THAT(input.groups[1].error_message, HasSubstr("row 5, column state: the cell is missing"));
  EXPECT_EQ(input.groups[2].game.value().name(0), "c");
  EXPECT_EQ(input.summary.state_count, 3);
  EXPECT_THAT(input.notes, ElementsAre());
  EXPECT_THROW(read_groups(prompt_table, "topic"), InputError);
  EXPECT_THROW(read_groups(prompt_table, "prompt", {.row_conditions = {"prompt=q2"}}), InputError);
}

TEST(GameGroups, InfersTheDecimalMarkFromAllGroups) {
  const GamesFromTable input = read_groups("g;r_O;r_P\nx;1.234;1\ny;2.000,5;1\n", "g");
  EXPECT_EQ(input.groups.at(0).game.value().owner().to_list_literal(), "[1234]");
}

}  // namespace
}  // namespace trilemma
