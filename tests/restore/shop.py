"""Run with a site's settings: does the steps that its arguments name, and prints the handlers' calls."""

import json
import sys

from workflow_engine import Handler, RestorePending, WorkflowEngine

ORDER = """
id: order
nodes:
  - {id: ok, kind: user_task}
  - {id: reserve, kind: service_task, handler: reserve}
  - {id: pay, kind: service_task, handler: pay}
edges: [ok -> reserve -> pay]
"""


def main(steps):
    calls = {}

    def note(task):
        calls[task.handler] = task.idempotency_key

    handlers = {"reserve": Handler("reserve", note, effect="idempotent"), "pay": Handler("pay", note)}
    engine = WorkflowEngine.durable(handlers=handlers)
    try:
        if "start" in steps:
            engine.publish(ORDER)
            engine.start("order", "order-1")
        if "approve" in steps:
            engine.instance("order-1").complete_task("ok")
        engine.run_until_idle()
    except RestorePending as error:
        calls["refused"] = str(error)
    print(json.dumps(calls))


if __name__ == "__main__":
    main(sys.argv[1:])
