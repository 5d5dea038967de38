"""Translates a claim on reals to SMT-LIB. The claim is proved if the result is unsatisfiable.

The solver may assume that every term has a value: divisors are not 0, and the arguments of roots
and logarithms are in their domains. trilemma has to prove that too.
"""

from fractions import Fraction

from peers.scalar_claims import Call, Problem, Term, UnsupportedError

ONE = "1.0"


def format_number(value: Fraction) -> str:
    magnitude = f"{abs(value.numerator)}.0"
    if value.denominator != 1:
        magnitude = f"(/ {magnitude} {value.denominator}.0)"
    return f"(- {magnitude})" if value < 0 else magnitude


def format_product(*factors: str) -> str:
    nontrivial = [factor for factor in factors if factor != ONE] or [ONE]
    return nontrivial[0] if len(nontrivial) == 1 else f"(* {' '.join(nontrivial)})"


class SmtEncoder:
    """Encodes each term as a numerator and a denominator.

    With `clears_denominators`, comparisons are between polynomials, which spares the solver one
    variable for each division. Without it, every denominator is 1 and the solver divides.
    """

    def __init__(self, *, has_exp: bool, clears_denominators: bool) -> None:
        self.has_exp = has_exp
        self.clears_denominators = clears_denominators
        self.uses_exp = False
        self.auxiliary_names: dict[Call, str] = {}
        self.side_conditions: list[str] = []

    def encode_value(self, term: Term) -> str:
        numerator, denominator = self.encode_fraction(term)
        return numerator if denominator == ONE else f"(/ {numerator} {denominator})"

    def encode_exp(self, argument: str) -> str:
        if not self.has_exp:
            raise UnsupportedError("exp")
        self.uses_exp = True
        return f"(exp {argument})"

    def encode_inverse(self, call: Call) -> str:
        """The auxiliary variable for a logarithm, or for a power with the exponent 1/n."""
        if call not in self.auxiliary_names:
            name = self.auxiliary_names[call] = f"aux.{len(self.auxiliary_names)}"
            numerator, denominator = self.encode_fraction(call.arguments[0])
            if isinstance(exponent := call.arguments[-1], Fraction) and call.name == "^":
                self.side_conditions.append(f"(>= {name} 0.0)")
                image = format_product(*[name] * exponent.denominator)
            else:
                image = self.encode_exp(name)
            self.side_conditions.append(f"(= {format_product(image, denominator)} {numerator})")
        return self.auxiliary_names[call]

    def encode_power(self, base: Term, exponent: Term) -> tuple[str, str]:
        if not isinstance(exponent, Fraction):
            product = Call("*", (exponent, Call("log", (base,))))
            return self.encode_exp(self.encode_value(product)), ONE
        if exponent < 0:
            return self.encode_quotient(Fraction(1), Call("^", (base, -exponent)))
        if exponent.denominator == 1:
            numerator, denominator = self.encode_fraction(base)
        else:
            root = Call("^", (base, Fraction(1, exponent.denominator)))
            numerator, denominator = self.encode_inverse(root), ONE
        count = exponent.numerator
        return format_product(*[numerator] * count), format_product(*[denominator] * count)

    def encode_quotient(self, dividend: Term, divisor: Term) -> tuple[str, str]:
        a, b = self.encode_fraction(dividend)
        if isinstance(divisor, Fraction):
            return format_product(format_number(1 / divisor), a), b
        c, d = self.encode_fraction(divisor)
        self.side_conditions.append(f"(distinct {c} 0.0)")
        if self.clears_denominators:
            return format_product(a, d), format_product(b, c)
        return f"(/ {a} {c})", ONE

    def encode_fraction(self, term: Term) -> tuple[str, str]:
        match term:
            case Fraction():
                return format_number(term), ONE
            case str():
                return f"var.{term}", ONE
            case Call("+" | "-" as sign, (left, right)):
                (a, b), (c, d) = self.encode_fraction(left), self.encode_fraction(right)
                if b == d:
                    return f"({sign} {a} {c})", b
                numerator = f"({sign} {format_product(a, d)} {format_product(c, b)})"
                return numerator, format_product(b, d)
            case Call("*", (left, right)):
                (a, b), (c, d) = self.encode_fraction(left), self.encode_fraction(right)
                return format_product(a, c), format_product(b, d)
            case Call("/", (left, right)):
                return self.encode_quotient(left, right)
            case Call("^", (base, exponent)):
                return self.encode_power(base, exponent)
            case Call("sqrt", (argument,)):
                return self.encode_power(argument, Fraction(1, 2))
            case Call("exp", (argument,)):
                return self.encode_exp(self.encode_value(argument)), ONE
            case Call("log", _):
                return self.encode_inverse(term), ONE
            case Call("abs", (argument,)):
                a, b = self.encode_fraction(argument)
                return f"(ite (>= {format_product(a, b)} 0.0) {a} (- {a}))", b
            case Call("min" | "max" as extremum, (left, right)):
                a, c = self.encode_value(left), self.encode_value(right)
                return f"(ite ({'<=' if extremum == 'min' else '>='} {a} {c}) {a} {c})", ONE
        raise ValueError(f"unsupported term {term}")

    def encode_comparison(self, comparison: Call) -> str:
        relation = {"==": "=", "!=": "distinct"}.get(comparison.name, comparison.name)
        (a, b), (c, d) = map(self.encode_fraction, comparison.arguments)
        if b == d == ONE:
            return f"({relation} {a} {c})"
        difference, denominator = self.encode_fraction(Call("-", comparison.arguments))
        if relation in ("=", "distinct"):
            return f"({relation} {difference} 0.0)"
        return (
            f"(ite (> {denominator} 0.0) ({relation} {difference} 0.0)"
            f" ({relation} 0.0 {difference}))"
        )


def encode_problem(problem: Problem, *, has_exp: bool, clears_denominators: bool) -> str:
    encoder = SmtEncoder(has_exp=has_exp, clears_denominators=clears_denominators)
    assertions = [encoder.encode_comparison(hypothesis) for hypothesis in problem.hypotheses]
    conclusions = " ".join(map(encoder.encode_comparison, problem.conclusions))
    assertions += [*dict.fromkeys(encoder.side_conditions), f"(not (and true {conclusions}))"]
    names = [f"var.{name}" for name in problem.variables] + [*encoder.auxiliary_names.values()]
    lines = [f"(set-logic {'QF_NRAT' if encoder.uses_exp else 'QF_NRA'})"]
    lines += [f"(declare-const {name} Real)" for name in names]
    lines += [f"(assert {assertion})" for assertion in assertions]
    return "\n".join([*lines, "(check-sat)\n"])
