"""A request with an offer, and the ways to send and fetch files."""

from django.core.files.uploadedfile import SimpleUploadedFile

PURCHASE = """
id: purchase
access: {start: [participant]}
form:
  - {name: offer, type: file, label: The offer}
  - {name: remark, type: text}
nodes:
  - {id: budget, kind: user_task, assignee: bob, inputs: {remark: =remark}, form: [{name: memo, type: file}]}
  - id: check
    kind: user_task
    users: [cleo, ada]
    exclude: [=initiator]
    inputs: {offer: =offer}
    form: [{name: notes, type: file, multiple: true}]
edges: [budget -> check]
"""


def upload(client, name="offer.pdf", content=b"%PDF", **headers):
    return client.post("/api/v1/files/", {"file": SimpleUploadedFile(name, content)}, headers=headers)


def post(client, path, **body):
    return client.post(f"/api/v1/{path}", body, "application/json")


def fetch(client, reference):
    """The content, or None if it is not found. All three routes must agree."""
    answers = (client.get(f"/{it}/files/{reference['file']}/") for it in ("api/v1", "tasks", "monitor"))
    [(status, content)] = {
        (it.status_code, it.getvalue() if it.status_code == 200 else None) for it in answers
    }
    assert status in (200, 404)
    return content


def complete(client, **variables):
    [task] = client.get("/api/v1/tasks/?mine=true").json()["results"]
    return post(client, f"tasks/{task['id']}/complete/", variables=variables)


def kept(folder):
    return sorted(
        path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file() and path.parent.name != "uncommitted"
    )
