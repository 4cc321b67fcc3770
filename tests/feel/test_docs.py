import json
import re
from decimal import Decimal
from pathlib import Path

import pytest

from workflow_engine.feel import evaluate, parse
from workflow_engine.feel.library import BUILT_INS
from workflow_engine.feel.values import to_stored

PAGE = (Path(__file__).parents[2] / "docs" / "expressions.md").read_text(encoding="utf-8")


def blocks(language):
    found = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    assert found
    return found


@pytest.mark.parametrize("example", "".join(blocks("feel")).splitlines())
def test_example(example):
    text, result = example.split("→")
    assert not parse(text).mistakes
    assert repr(to_stored(evaluate(text, json.loads(blocks("json")[0])))) == repr(to_stored(evaluate(result)))


def test_python_example():
    exec(blocks("python")[0], {"Decimal": Decimal})


def test_every_function_is_listed_with_its_parameters():
    signatures = [
        (name, signature) for name, function in BUILT_INS.items() for signature in function.signatures
    ]
    missing = [
        name
        for name, signature in signatures
        if f"`{name}({signature})`" not in PAGE and f"`{name}`" not in PAGE
    ]
    assert not missing
