import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.yaml_text.test_rewrite import TABLE, TEXT, changed
from workflow_engine import DefinitionError
from workflow_engine.decisions import read_definition
from workflow_engine.site.cli import main

BPMN = read_definition(TEXT).to_bpmn()
DMN = read_definition(TABLE).to_dmn()
NOTE = '<bpmn:textAnnotation id="note"><bpmn:text>Ask legal</bpmn:text></bpmn:textAnnotation></bpmn:process>'


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command on files without endings. Returns the status, the output and the second file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")

    def call(command, *texts):
        names = ["A", "B", "C"][: len(texts)]
        for name, text in zip(names, texts, strict=True):
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        status = main([*command.split(), *names])
        return status, "".join(capsys.readouterr()), Path("B").read_bytes().decode()

    return call


@pytest.mark.parametrize(
    ("base", "word", "other"),
    [(TEXT, "Check", "2d"), (BPMN, "Check", "Claims"), (TABLE, "gold", "size"), (DMN, "gold", "tier")],
    ids=["yaml", "bpmn", "table", "dmn"],
)
def test_a_clash_is_named_and_marked_and_can_be_settled(run, base, word, other):
    ours, theirs = base.replace(word, "Mine"), base.replace(word, "Yours").replace(other, "P9D")
    status, said, text = run("merge", base, ours, theirs)
    assert status == 1 and "Mine" in said and "Yours" in said and "B has 1 clash" in said
    lines = text.splitlines()
    at = lines.index("<<<<<<< ours")
    assert "Mine" in lines[at + 1] and "Yours" in lines[at + 3] and lines[at + 4] == ">>>>>>> theirs"
    assert text.count("<<<<<<<") == 1 and "P9D" in text
    with pytest.raises(DefinitionError):
        read_definition(text)
    status, said, text = run("merge --theirs", base, ours, theirs)
    assert status == 0 and "settled for theirs" in said
    assert read_definition(text).to_yaml() == read_definition(theirs).to_yaml()


def test_markers_inside_a_quoted_text_still_stop_a_deployment(run):
    base = 'id: p\nnodes: []\ndescription: "One\n  two\n  three"\n'
    status, _, text = run("merge", base, base.replace("two", "2"), base.replace("two", "II"))
    with pytest.raises(DefinitionError, match="Finish the merge"):
        read_definition(text)
    assert status == 1 and "  2\n=======\n  II" in text


@pytest.mark.parametrize("theirs", ["id: [p", "", BPMN, TABLE, "services: {web: {}}", b"\x89PNG\x00\xff"])
def test_unusable_input_leaves_ours_alone(run, theirs):
    status, said, text = run("merge", TEXT, ours := TEXT.replace("Check", "Look"), theirs)
    assert (status, text) == (2, ours) and "B was not merged" in said


def test_files_merge_as_editors_save_them(run):
    ours = "\ufeff" + TEXT.replace("Check", "Prüfen").replace("\n", "\r\n")
    assert run("merge", TEXT, ours, TEXT.replace("2d", "3d").encode("utf-16")) == (
        0,
        "",
        ours.replace("2d", "3d"),
    )
    assert run("merge", "", TEXT, TEXT + "# More\n") == (0, "", TEXT + "# More\n")


@pytest.mark.parametrize(
    ("old", "new", "status", "said"),
    [
        (TEXT, TEXT, 0, ""),
        (TEXT, TEXT.replace("\n", "\r\n").replace("'", '"'), 0, "only written differently"),
        (read_definition(TEXT).to_yaml(), BPMN, 0, "only written differently"),
        (TEXT, BPMN.replace("Check", "Look"), 1, "label from 'Check' to 'Look'"),
        (TABLE, DMN.replace("gold", "tin"), 1, 'Changed rule 1: tier from "gold" to "tin".'),
        (TEXT, TEXT + "---\nid: more\n", 1, "Added the process 'more'."),
        (TEXT, TEXT + "# More\n", 1, "Nothing differs in how it runs.\nAdded the comment '# More'.\n"),
        (TEXT, TEXT + "layout: {a: [0, 0, 36, 36]}\n", 1, "in how it runs.\nThe layout differs.\n"),
        (BPMN, BPMN.replace("</bpmn:process>", NOTE), 1, "it runs.\nAdded the annotation 'Ask legal'.\n"),
        (BPMN, BPMN + "<!-- Draft -->", 1, "Added the comment 'Draft'."),
        (BPMN, BPMN.replace('id="b"', 'id="b" xmlns:x="urn:x" x:cost="7"'), 1, "settings of other tools"),
        (TEXT, changed(TEXT, ("end}", "end, lable: X}")), 1, "Added the faulty line"),
        (TABLE + "variables: [a]", TABLE + "variables: [{name: a, type: date}]", 1, "to 'a (date)'"),
        (TEXT + f"description: {'word ' * 20}one", TEXT + f"description: {'word ' * 20}two", 1, "word two'"),
        ("", TABLE, 1, "Added the decision 'price'."),
        (TEXT, "id: [p", 2, "B:2:1: error: This is not valid YAML"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_differences_are_said_in_words(run, old, new, status, said):
    found, output, _ = run("diff", old, new)
    assert found == status and said in output and bool(output) == bool(said)


def test_git_merges_and_compares_through_the_drivers(tmp_path):
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    interlock = shlex.quote(str(Path(sys.executable).with_name("interlock")))

    def git(*arguments, status=0):
        done = subprocess.run(
            ["git", *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    def commit(files):
        for name, text in files.items():
            (tmp_path / name).write_text(text)
        git("add", ".")
        git("commit", "-m", "Edit")

    git("init", "-b", "main")
    git("config", "user.name", "Analyst")
    git("config", "user.email", "analyst@example.com")
    git("config", "merge.interlock.driver", f"{interlock} merge --fallback --name=%P %O %A %B")
    git("config", "diff.interlock.command", f"{interlock} diff --")
    other = "a: 1\n\n\n\nb: 1\n"
    attributes = "*.yaml merge=interlock diff=interlock\n"
    commit({".gitattributes": attributes, "my claims.yaml": TEXT, "other.yaml": other})
    git("switch", "-c", "theirs")
    theirs = changed(TEXT, ("Check", "Examine"), ("2d}", "3d}"))
    commit({"my claims.yaml": theirs, "other.yaml": other.replace("b: 1", "b: 2"), "-new.yaml": TABLE})
    git("switch", "main")
    ours = changed(TEXT, ("Check", "Look"), ("catch,", "catch, label: Wait,"))
    commit({"my claims.yaml": ours, "other.yaml": other.replace("a: 1", "a: 2")})

    assert "my claims.yaml: clash: " in git("merge", "theirs", status=1)
    assert (tmp_path / "other.yaml").read_text() == other.replace("1", "2")
    assert git("diff", "--name-only", "--diff-filter=U") == "my claims.yaml\n"
    settle = f"merge.interlock.driver={interlock} merge --theirs %O %A %B"
    git("-c", settle, "checkout", "--merge", "my claims.yaml")
    assert (tmp_path / "my claims.yaml").read_text() == changed(theirs, ("catch,", "catch, label: Wait,"))
    commit({})
    shown = git("diff", "HEAD~")
    assert "-new.yaml\n  Added the decision 'price'." in shown and "'Look' to 'Examine'" in shown
    assert "+b: 2" in shown
