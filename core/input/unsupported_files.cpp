#include "core/input/unsupported_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/diagnostics/display_text.hpp"
#include "core/input/label_words.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

struct BinaryFormat {
  std::string_view signature;
  /// Text that the file must also contain, for formats that share a container.
  std::string_view marker;
  std::string_view description;
  std::string_view python_reader;
};

/// The first match applies.
constexpr std::array<BinaryFormat, 15> binary_formats{{
    {"PK\x03\x04", "xl/", "an Excel spreadsheet", "pandas.read_excel"},
    {"PK\x03\x04", "opendocument.spreadsheet", "an OpenDocument spreadsheet", "pandas.read_excel"},
    {"PK\x03\x04", ".npy", "a NumPy archive", "numpy.load"},
    {"PK\x03\x04", "", "a ZIP archive or a spreadsheet", "pandas.read_excel"},
    {"\xD0\xCF\x11\xE0", "", "an Excel 97-2003 or encrypted spreadsheet", "pandas.read_excel"},
    {"PAR1", "", "a Parquet file", "pandas.read_parquet"},
    {"ARROW1", "", "an Arrow or Feather file", "pandas.read_feather"},
    {"\x93NUMPY", "", "a NumPy array", "numpy.load"},
    {"\x89HDF", "", "an HDF5 file", "pandas.read_hdf"},
    {"\x80\x04\x95", "", "a Python pickle", "pandas.read_pickle"},
    {"\x80\x05\x95", "", "a Python pickle", "pandas.read_pickle"},
    {"\x1F\x8B", "", "compressed with gzip", "pandas.read_csv"},
    {"\x28\xB5\x2F\xFD", "", "compressed with Zstandard", "pandas.read_csv"},
    {"\xFD\x37zXZ", "", "compressed with xz", "pandas.read_csv"},
    {"BZh9", "1AY&SY", "compressed with bzip2", "pandas.read_csv"},
}};

bool has_format(std::string_view bytes, const BinaryFormat& format) {
  if (!bytes.starts_with(format.signature) || bytes.find(format.marker) == std::string_view::npos)
    return false;
  // A text table may start with a column called PAR1.
  const auto is_binary = [](unsigned char c) { return c < '\t'; };
  const auto is_letter_or_digit = [](char c) { return c >= '0' && c <= 'z'; };
  return !std::ranges::all_of(format.signature, is_letter_or_digit) ||
         bytes.ends_with(format.signature) || std::ranges::any_of(bytes, is_binary);
}

/// Each row lists normalised headers that together mean one comparison in each record.
constexpr std::array<std::array<std::string_view, 3>, 3> vote_headers{{
    {" modela model1 responsea response1 answera answer1 systema system1 playera player1 a left ",
     " modelb model2 responseb response2 answerb answer2 systemb system2 playerb player2 b right ",
     " winner winnermodela vote votes preference preferred choice outcome result label "},
    {" winner ", " loser ", " loser "},
    {" chosen ", " rejected ", " rejected "},
}};

}  // namespace

void reject_binary_file(std::string_view bytes, const std::string& source) {
  for (const BinaryFormat& format : binary_formats) {
    if (!has_format(bytes, format)) continue;
    std::string quoted_path;
    for (const char c : replace_control_characters(source, ""))
      quoted_path += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    throw InputError(fmt::format(
        "{} is {}, not a text table. Save it as CSV, or pass it through Python:\n"
        "  import {}, trilemma\n"
        "  scores = {}(\"{}\")\n"
        "  game = trilemma.run_game(r_O=scores[\"judge\"], r_P=scores[\"crowd\"], K=8, M=8, "
        "rounds=20)\n"
        "where judge and crowd are your columns of scores",
        source, format.description, format.python_reader.substr(0, format.python_reader.find('.')),
        format.python_reader, quoted_path));
  }
}

void reject_vote_table(const Table& table) {
  const auto has_column = [&](std::string_view names) {
    return std::ranges::any_of(table.header, [&](const std::string& header) {
      return !header.empty() && contains_word(names, normalise_column_name(header));
    });
  };
  // The list of columns is more useful if some of them may be scores.
  const auto may_be_score = [](const std::string& header) {
    return std::ranges::any_of(split_label(header), [](const std::string& word) {
      return contains_word(" score scores reward rewards rating elo ", word);
    });
  };
  if (std::ranges::any_of(table.header, may_be_score)) return;
  for (const auto& headers : vote_headers) {
    if (!std::ranges::all_of(headers, has_column)) continue;
    throw InputError(fmt::format(
        "{} holds pairwise votes, but a game needs one row of scores for each state. Fit scores to "
        "the votes first, for example with a Bradley-Terry model, whose coefficients are rewards",
        table.source));
  }
}

}  // namespace trilemma
