#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/language/claim.hpp"
#include "core/language/tokens.hpp"

/// The syntax tree of claims, before name resolution and type checking.
namespace trilemma::syntax {

struct Expr;
struct Line;
using ExprPtr = std::shared_ptr<const Expr>;

struct Expr {
  enum class Form : std::uint8_t {
    number,
    name,
    unary,        // `word` is the operator
    binary,       // likewise, `on` and `in` included
    call,         // callee, arguments...
    index,        // loop, round
    list,         // entries...
    set,          // members...
    conditional,  // formula, then, else
    // These bind the name in `text`. `parts` holds a set, two bounds or nothing, then the body.
    tabulate,
    filter,
    forall,
    exists,
    fold,  // the argument of sum, product, min or max
    // These bind the name in `text` too, and `parts` holds only the body.
    limit,  // the argument of lim, liminf or limsup
    eventually,
    // These bind a variable of the given `declaration`, and `parts` holds only the body.
    forall_value,
    exists_value,
  };

  Form form = Form::number;
  std::string text;
  std::vector<ExprPtr> parts;
  Span span;
  int depth = 1;
  bool is_parenthesized = false;
  std::shared_ptr<const Line> declaration;
};

inline bool is_binary(const Expr& expr, std::string_view text) {
  return expr.form == Expr::Form::binary && expr.text == text;
}

/// An end that is null is unbounded.
struct Range {
  ExprPtr lower;
  ExprPtr upper;
  bool lower_open = false;
  bool upper_open = false;
  Span span;
};

/// One statement. Each keyword uses the fields that it needs.
struct Line {
  std::string keyword;
  Span span;
  /// Declared, defined or referred to. A definition's parameters follow its name.
  std::vector<Span> names;
  std::string label;
  Kind kind = Kind::real;
  std::optional<Range> range;
  /// The set after `on`, or after `per` for a family.
  std::optional<Span> domain;
  bool is_family = false;
  /// The expression of `fix` or `let`, the formula of a statement, a hint, or the step of a loop
  /// or sequence.
  ExprPtr value;
  ExprPtr start;
  Note note;
  std::optional<Expectation> expect;
  /// For `using`: the values of the names that follow the lemma's name.
  std::vector<ExprPtr> arguments;
};

/// A model or a claim.
struct Block {
  Span name;
  std::string title;
  Span span;
  int line = 0;
  std::vector<Line> lines;
};

struct Import {
  std::string target;
  bool is_path = false;
  Span span;
};

struct File {
  std::vector<Import> imports;
  std::vector<Block> models;
  std::vector<Block> claims;
};

ExprPtr parse_expression(TokenStream& tokens);
Range parse_range(TokenStream& tokens);
void parse_names(TokenStream& tokens, Line& line);
/// What follows the kind of a variable: `NAME, ... [on SET | per SET] [in RANGE]`.
void parse_declarator(TokenStream& tokens, Line& line);
/// The name of a claim, model or library, which may contain hyphens and dots: alignment-game.
Span parse_block_name(TokenStream& tokens);
std::string parse_optional_string(TokenStream& tokens);

// core/annotations
/// The statement after the keyword `note`. Its span is that of its last token.
Line parse_note(TokenStream tokens);
Expectation parse_expectation(const Span& word);
/// Whether the names in the statement refer to claims in the same file.
bool has_claim_references(const Line& line);

/// The results point into the source.
File parse_file(const Source& source);
/// Throws InputError unless the source has exactly one claim and no import.
File parse_single_claim(const Source& source);
ExprPtr parse_standalone_expression(const Source& source);

}  // namespace trilemma::syntax
