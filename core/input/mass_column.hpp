#pragma once

#include <cstddef>
#include <set>

#include "core/input/table.hpp"

namespace trilemma {

/// For a table in which no mass column was found: throws InputError if a column outside
/// `used_columns` is numeric and has a header that usually means a mass, such as "prior".
void reject_unread_mass_column(const Table& table, const std::set<std::size_t>& used_columns);

}  // namespace trilemma
