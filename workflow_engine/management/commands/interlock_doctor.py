import json
from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from django.core.management.base import CommandError

from workflow_engine.management.base import InterlockCommand, add_handlers_option
from workflow_engine.runtime.engine import WorkflowEngine
from workflow_engine.runtime.maintenance import doctor
from workflow_engine.text import counted


class Command(InterlockCommand):
    help = "Check that stored instances are consistent, and repair them on request."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("ids", nargs="*", metavar="INSTANCE", help="default: all that have anything open")
        parser.add_argument("--repair", action="store_true", help="put right what it finds")
        parser.add_argument("--json", action="store_true", dest="as_json", help="one JSON object a finding")
        add_handlers_option(parser)

    def handle(self, *, ids: list[str], repair: bool, as_json: bool, **options: Any) -> None:
        from workflow_engine.runtime.maintenance.doctor import sweep
        from workflow_engine.store import models

        if missing := [id_ for id_ in ids if not models.Instance.objects.filter(id=id_).exists()]:
            raise CommandError(f"No instance has the id {missing[0]!r}.")
        context, examined = WorkflowEngine.durable().context, 0
        findings = [] if ids else self._show(sweep.strays(repair=repair), as_json)
        for instance_id in ids or sweep.instance_ids():
            examined += 1
            findings += self._show(doctor.examine(context, instance_id, repair=repair), as_json)
        findings += self._show(sweep.missing_files(ids), as_json)
        if not as_json:
            self.stdout.write(_summary(examined, findings))
        if not all(finding.repaired for finding in findings):
            raise CommandError("")

    def _show(self, found: Iterable[doctor.Finding], as_json: bool) -> list[doctor.Finding]:
        findings = list(found)
        for finding in findings:
            self.stdout.write(json.dumps(finding.to_dict()) if as_json else _line(finding))
        return findings


def _line(finding: doctor.Finding) -> str:
    line = f"{finding.instance_id}: {finding.message}" if finding.instance_id else finding.message
    return f"{line} Repair: {finding.remedy}." if finding.remedy else line


def _summary(examined: int, findings: list[doctor.Finding]) -> str:
    start = f"Examined {counted(examined, 'instance')}"
    if not findings:
        return f"{start}: nothing is wrong."
    repaired = sum(finding.repaired for finding in findings)
    advice = " `--repair` makes the repairs." if not repaired and any(f.remedy for f in findings) else ""
    return f"{start}: {counted(len(findings), 'finding')}, {repaired:,} repaired.{advice}"
