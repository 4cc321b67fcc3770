"""For a real server: the handler of the invoice process. Run as a script, it adds that many invoices."""

import os
import sys
from pathlib import Path

from workflow_engine import TaskRefused, WorkflowEngine, handler


@handler("bank.pay")
def pay(task):
    if Path(os.environ["INTERLOCK_HOME"], "bank-closed").exists():
        raise TaskRefused(f"The bank is closed, so {task.instance_id} is not paid", retry=False)


def main(source, total):
    import django

    django.setup()
    from django.db import transaction

    engine = WorkflowEngine.durable()
    process = engine.publish(source).definition_id
    with transaction.atomic():
        for number in range(int(total)):
            engine.start(process, f"invoice-{number}", {"number": f"INV-{7000 + number}"})
    engine.run_until_idle()


if __name__ == "__main__":
    main(*sys.argv[1:])
