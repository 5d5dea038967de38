"""Parses claims on real variables, so that the peers' inputs derive from the claim files.

The supported subset is `real`, `let` without parameters, `assume` and one `show`, with
conjunctions of comparisons. After `^` becomes `**`, its expressions have Python's grammar.
"""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

FUNCTIONS = {"abs", "exp", "log", "max", "min", "sqrt"}
OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
NEGATED_RELATIONS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
ARITHMETIC: dict[str, Callable[[Fraction, Fraction], Fraction]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
KEYWORD = re.compile(r"^\s*(claim|real|let|assume|show|expect)\s", re.MULTILINE)
DECLARATION = re.compile(r"(.+?)(?: in ([\[(])(.+),(.+)([\])]))?")


@dataclass(frozen=True)
class Call:
    """An operator, function or relation, applied to its arguments."""

    name: str
    arguments: tuple["Term", ...]


# A string is the name of a variable.
Term = Fraction | str | Call


@dataclass(frozen=True)
class Problem:
    name: str
    source: str
    variables: list[str]
    hypotheses: list[Call]
    conclusions: list[Call]
    is_false: bool


class UnsupportedError(Exception):
    """The problem uses a function that the peer's input language lacks."""


def apply_operator(name: str, left: Term, right: Term) -> Term:
    """Folds rational constants."""
    if isinstance(left, Fraction) and isinstance(right, Fraction):
        if name != "^":
            return ARITHMETIC[name](left, right)
        if right.denominator == 1:
            return left**right.numerator
    return Call(name, (left, right))


def convert_term(node: ast.expr, text: str, scope: dict[str, Term]) -> Term:
    match node:
        case ast.Constant():
            return Fraction(ast.get_source_segment(text, node) or "")
        case ast.Name(id=name):
            return scope[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return apply_operator("-", Fraction(0), convert_term(operand, text, scope))
        case ast.BinOp(left=left, op=op, right=right):
            operands = (convert_term(side, text, scope) for side in (left, right))
            return apply_operator(OPERATORS[type(op)], *operands)
        case ast.Call(func=ast.Name(id=name), args=arguments) if name in FUNCTIONS:
            return Call(name, tuple(convert_term(argument, text, scope) for argument in arguments))
    raise ValueError(f"unsupported term {ast.unparse(node)}")


def convert_conjunction(node: ast.expr, text: str, scope: dict[str, Term]) -> list[Call]:
    match node:
        case ast.BoolOp(op=ast.And(), values=values):
            return [atom for value in values for atom in convert_conjunction(value, text, scope)]
        case ast.Compare(left=left, ops=relations, comparators=others):
            sides = [convert_term(side, text, scope) for side in (left, *others)]
            return [
                Call(RELATIONS[type(relation)], (sides[index], sides[index + 1]))
                for index, relation in enumerate(relations)
            ]
    raise ValueError(f"unsupported formula {ast.unparse(node)}")


def parse_expression(text: str) -> tuple[ast.expr, str]:
    """Returns the syntax tree and the text to which its offsets refer."""
    text = text.strip().replace("^", "**")
    return ast.parse(text, mode="eval").body, text


def parse_declaration(text: str) -> tuple[list[str], list[str]]:
    """Returns the names, and their ranges as the text of comparisons."""
    declaration = DECLARATION.fullmatch(text)
    if not declaration:
        raise ValueError(f"unsupported declaration {text}")
    name_list, opening, lower, upper, closing = declaration.groups()
    names = name_list.replace(",", " ").split()
    bounds = []
    for name in names if opening else []:
        if lower.strip() != "-inf":
            bounds.append(f"{lower} {'<=' if opening == '[' else '<'} {name}")
        if upper.strip() != "inf":
            bounds.append(f"{name} {'<=' if closing == ']' else '<'} {upper}")
    return names, bounds


def parse_problem(source: str) -> Problem:
    parts = [" ".join(part.split()) for part in KEYWORD.split(source)[1:]]
    statements = list(zip(parts[::2], parts[1::2], strict=True))
    scope: dict[str, Term] = {}
    variables: list[str] = []
    hypotheses: list[Call] = []
    conclusions: list[Call] = []
    for keyword, text in statements:
        if keyword == "real":
            names, bounds = parse_declaration(text)
            variables += names
            scope.update({name: name for name in names})
            for bound in bounds:
                hypotheses += convert_conjunction(*parse_expression(bound), scope)
        elif keyword == "let":
            name, definition = text.split("=")
            scope[name.strip()] = convert_term(*parse_expression(definition), scope)
        elif keyword == "assume":
            hypotheses += convert_conjunction(*parse_expression(text), scope)
        elif keyword == "show":
            conclusions += convert_conjunction(*parse_expression(text), scope)
    is_false = ("expect", "refuted") in statements
    return Problem(statements[0][1], source, variables, hypotheses, conclusions, is_false)


def read_problems(path: Path) -> list[Problem]:
    text = re.sub(r"#.*", "", path.read_text())
    blocks = re.split(r"^(?=claim )", text, flags=re.MULTILINE)[1:]
    return [parse_problem(block.rstrip() + "\n") for block in blocks]


def make_false_twin(problem: Problem) -> Problem:
    """Negates each inequality of the conclusion of a true `problem`."""
    head, conclusion = problem.source.split("  show ")
    conclusion = re.sub(r"[<>]=?", lambda relation: NEGATED_RELATIONS[relation[0]], conclusion)
    return parse_problem(f"{head}  show {conclusion}  expect refuted\n")
