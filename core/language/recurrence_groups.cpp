#include "core/language/recurrence_groups.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/language/lowering.hpp"

namespace trilemma {
namespace {

/// The middle of a chained comparison is shared, so each expression is visited only once.
template <typename Visit>
void visit_free_names(const syntax::Expr& expr, std::vector<std::string_view>& bound_names,
                      std::set<const syntax::Expr*>& visited, const Visit& visit) {
  using Form = syntax::Expr::Form;
  if (!visited.insert(&expr).second) return;
  const auto visit_name = [&](const syntax::Expr& name, bool is_callee) {
    if (std::ranges::count(bound_names, name.text) == 0) visit(name.text, is_callee);
  };
  if (expr.form == Form::name) return visit_name(expr, false);
  for (std::size_t i = 0; i < expr.parts.size(); ++i) {
    const syntax::Expr& part = *expr.parts[i];
    const bool is_body = expr.form >= Form::tabulate && i + 1 == expr.parts.size();
    if (is_body) bound_names.push_back(expr.text);
    if (expr.form == Form::call && i == 0 && part.form == Form::name) {
      visit_name(part, true);
    } else {
      visit_free_names(part, bound_names, visited, visit);
    }
    if (is_body) bound_names.pop_back();
  }
}

template <typename Visit>
void visit_step_names(const syntax::Expr& step, const Visit& visit) {
  std::vector<std::string_view> bound_names{"t"};
  std::set<const syntax::Expr*> visited;
  visit_free_names(step, bound_names, visited, visit);
}

}  // namespace

bool calls_sample(const syntax::Expr& expr) {
  bool is_found = false;
  visit_step_names(expr, [&](const std::string& name, bool is_callee) {
    is_found = is_found || (is_callee && name == "sample");
  });
  return is_found;
}

std::vector<std::size_t> group_recurrences(const std::vector<const syntax::Line*>& lines,
                                           bool is_sample_builtin) {
  std::map<std::string_view, std::size_t> indices;
  for (std::size_t i = 0; i < lines.size(); ++i)
    indices.emplace(lines[i]->names[0].get_raw_text(), i);
  std::vector<std::size_t> groups(lines.size());
  std::iota(groups.begin(), groups.end(), 0);
  std::vector<bool> is_random(lines.size());
  const auto join_groups = [&](std::size_t first, std::size_t second) {
    if (first == second) return;
    const auto [earlier, later] = std::minmax(first, second);
    is_random[later] = is_random[later] || is_random[earlier];
    std::ranges::replace(groups, earlier, later);
  };
  for (std::size_t i = 0; i < lines.size(); ++i) {
    if (is_sample_builtin && calls_sample(*lines[i]->value)) is_random[groups[i]] = true;
  }
  // Joining a group can make it random, and so affect a statement that was already examined.
  for (std::vector<std::size_t> previous; previous != groups;) {
    previous = groups;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      visit_step_names(*lines[i]->value, [&](const std::string& name, bool is_callee) {
        const auto match = indices.find(name);
        if (match == indices.end() || (is_callee && Lowering::is_builtin(name))) return;
        const std::size_t group = groups[match->second];
        if (group > i || is_random[group]) join_groups(groups[i], group);
      });
    }
  }
  return groups;
}

}  // namespace trilemma
