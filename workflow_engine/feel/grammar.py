"""The grammar, and how each rule becomes a node. Imported on first use, because lark is slow to load."""

from decimal import Decimal
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, v_args
from lark.exceptions import UnexpectedToken
from lark.lexer import Lexer as LarkLexer

from workflow_engine.feel import tree
from workflow_engine.feel.kinds import DECIMAL
from workflow_engine.feel.lexer import Lexeme
from workflow_engine.feel.tree import Node

__all__ = ["Invalid", "Token", "UnexpectedToken", "parser"]

# `if`, the loops and `function` are operands that reach as far right as they can: LALR settles those
# conflicts by shifting. Unary tests begin with a marker, as a second start symbol would double the tables.
GRAMMAR = """
?start: disjunction | TESTS _tests -> tests

?test: disjunction | unary_comparison
unary_comparison: COMPARE sum

?disjunction: conjunction | disjunction OR conjunction -> logic
?conjunction: comparison | conjunction AND comparison -> logic
?comparison: relation | comparison COMPARE relation -> compare
?relation: sum
    | relation BETWEEN sum AND sum -> between
    | relation IN sum -> in_one
    | relation IN unary_comparison -> in_one
    | relation IN LPAR test COMMA _tests RPAR -> in_any
    | relation INSTANCE_OF TYPE -> instance_of
?sum: product | sum (PLUS | MINUS) product -> arithmetic
?product: power | product TIMES power -> arithmetic
?power: signed | power POWER signed -> arithmetic
?signed: postfix | MINUS signed -> negation
?postfix: primary
    | postfix DOT NAME -> path
    | postfix LSQB disjunction RSQB -> filter
    | postfix LPAR _tests? RPAR -> call
    | postfix LPAR _named RPAR -> named_call
?primary: NUMBER -> number
    | (STRING | CONSTANT) -> literal
    | TEMPORAL -> temporal
    | NAME -> name
    | LPAR test RPAR -> group
    | LSQB _tests? RSQB -> list_literal
    | (LPAR | LSQB | OPEN_START) test DOTS sum _closing -> interval
    | LBRACE _entries? RBRACE -> context
    | IF disjunction THEN disjunction ELSE disjunction -> conditional
    | FOR _iterations RETURN disjunction -> loop
    | QUANTIFIER _iterations SATISFIES disjunction -> loop
    | FUNCTION PARAMETERS _parameters? BODY disjunction -> function
entry: (NAME | STRING) COLON test
iteration: NAME IN disjunction (DOTS disjunction)?
parameter: NAME (COLON TYPE)?

// Named rules, because lark writes out every combination of inline ones, and takes longer to start.
_tests: (_tests COMMA)? test
_named: (_named COMMA)? NAME COLON test
_entries: (_entries COMMA)? entry
_iterations: (_iterations COMMA)? iteration
_parameters: (_parameters COMMA)? parameter
_closing: RPAR | RSQB | OPEN_END

%declare NUMBER STRING CONSTANT TEMPORAL NAME TYPE COMPARE PLUS MINUS TIMES POWER DOT DOTS COMMA COLON
%declare LPAR RPAR LSQB RSQB LBRACE RBRACE OPEN_START OPEN_END PARAMETERS AND OR BETWEEN IN INSTANCE_OF
%declare IF THEN ELSE FOR RETURN QUANTIFIER SATISFIES FUNCTION BODY TESTS
"""


class Invalid(Exception):
    """The tokens fit the grammar, yet cannot mean anything."""

    def __init__(self, message: str, lexeme: Lexeme) -> None:
        self.message = message
        self.lexeme = lexeme


def _unwrapped(rule: Any, _name: str, children: list[Any], _meta: Any) -> Any:
    return rule(*(child.value if isinstance(child, Token) else child for child in children))


