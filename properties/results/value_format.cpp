#include "properties/results/value_format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace trilemma {
namespace {

constexpr std::size_t max_exact_length = 14;
constexpr std::size_t max_entries = 12;
constexpr long min_counted_run = 6;

std::string format_ordinal(std::size_t index) {
  const std::size_t n = index + 1;
  const bool has_special_suffix = n % 10 >= 1 && n % 10 <= 3 && n % 100 / 10 != 1;
  return fmt::format("{}{}", n,
                     has_special_suffix ? std::array{"st", "nd", "rd"}[n % 10 - 1] : "th");
}

std::string format_decimal(const Real& x, int digits) {
  const Bits required_bits{7L * digits / 2};
  const Interval range = x.with_precision(required_bits + 32).get_enclosure();
  if (!range.is_accurate_to(required_bits))
    return fmt::format("{}..{}", range.lo_decimal(digits), range.hi_decimal(digits));
  std::string text(static_cast<std::size_t>(digits) + 40, '\0');
  text.resize(static_cast<std::size_t>(
      mpfr_snprintf(text.data(), text.size(), "%.*RNg", digits, range.lo())));
  return text;
}

std::string format_number(const Real& x, int digits) {
  if (x.is_infinity()) return "inf";
  if (!x.has_value()) return x.is_undefined() ? "no value" : "unknown";
  if (x.get_mpq() != nullptr && x.to_literal().size() <= max_exact_length) return x.to_literal();
  return format_decimal(x, digits);
}

}  // namespace

std::string format_value(const Value& value, Type type, int digits) {
  std::vector<std::string> entries;
  if (const auto* truth = std::get_if<Truth>(&value)) {
    return truth->is_true()
               ? "true"
               : (truth->is_false() ? "false" : (truth->is_undefined() ? "no value" : "unknown"));
  }
  if (const auto* number = std::get_if<Real>(&value)) {
    const auto state = type == Type::state ? number->to_long() : std::nullopt;
    return state ? format_ordinal(static_cast<std::size_t>(*state)) + " state"
                 : format_number(*number, digits);
  }
  if (const auto* function = std::get_if<Function>(&value)) {
    for (const Real& entry : *function) entries.push_back(format_number(entry, digits));
    return format_list(entries, digits > 4 ? function->size() : max_entries);
  }
  const auto& set = std::get<StateSet>(value);
  if (!set.definedness.is_true()) return format_value(set.definedness, Type::formula);
  for (std::size_t x = 0; x < set.members.size(); ++x) {
    if (set.members[x]) entries.push_back(format_ordinal(x));
  }
  const std::string list = format_list(entries, digits > 4 ? entries.size() : max_entries);
  return entries.empty() ? "empty" : "{" + list.substr(1, list.size() - 2) + "}";
}

std::string format_element(const Graph& graph, Domain domain, std::size_t index) {
  return format_ordinal(index) +
         (domain == 0 ? " state" : " element of " + graph.domain_names[domain]);
}

int count_distinguishing_digits(const Value& a, const Value& b) {
  const auto get_entries = [](const Value& value) {
    if (const auto* number = std::get_if<Real>(&value)) return Function{*number};
    return std::holds_alternative<Function>(value) ? std::get<Function>(value) : Function();
  };
  const Function left = get_entries(a);
  const Function right = get_entries(b);
  double max_gap = 0;
  for (std::size_t x = 0; x < left.size(); ++x) {
    const double gap = (abs(left[x] - right[x]) / (abs(left[x]) + abs(right[x]))).to_double();
    if (equal(left[x], right[x]).is_false() && gap > max_gap) max_gap = gap;
  }
  return max_gap > 0 ? std::clamp(static_cast<int>(2 - std::log10(max_gap)), 4, 80) : 4;
}

std::string format_comparison_side(const Value& value, Type type, int digits) {
  std::string text = format_value(value, type, digits);
  if (type != Type::number || text.find('/') == std::string::npos) return text;
  return fmt::format("{} = {}", text, format_decimal(std::get<Real>(value), digits));
}

std::string format_list(const std::vector<std::string>& entries, std::size_t max_count) {
  std::vector<std::string> items;
  auto next = entries.begin();
  while (next != entries.end() && items.size() < max_count) {
    const auto run_length = std::find_if(next, entries.end(),
                                         [&](const std::string& entry) { return entry != *next; }) -
                            next;
    const bool is_counted = run_length >= min_counted_run;
    items.push_back(is_counted ? fmt::format("{} ({} times)", *next, run_length) : *next);
    next += is_counted ? run_length : 1;
  }
  if (next != entries.end()) items.push_back(fmt::format("and {} more", entries.end() - next));
  return fmt::format("[{}]", fmt::join(items, ", "));
}

}  // namespace trilemma
