#include "certificates/coq/long_lists.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace trilemma::coq {
namespace {

CoqTerm write_list_tree(std::span<const CoqTerm> entries) {
  const auto is_first = [&](const CoqTerm& entry) { return entry.text == entries.front().text; };
  if (std::ranges::all_of(entries, is_first)) {
    return make_application("LongLists.repeat_ok",
                            {{fmt::format("{}", entries.size())}, entries.front()});
  }
  const std::size_t middle = entries.size() / 2;
  return make_application("LongLists.append_ok", {write_list_tree(entries.first(middle)),
                                                  write_list_tree(entries.subspan(middle))});
}

}  // namespace

CoqTerm write_long_list(const std::vector<CoqTerm>& entries) {
  return make_application("LongLists.entries_ok", {write_list_tree(entries)});
}

}  // namespace trilemma::coq