@v_args(wrapper=_unwrapped)
class _Builder(Transformer[Token, Node]):
    def tests(self, *parts: Any) -> Node:
        return tree.Tests(parts[1::2])

    def unary_comparison(self, operator: Lexeme, operand: Node) -> Node:
        return tree.UnaryComparison(operator.value, operand)

    def logic(self, left: Node, operator: Lexeme, right: Node) -> Node:
        if isinstance(left, tree.Logic) and left.operator == operator.value:
            return tree.Logic(operator.value, (*left.operands, right))
        return tree.Logic(operator.value, (left, right))

    def compare(self, left: Node, operator: Lexeme, right: Node) -> Node:
        if isinstance(left, tree.Comparison) and operator.value not in ("=", "!="):
            raise Invalid("comparisons do not chain; write a < x and x < b, or x between a and b", operator)
        return tree.Comparison(operator.value, left, right)

    def between(self, *parts: Any) -> Node:
        return tree.Between(*parts[::2])

    def in_one(self, value: Node, _: Lexeme, test: Node) -> Node:
        return tree.In(value, (test,))

    def in_any(self, value: Node, *parts: Any) -> Node:
        return tree.In(value, parts[2::2])

    def instance_of(self, value: Node, _: Lexeme, expected: Lexeme) -> Node:
        return tree.InstanceOf(value, expected.value)

    def arithmetic(self, left: Node, operator: Lexeme, right: Node) -> Node:
        return tree.Arithmetic(operator.value, left, right)

    def negation(self, _: Lexeme, operand: Node) -> Node:
        if isinstance(operand, tree.Literal) and isinstance(operand.value, Decimal):
            return tree.Literal(DECIMAL.minus(operand.value))
        return tree.Negation(operand)

    def path(self, base: Node, _: Lexeme, name: Lexeme) -> Node:
        return tree.Path(base, name.value, name.text)

    def filter(self, *parts: Any) -> Node:
        return tree.Filter(*parts[::2])

    def call(self, function: Node, *parts: Any) -> Node:
        return tree.Call(function, parts[1:-1:2])

    def named_call(self, function: Node, *parts: Any) -> Node:
        return tree.Call(function, parts[3::4], _distinct(parts[1::4]))

    def number(self, digits: Lexeme) -> Node:
        try:
            return tree.Literal(DECIMAL.create_decimal(digits.value))
        except ArithmeticError:
            raise Invalid("this number is too large; numbers end at 1e6144", digits) from None

    def literal(self, constant: Lexeme) -> Node:
        return tree.Literal(constant.value)

    def temporal(self, text: Lexeme) -> Node:
        return tree.TemporalLiteral(text.value)

    def name(self, name: Lexeme) -> Node:
        return tree.Name(name.value, name.text)

    def group(self, _open: Lexeme, inner: Node, _close: Lexeme) -> Node:
        return inner

    def list_literal(self, *parts: Any) -> Node:
        return tree.ListLiteral(parts[1:-1:2])

    def interval(self, opening: Lexeme, start: Node, _: Lexeme, end: Node, closing: Lexeme) -> Node:
        return tree.Interval(start, end, opening.value == "[", closing.value == "]")

    def context(self, *parts: Any) -> Node:
        entries = parts[1:-1:2]
        keys = tuple(key.value for key, _ in entries)
        return tree.ContextLiteral(keys, tuple(value for _, value in entries))

    def entry(self, key: Lexeme, _: Lexeme, value: Node) -> tuple[Lexeme, Node]:
        return key, value

    def conditional(self, *parts: Any) -> Node:
        return tree.If(*parts[1::2])

    def loop(self, keyword: Lexeme, *parts: Any) -> Node:
        return tree.Loop(keyword.value, parts[:-1:2], parts[-1])

    def iteration(self, name: Lexeme, *parts: Any) -> Node:
        return tree.Iteration(name.value, *parts[1::2])

    def function(self, *parts: Any) -> Node:
        parameters = parts[2:-2:2]
        names = _distinct(tuple(name for name, _ in parameters))
        return tree.FunctionLiteral(names, tuple(declared for _, declared in parameters), parts[-1])

    def parameter(self, name: Lexeme, *declared: Lexeme) -> tuple[Lexeme, tree.Type | None]:
        return name, declared[1].value if declared else None


def _distinct(names: tuple[Lexeme, ...]) -> tuple[str, ...]:
    seen: dict[str, None] = {}
    for name in names:
        if name.value in seen:
            raise Invalid(f"the parameter '{name.value}' is named twice", name)
        seen[name.value] = None
    return tuple(seen)


class _NoLexer(LarkLexer):
    """Tokens are fed to the parser one by one, so lark's own lexer is not built."""

    def __init__(self, _configuration: Any) -> None:
        pass

    def lex(self, lexer_state: Any, parser_state: Any = None) -> Any:
        return iter(())


@cache
def parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer=_NoLexer, transformer=_Builder())
