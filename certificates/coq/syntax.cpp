#include "certificates/coq/syntax.hpp"

#include <cctype>

namespace trilemma::coq {

std::string CoqTerm::format_at_level(int max_level) const {
  return level <= max_level ? text : "(" + text + ")";
}

CoqTerm make_application(std::string head, const std::vector<CoqTerm>& arguments) {
  for (const CoqTerm& argument : arguments) head += " " + argument.format_at_level(CoqTerm::atom);
  return {std::move(head), arguments.empty() ? CoqTerm::atom : CoqTerm::application};
}

std::string make_comment(std::string_view text) {
  std::string result = "(* ";
  for (const char c : text) {
    const char last = result.back();
    if ((last == '(' && c == '*') || (last == '*' && c == ')')) result += ' ';
    // Coq lexes strings inside comments, so an unmatched double quote would hide the terminator.
    const bool control = c != '\n' && std::iscntrl(static_cast<unsigned char>(c)) != 0;
    result += c == '"' ? '\'' : (control ? ' ' : c);
  }
  return result + " *)";
}

std::string wrap_text(std::string_view text, std::size_t indent) {
  constexpr std::size_t columns = 100;
  std::string result;
  for (std::size_t margin = indent; !text.empty(); margin = indent + 4) {
    std::size_t end = text.size();
    if (margin + end > columns) end = text.rfind(' ', columns - margin);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    result.append(margin, ' ').append(text.substr(0, end)) += '\n';
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return result;
}

std::string condense_text(std::string_view text) {
  std::string result;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair == "(*" || pair == "*)") {
      depth += pair == "(*" ? 1 : -1;
      ++i;
    } else if (depth == 0 && std::isspace(static_cast<unsigned char>(text[i])) == 0) {
      result += text[i];
    } else if (depth == 0 && !result.empty() && result.back() != ' ') {
      result += ' ';
    }
  }
  if (result.ends_with(' ')) result.pop_back();
  return result;
}

}  // namespace trilemma::coq
