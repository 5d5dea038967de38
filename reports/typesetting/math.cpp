#include "reports/typesetting/math.hpp"

#include <algorithm>
#include <iterator>

namespace trilemma::reports {

Math make_symbol(std::string text) { return {Math::Kind::symbol, std::move(text)}; }
Math make_variable(std::string text) { return {Math::Kind::variable, std::move(text)}; }
Math make_words(std::string text) { return {Math::Kind::words, std::move(text)}; }

Math make_row(std::vector<Math> parts) {
  Math row;
  for (Math& part : parts) {
    if (part.kind == Math::Kind::row) {
      std::ranges::move(part.parts, std::back_inserter(row.parts));
    } else {
      row.parts.push_back(std::move(part));
    }
  }
  return row.parts.size() == 1 ? std::move(row.parts[0]) : std::move(row);
}

Math join_math(const std::vector<Math>& parts, const Math& separator) {
  std::vector<Math> joined;
  for (const Math& part : parts) {
    if (!joined.empty()) joined.push_back(separator);
    joined.push_back(part);
  }
  return make_row(std::move(joined));
}

Math make_brackets(Math content, std::string open, std::string close) {
  return {Math::Kind::brackets,
          "",
          {make_symbol(std::move(open)), std::move(content), make_symbol(std::move(close))}};
}

Math add_subscript(Math base, Math subscript) {
  if (base.kind != Math::Kind::scripts)
    return {Math::Kind::scripts, "", {std::move(base), std::move(subscript), {}}};
  Math& current = base.parts[1];
  current = current.is_empty() ? std::move(subscript) : join_math({current, subscript});
  return base;
}

Math add_superscript(Math base, Math superscript) {
  if (base.kind != Math::Kind::scripts)
    return {Math::Kind::scripts, "", {std::move(base), {}, std::move(superscript)}};
  if (!base.parts[2].is_empty())
    return add_superscript(make_brackets(std::move(base)), std::move(superscript));
  base.parts[2] = std::move(superscript);
  return base;
}

std::size_t estimate_width(const Math& math) {
  std::size_t total = math.kind == Math::Kind::symbol ? 1 : math.text.size();
  std::size_t widest = 0;
  for (const Math& part : math.parts) {
    const std::size_t width = estimate_width(part);
    total += width;
    widest = std::max(widest, width);
  }
  return math.kind == Math::Kind::fraction ? widest + 1 : total;
}

bool is_tall(const Math& math) {
  if (math.kind == Math::Kind::scripts) return is_tall(math.parts[0]);
  return math.kind == Math::Kind::fraction || math.text == "∑" || math.text == "∏" ||
         std::ranges::any_of(math.parts, is_tall);
}

}  // namespace trilemma::reports
