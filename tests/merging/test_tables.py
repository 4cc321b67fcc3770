"""Decision tables. A table is written here as its headings, then its rules: `a b >x | 1 2 3`."""

import re

import pytest

from tests.merging.editing import File
from workflow_engine.decisions import DecisionDefinition
from workflow_engine.merging import merge_xml

BASE = "a b >x | 11 12 13 | 21 22 23 | 31 32 33"


def with_ids(table):
    """As the editor keeps them. A rule is known by its first digit, and a column by its first letter."""
    heads, *rules = (row.split() for row in table.split("|"))
    body = ""
    for head in heads:
        name = head.lstrip(">")
        text = f'<inputExpression id="of_{name[0]}"><text>{name}</text></inputExpression>'
        is_output = name != head
        body += (
            f'<output id="c_{name[0]}" name="{name}"/>'
            if is_output
            else f'<input id="c_{name[0]}">{text}</input>'
        )
    for cells in rules:
        id_ = f"DecisionRule_0aaaaa{re.search('[0-9]', ''.join(cells))[0]}"
        body += f'<rule id="{id_}">'
        for head, cell in zip(heads, cells, strict=True):
            tag = "outputEntry" if head[0] == ">" else "inputEntry"
            body += f'<{tag} id="{id_}_{head.lstrip(">")[0]}"><text>{cell.strip("_")}</text></{tag}>'
        body += "</rule>"
    return (
        '<definitions xmlns="https://www.omg.org/spec/DMN/20191111/MODEL/" id="all" namespace="urn:x">'
        f'<decision id="price" name="Price"><decisionTable id="t" hitPolicy="FIRST">{body}</decisionTable>'
        "</decision></definitions>"
    )


def without_ids(table):
    return re.sub(r' id="(c_|of_|DecisionRule)[^"]*"', "", with_ids(table))


def from_yaml(table):
    """A conversion numbers the rules and columns anew."""
    yaml = DecisionDefinition.from_dmn(without_ids(table)).to_yaml()
    return DecisionDefinition.from_yaml(yaml, strict=False).to_dmn()


def shown(text):
    ids = File(text).all("//@id")
    assert len(ids) == len(set(ids))
    decision = DecisionDefinition.from_dmn(text).decision
    heads = [column.expression for column in decision.inputs] + [f">{out.name}" for out in decision.outputs]
    rules = [
        [cell or "-" for cell in rule.when] + [cell or "_" for cell in rule.then] for rule in decision.rules
    ]
    cells = [len(rule) for rule in File(text).all("//*[local-name()='rule']")]
    assert set(cells) <= {len(heads)}
    return " | ".join(" ".join(row) for row in (heads, *rules))


FORMS = pytest.mark.parametrize("form", [with_ids, without_ids, from_yaml])


@FORMS
@pytest.mark.parametrize(
    ("ours", "theirs", "both"),
    [
        (BASE.replace("21", "24"), BASE.replace("23", "25"), "a b >x | 11 12 13 | 24 22 25 | 31 32 33"),
        (
            "a c b >x >y | 11 - 12 13 _ | 21 24 22 23 25 | 31 - 32 33 _",
            "a b >x | 41 42 43 | 11 12 13 | 21 22 23 | 31 32 33",
            "a c b >x >y | 41 - 42 43 _ | 11 - 12 13 _ | 21 24 22 23 25 | 31 - 32 33 _",
        ),
        (
            "b a >x | 12 11 13 | 22 21 23 | 32 31 33",
            BASE.replace("21", "24"),
            "b a >x | 12 11 13 | 22 24 23 | 32 31 33",
        ),
        ("b >x | 12 13 | 22 23 | 32 33", BASE.replace("22", "24"), "b >x | 12 13 | 24 23 | 32 33"),
        (BASE.replace("a b", "age b"), BASE.replace("21", "24"), "age b >x | 11 12 13 | 24 22 23 | 31 32 33"),
        (
            "a b >x | 31 32 33 | 11 12 13 | 21 22 23",
            BASE.replace("33", "34"),
            "a b >x | 31 32 34 | 11 12 13 | 21 22 23",
        ),
        ("a b >x | 21 22 23 | 31 32 34", BASE.replace("22", "24"), "a b >x | 21 24 23 | 31 32 34"),
        (
            "a b >x | 31 32 33 | 11 12 13 | 21 22 23",
            f"{BASE} | 41 42 43",
            "a b >x | 31 32 33 | 11 12 13 | 21 22 23 | 41 42 43",
        ),
        (
            f"{BASE} | 41 42 43",
            f"{BASE} | 41 42 43".replace("12", "14"),
            f"{BASE} | 41 42 43".replace("12", "14"),
        ),
        (
            "c a b >x | 14 11 12 13 | - 21 22 23 | - 31 32 33",
            "a b d >x | 11 12 - 13 | 21 22 25 23 | 31 32 - 33",
            "c a b d >x | 14 11 12 - 13 | - 21 22 25 23 | - 31 32 - 33",
        ),
    ],
)
def test_rules_columns_and_cells_merge(form, ours, theirs, both):
    for sides in ((ours, theirs), (theirs, ours)):
        merge = merge_xml(form(BASE), *map(form, sides))
        assert (shown(merge.text), merge.clashes) == (both, ())


