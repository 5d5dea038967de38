#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/language/limits.hpp"
#include "core/language/syntax.hpp"
#include "core/messages/claim_messages.hpp"

namespace trilemma::syntax {
namespace {

using Form = Expr::Form;

/// In order of increasing precedence.
enum Precedence : std::uint8_t {
  equivalence,
  implication,
  disjunction,
  conjunction,
  negation,
  comparison,
  set_union,
  set_intersection,
  addition,
  multiplication,
  sign,
  exponentiation,
};

std::optional<Precedence> get_binary_precedence(const Token& token) {
  // clang-format off
  static constexpr auto table = std::to_array<std::pair<std::string_view, Precedence>>({
      {"iff", equivalence}, {"implies", implication}, {"->", implication}, {"or", disjunction},
      {"and", conjunction}, {"==", comparison}, {"!=", comparison}, {"<", comparison},
      {"<=", comparison}, {">", comparison}, {">=", comparison}, {"in", comparison},
      {"|", set_union}, {"&", set_intersection}, {"+", addition}, {"-", addition},
      {"*", multiplication}, {"/", multiplication}, {"^", exponentiation}});
  // clang-format on
  for (const auto& [word, level] : table) {
    if (token.has_text(word)) return level;
  }
  return std::nullopt;
}

bool is_infinity(const Expr& expr) { return expr.form == Form::name && expr.text == "inf"; }

bool is_plain_name(const Token& token) {
  return token.kind == Token::Kind::name && !is_operator_word(token.get_text());
}

class ExpressionParser {
 public:
  explicit ExpressionParser(TokenStream& tokens) : tokens_(tokens) {}

  /// Parses an expression whose operators have a precedence of at least `min_precedence`.
  ExprPtr parse_subexpression(int min_precedence = equivalence) {
    if (++nesting_depth_ > limits::max_nesting_depth)
      tokens_.peek_token().span.throw_error(describe_limit(InputLimit::nesting_depth));
    const Span start = tokens_.peek_token().span;
    ExprPtr left = parse_operand();
    for (auto level = get_binary_precedence(tokens_.peek_token());
         level && *level >= min_precedence; level = get_binary_precedence(tokens_.peek_token())) {
      if (*level == comparison) {
        left = parse_comparison_chain(left, start);
        continue;
      }
      const std::string_view symbol = tokens_.consume_token().get_text();
      const std::string word(*level == implication ? "implies" : symbol);
      const int right = *level == exponentiation ? sign : *level + (*level == implication ? 0 : 1);
      left = make_expression(Form::binary, word, {left, parse_subexpression(right)}, start);
    }
    --nesting_depth_;
    return left;
  }

  Range parse_range_bounds() {
    const Span start = tokens_.peek_token().span;
    Range result;
    const TokenStream saved_tokens = tokens_;
    result.lower_open = tokens_.consume_if("(");
    if (result.lower_open || tokens_.consume_if("[")) {
      result.lower = parse_subexpression(set_union);
      if (!result.lower_open || tokens_.peek_token().has_text(",")) {
        tokens_.expect_token(",");
        result.upper = parse_subexpression(set_union);
        result.upper_open = tokens_.consume_if(")");
        if (!result.upper_open) tokens_.expect_token("]");
      }
    }
    if (!result.upper) {
      tokens_ = saved_tokens;
      result = {parse_subexpression(set_union)};
      if (!tokens_.consume_if(".."))
        tokens_.throw_expected("a range such as [a, b], (a, b) or a..b");
      result.upper = parse_subexpression(set_union);
    }
    if (result.lower->form == Form::unary && result.lower->text == "-" &&
        is_infinity(*result.lower->parts[0]))
      result.lower = nullptr;
    if (is_infinity(*result.upper)) result.upper = nullptr;
    result.span = start.extend_to(tokens_.get_last_span());
    return result;
  }

  void parse_declarator_parts(Line& line) {
    parse_names(tokens_, line);
    line.is_family = tokens_.consume_if("per");
    if (line.is_family || tokens_.consume_if("on"))
      line.domain = tokens_.expect_name("X or an index set").span;
    if (tokens_.consume_if("in")) line.range = parse_range_bounds();
  }

