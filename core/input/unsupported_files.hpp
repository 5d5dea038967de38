#pragma once

#include <string>
#include <string_view>

#include "core/input/table.hpp"

namespace trilemma {

/// Throws InputError if `bytes` start with the signature of a spreadsheet, a Parquet file or
/// another binary format. The message names the format, and shows how to read it in Python.
void reject_binary_file(std::string_view bytes, const std::string& source);

/// For a table without a numeric reward: throws InputError if its header is that of pairwise votes.
void reject_vote_table(const Table& table);

}  // namespace trilemma
