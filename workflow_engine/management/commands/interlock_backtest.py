import json
import time
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any

from django.core.management.base import CommandError

from workflow_engine.definition.form_files import read_with_forms
from workflow_engine.errors import DefinitionError
from workflow_engine.management.backtest_report import worded
from workflow_engine.management.base import InterlockCommand, add_since_option, between, problems_in
from workflow_engine.management.definition_files import Definition, definition_in
from workflow_engine.runtime import arguments
from workflow_engine.runtime.backtests.outcomes import Outcome
from workflow_engine.runtime.backtests.running import DEFAULT_LIMIT, MAX_LIMIT, BacktestRun, Progress
from workflow_engine.runtime.backtests.summary import Summary
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.text import counted

_SECONDS_BETWEEN_COUNTS = 0.1


class Command(InterlockCommand):
    help = "Replay past instances against a draft, and say which would have gone differently."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a process or a decision, in YAML, BPMN or DMN")
        add_since_option(parser)
        meaning = "only the newest N instances (default %(default)s)"
        parser.add_argument(
            "--limit", type=between(1, MAX_LIMIT), default=DEFAULT_LIMIT, metavar="N", help=meaning
        )
        parser.add_argument(
            "--sum", metavar="VARIABLE", help="add up this number for each group in the report"
        )
        parser.add_argument(
            "--json", action="store_true", help="list every changed and skipped instance as JSON"
        )
        meaning = "exit with 1 if an instance changes, or if there are some and none can be replayed"
        parser.add_argument("--fail-on-change", action="store_true", help=meaning)

    def handle(self, *, file: str, since: str | None, limit: int, **options: Any) -> None:
        if options["json"] and options["sum"]:
            raise CommandError("The JSON has no sums. Leave out --sum or --json.", returncode=2)
        engine, summary = WorkflowEngine.durable(), Summary()
        draft = _read(engine, file)
        run = BacktestRun(engine.context, draft, since=arguments.since(since, engine.now()), limit=limit)
        if options["json"]:
            self._write_json(self._outcomes(run, summary), summary)
        else:
            for _ in self._outcomes(run, summary):
                pass
            self.stdout.write(worded(draft, summary, options["sum"]))
        if not options["fail_on_change"]:
            return
        if summary.changed:
            raise CommandError(f"{counted(summary.changed, 'instance')} would have gone differently.")
        if summary.skipped and not summary.replayed:
            raise CommandError("No instance could be replayed, so nothing shows that the draft changes none.")
        if summary.skipped or not summary.replayed:
            unchecked = f"{summary.skipped:,} skipped" if summary.skipped else "there are none to replay"
            self.stderr.write(f"No replayed instance changes, but {unchecked}.", str)

    def _outcomes(self, run: BacktestRun, summary: Summary) -> Iterator[Outcome]:
        with self._progress() as progress:
            for outcome in run.reporting(progress):
                summary.add(outcome)
                yield outcome

    def _write_json(self, outcomes: Iterable[Outcome], summary: Summary) -> None:
        """The lists wait in files, so that memory does not grow, and an interrupted run prints nothing."""
        with TemporaryFile("w+") as changed, TemporaryFile("w+") as skipped:
            for outcome in (it for it in outcomes if not it.is_same):
                (changed if outcome.difference else skipped).write(json.dumps(outcome.to_dict()) + "\n")
            self.stdout.write(f'{{"replayed": {summary.replayed}, "same": {summary.same}', ending="")
            for key, entries in (("changed", changed), ("skipped", skipped)):
                self.stdout.write(f', "{key}": [', ending="")
                entries.seek(0)
                for number, entry in enumerate(entries):
                    self.stdout.write(f"{',' * bool(number)}\n  {entry.rstrip()}", ending="")
                self.stdout.write("]", ending="")
            self.stdout.write("}")

    @contextmanager
    def _progress(self) -> Iterator[Progress | None]:
        """Counts in one line of a terminal, and clears it whatever ends the run."""
        if not self.stderr.isatty():
            yield None
            return
        shown_at = 0.0

        def show(done: int, total: int) -> None:
            nonlocal shown_at
            if time.monotonic() - shown_at >= _SECONDS_BETWEEN_COUNTS:
                shown_at = time.monotonic()
                self._overwrite(f"Replayed {done:,} of {total:,}")

        try:
            yield show
        finally:
            self._overwrite("")

    def _overwrite(self, text: str) -> None:
        self.stderr.write(f"\r\x1b[K{text}", str, ending="")
        self.stderr.flush()


def _read(engine: WorkflowEngine, path: str) -> Definition:
    with problems_in(path):
        if (draft := definition_in(read_with_forms(path))) is None:
            raise CommandError(f"{path} is empty.")
        if errors := [problem for problem in engine.check(draft) if problem.severity == "error"]:
            raise DefinitionError(errors)
    return draft