 private:
  [[nodiscard]] ExprPtr make_expression(Form form, std::string word, std::vector<ExprPtr> parts,
                                        const Span& start) const {
    Expr expr{form, std::move(word), std::move(parts), start.extend_to(tokens_.get_last_span())};
    for (const ExprPtr& part : expr.parts) expr.depth = std::max(expr.depth, part->depth + 1);
    if (expr.depth > limits::max_graph_depth)
      tokens_.get_last_span().throw_error(describe_limit(InputLimit::expression_depth));
    return std::make_shared<const Expr>(std::move(expr));
  }

  /// a < b <= c means a < b and b <= c.
  ExprPtr parse_comparison_chain(ExprPtr left, const Span& start) {
    ExprPtr chain;
    Span left_start = start;
    while (get_binary_precedence(tokens_.peek_token()) == comparison) {
      const std::string word(tokens_.consume_token().get_text());
      const Span right_start = tokens_.peek_token().span;
      const ExprPtr right = parse_subexpression(set_union);
      const ExprPtr comparison_expr =
          make_expression(Form::binary, word, {left, right}, left_start);
      chain = chain ? make_expression(Form::binary, "and", {chain, comparison_expr}, start)
                    : comparison_expr;
      left = right;
      left_start = right_start;
    }
    return chain;
  }

  ExprPtr parse_operand() {
    const Span start = tokens_.peek_token().span;
    if (tokens_.consume_if("not"))
      return make_expression(Form::unary, "not", {parse_subexpression(negation)}, start);
    if (tokens_.consume_if("-"))
      return make_expression(Form::unary, "-", {parse_subexpression(sign)}, start);
    if (tokens_.consume_if("+")) return parse_subexpression(sign);
    if (tokens_.consume_if("forall")) return parse_quantifier(Form::forall, start);
    // An operand is required here, so `exists real` at the start of a line is no statement.
    if (tokens_.peek_token().get_text() == "exists") {
      tokens_.consume_token();
      return parse_quantifier(Form::exists, start);
    }
    if (tokens_.peek_token().has_text("eventually") && is_plain_name(tokens_.peek_later_token(1)) &&
        tokens_.peek_later_token(2).has_text(":")) {
      tokens_.consume_token();
      return parse_binder_body(Form::eventually, tokens_.consume_token().get_text(), {}, start);
    }
    if (tokens_.consume_if("if")) {
      std::vector<ExprPtr> parts{parse_subexpression()};
      for (const char* word : {"then", "else"}) {
        tokens_.expect_token(word);
        parts.push_back(parse_subexpression());
      }
      return make_expression(Form::conditional, "", std::move(parts), start);
    }
    ExprPtr result = parse_primary();
    while (true) {
      if (tokens_.consume_if("(")) {
        result = make_expression(Form::call, "", parse_items({result}, ")"), start);
      } else if (tokens_.consume_if("[")) {
        const ExprPtr round = parse_subexpression();
        tokens_.expect_token("]");
        result = make_expression(Form::index, "", {result, round}, start);
      } else {
        return result;
      }
    }
  }

  ExprPtr parse_primary() {
    const Token token = tokens_.peek_token();
    if (token.kind == Token::Kind::number) {
      return make_expression(Form::number, std::string(tokens_.consume_token().get_text()), {},
                             token.span);
    }
    if (tokens_.consume_if("(")) {
      Expr inner = *parse_subexpression();
      tokens_.expect_token(")");
      inner.is_parenthesized = true;
      return std::make_shared<const Expr>(std::move(inner));
    }
    if (tokens_.consume_if("["))
      return parse_bracketed(Form::list, Form::tabulate, "]", token.span);
    if (tokens_.consume_if("{")) return parse_bracketed(Form::set, Form::filter, "}", token.span);
    if (!tokens_.consume_if("inf")) tokens_.expect_name("an expression");
    return make_expression(Form::name, std::string(token.get_text()), {}, token.span);
  }

  ExprPtr parse_bracketed(Form literal, Form comprehension, std::string_view close,
                          const Span& start) {
    if (tokens_.peek_token().kind != Token::Kind::name ||
        !tokens_.peek_later_token(1).has_text("in")) {
      return make_expression(literal, "", parse_items({}, close), start);
    }
    const std::string name(tokens_.expect_name("a name").get_text());
    tokens_.expect_token("in");
    const ExprPtr set = parse_subexpression(set_union);
    tokens_.expect_token(":");
    const ExprPtr body = parse_subexpression();
    tokens_.expect_token(close);
    return make_expression(comprehension, name, {set, body}, start);
  }

