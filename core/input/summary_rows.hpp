#pragma once

#include <cstddef>
#include <map>
#include <set>

#include "core/input/column.hpp"
#include "core/input/table.hpp"

namespace trilemma {

/// Throws InputError at a row that is labelled as a total or a mean, and whose `numbers` are about
/// the sum or the mean of the other rows. A mean may be weighted by one of `mass_columns`.
void reject_summary_rows(const Table& table, const std::map<std::size_t, Column>& numbers,
                         const std::set<std::size_t>& mass_columns);

}  // namespace trilemma