@FORMS
@pytest.mark.parametrize(
    ("ours", "theirs", "clash"),
    [
        (BASE.replace("22", "24"), BASE.replace("22", "-"), ("Rule 2 of 'Price', column 'b'", "24", "-")),
        (BASE.replace("| 21 22 23 ", ""), BASE.replace("23", "24"), ("Rule 2 of 'Price'", None, "x: 24")),
        (
            "a >x | 11 13 | 21 23 | 31 33",
            BASE.replace("22", "24"),
            ("The column 'b' of 'Price'", None, "rule 2: 24"),
        ),
        (
            BASE.replace("a b", "age b"),
            BASE.replace("a b", "area b"),
            ("The expression of the column 'a' of 'Price'", "age", "area"),
        ),
        (f"{BASE} | 41 42 43", f"{BASE} | 41 42 44", ("Rule 4 of 'Price', column 'x'", "43", "44")),
        (
            "a b >x | 21 22 23 | 11 12 13 | 31 32 33",
            "a b >x | 11 12 13 | 31 32 33 | 21 22 23",
            ("The order of the rules of 'Price'", "rule 2, rule 1, rule 3", "rule 1, rule 3, rule 2"),
        ),
    ],
)
def test_what_clashes_in_a_table(form, ours, theirs, clash):
    texts = [form(table) for table in (BASE, ours, theirs)]
    (found,) = merge_xml(*texts).clashes
    assert (found.subject, found.ours, found.theirs) == clash
    assert [shown(merge_xml(*texts, {found.id: side}).text) for side in ("ours", "theirs")] == [ours, theirs]


@FORMS
def test_two_new_rules_are_both_kept(form):
    merge = merge_xml(form(BASE), form(f"{BASE} | 41 42 43"), form(f"{BASE} | 51 52 53"))
    assert (shown(merge.text), merge.clashes) == (f"{BASE} | 41 42 43 | 51 52 53", ())


def test_two_blank_rules_stay_two_and_a_clash_names_its_cell():
    ours, theirs = (re.sub(">[45].<", "><", with_ids(f"{BASE} | {n}1 {n}2 {n}3")) for n in (4, 5))
    assert shown(merge_xml(with_ids(BASE), ours, theirs).text) == f"{BASE} | - - _ | - - _"
    (clash,) = merge_xml(*(with_ids(BASE.replace("22", cell)) for cell in ("22", "24", "25"))).clashes
    assert clash.element == "DecisionRule_0aaaaa2_b"


@FORMS
def test_tables_without_an_ancestor(form):
    merge = merge_xml(
        None, form(f"{BASE} | 41 42 43"), form("a b >x | 51 52 53 | 11 12 13 | 21 22 24 | 31 32 33")
    )
    assert shown(merge.text) == "a b >x | 51 52 53 | 11 12 13 | 21 22 23 | 31 32 33 | 41 42 43"
    assert [(clash.ours, clash.theirs) for clash in merge.clashes] == [("23", "24")]


def test_a_renamed_decision_and_its_requirements():
    def decision(id_, *names):
        variables = ", ".join(f"{{name: {name}, type: number}}" for name in names)
        yaml = f"id: {id_}\nname: Price\nvariables: [{variables}]\nexpression: age"
        return DecisionDefinition.from_yaml(yaml).to_dmn()

    merge = merge_xml(
        decision("price", "age"), decision("cost", "age", "size"), decision("price", "area", "age")
    )
    found = DecisionDefinition.from_dmn(merge.text).decision
    assert (merge.clashes, found.id) == ((), "cost")
    assert {variable.name for variable in found.variables} == {"age", "size", "area"}


def test_a_comment_stays_before_its_rule():
    def commented(table):
        return with_ids(table).replace(
            '<rule id="DecisionRule_0aaaaa2"', '<!-- why --><rule id="DecisionRule_0aaaaa2"'
        )

    ours = with_ids("a b >x | 21 22 23 | 11 12 13 | 31 32 33")
    assert merge_xml(with_ids(BASE), ours, commented(BASE)).text == commented(
        "a b >x | 21 22 23 | 11 12 13 | 31 32 33"
    )


def test_the_diagram_of_requirements():
    yaml = "id: price\nname: Price\nvariables: [{name: age, type: number}]\nexpression: age"
    base = DecisionDefinition.from_yaml(yaml).to_dmn()

    def moved(id_, across):
        file = File(base)
        (bounds,) = file.all("//*[@dmnElementRef=$id]/*", id=id_)
        bounds.set("x", str(float(bounds.get("x")) + across))
        edge = file.all("//*[local-name()='waypoint']")[id_ == "price"]
        edge.set("x", str(float(edge.get("x")) + across))
        return file.text

    merge = merge_xml(base, moved("price", 40), moved("inputData", -30))
    before, after = (
        map(float, File(text).all("//*[local-name()='waypoint']/@x")) for text in (base, merge.text)
    )
    assert (merge.clashes, [new - old for old, new in zip(before, after, strict=True)]) == ((), [-30, 40])

    without = DecisionDefinition.from_yaml("id: price\nname: Price\nexpression: age").to_dmn()
    retyped = base.replace('typeRef="number"', 'typeRef="string"')
    (clash,) = merge_xml(base, without, retyped).clashes
    assert (clash.subject, clash.ours, clash.theirs) == ("'age'", None, "type of the variable: string")
    for side, wanted in (("ours", without), ("theirs", retyped)):
        file = File(merge_xml(base, without, retyped, default=side).text)
        assert sorted(file.all("//@dmnElementRef | //@href")) == sorted(
            File(wanted).all("//@dmnElementRef | //@href")
        )