  /// Parses `: BODY`, and appends the body to `parts`.
  ExprPtr parse_binder_body(Form form, std::string_view name, std::vector<ExprPtr> parts,
                            const Span& start) {
    tokens_.expect_token(":");
    parts.push_back(parse_subexpression());
    return make_expression(form, std::string(name), std::move(parts), start);
  }

  /// An expression, `f on S`, `i in S: BODY`, `i in a..b: BODY` or `n -> inf: BODY`.
  ExprPtr parse_item() {
    const Token first = tokens_.peek_token();
    if (is_plain_name(first) && tokens_.peek_later_token(1).has_text("->") &&
        tokens_.peek_later_token(3).has_text(":")) {
      tokens_.consume_token();
      tokens_.consume_token();
      tokens_.expect_token("inf");
      return parse_binder_body(Form::limit, first.get_text(), {}, first.span);
    }
    ExprPtr item = parse_subexpression();
    if (tokens_.consume_if("on"))
      return make_expression(Form::binary, "on", {item, parse_subexpression()}, first.span);
    if (!is_binary(*item, "in") || !is_plain_name(first) || item->parts[0]->form != Form::name ||
        !(tokens_.peek_token().has_text(":") || tokens_.peek_token().has_text("..")))
      return item;
    std::vector<ExprPtr> parts{item->parts[1]};
    if (tokens_.consume_if("..")) parts.push_back(parse_subexpression(set_union));
    return parse_binder_body(Form::fold, first.get_text(), std::move(parts), first.span);
  }

  std::vector<ExprPtr> parse_items(std::vector<ExprPtr> result, std::string_view close) {
    if (tokens_.consume_if(close)) return result;
    do {
      result.push_back(parse_item());
    } while (tokens_.consume_if(","));
    if (!tokens_.consume_if(close)) tokens_.throw_expected(fmt::format("',' or '{}'", close));
    return result;
  }

  ExprPtr parse_value_quantifier(Form form, const Span& start) {
    const auto declaration = std::make_shared<Line>();
    declaration->kind = parse_kind(tokens_.consume_token().get_text()).value();
    parse_declarator_parts(*declaration);
    tokens_.expect_token(":");
    ExprPtr body = parse_subexpression();
    for (auto name = declaration->names.rbegin(); name != declaration->names.rend(); ++name) {
      Expr binder = *make_expression(form, std::string(name->get_raw_text()), {body}, start);
      binder.declaration = declaration;
      body = std::make_shared<const Expr>(std::move(binder));
    }
    return body;
  }

  ExprPtr parse_quantifier(Form form, const Span& start) {
    if (parse_kind(tokens_.peek_token().get_text()) && is_plain_name(tokens_.peek_later_token(1))) {
      return parse_value_quantifier(form == Form::forall ? Form::forall_value : Form::exists_value,
                                    start);
    }
    std::vector<std::string> names;
    do {
      names.emplace_back(tokens_.expect_name("a name").get_text());
    } while (tokens_.consume_if(","));
    std::vector<ExprPtr> domain;
    if (tokens_.consume_if("in")) {
      domain.push_back(parse_subexpression(set_union));
      if (tokens_.consume_if("..")) domain.push_back(parse_subexpression(set_union));
    }
    tokens_.expect_token(":");
    ExprPtr body = parse_subexpression();
    for (auto name = names.rbegin(); name != names.rend(); ++name) {
      std::vector<ExprPtr> parts = domain;
      parts.push_back(body);
      body = make_expression(form, *name, std::move(parts), start);
    }
    return body;
  }

  TokenStream& tokens_;
  int nesting_depth_ = 0;
};

}  // namespace

ExprPtr parse_expression(TokenStream& tokens) {
  return ExpressionParser(tokens).parse_subexpression();
}
Range parse_range(TokenStream& tokens) { return ExpressionParser(tokens).parse_range_bounds(); }

void parse_names(TokenStream& tokens, Line& line) {
  do {
    line.names.push_back(tokens.expect_name("a name").span);
  } while (tokens.consume_if(","));
}

void parse_declarator(TokenStream& tokens, Line& line) {
  ExpressionParser(tokens).parse_declarator_parts(line);
}

ExprPtr parse_standalone_expression(const Source& source) {
  TokenStream tokens(source, false);
  ExprPtr expr = parse_expression(tokens);
  if (!tokens.is_at_statement_end()) tokens.throw_expected("an operator or the end");
  return expr;
}

}  // namespace trilemma::syntax
