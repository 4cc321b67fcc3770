import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from designer.models import Draft, new_token
from workflow_engine.definition import ProcessDefinition


class Desk:
    """Makes the calls that the designer's pages make."""

    def __init__(self, client):
        self.client = client

    def get(self, path, status=200):
        response = self.client.get(f"/designer/{path}", headers={"Accept": "application/json"})
        assert response.status_code == status, response.content
        return response

    def post(self, path, status=200, **body):
        headers = {"Accept": "application/json"}
        response = self.client.post(f"/designer/{path}/", body, "application/json", headers=headers)
        assert response.status_code == status, response.content
        return response.json()

    def send_file(self, data, name="file.yaml"):
        file = SimpleUploadedFile(name, data.encode() if isinstance(data, str) else data)
        return self.client.post("/designer/import/", {"file": file})

    def upload(self, data, name="file.yaml"):
        response = self.send_file(data, name)
        assert response.status_code == 200, response.content
        return Draft.objects.latest("pk")

    def save(self, draft, xml, **body):
        body = {"revision": new_token(), "parents": [draft.revision], **body}
        return self.post(f"{draft.pk}/save", xml=xml, **body)

    def edit(self, draft, old, new):
        assert old in draft.xml
        self.save(draft, draft.xml.replace(old, new))
        draft.refresh_from_db()

    def publish(self, draft, status=200, **body):
        return self.post(f"{draft.pk}/publish", status, **{"revision": draft.revision, **body})

    def library(self, query=""):
        cards = self.client.get(f"/designer/?{query}").context["cards"]
        return [(draft.name, status["words"]) for draft, status in cards]


@pytest.fixture
def desk(client_as):
    return Desk(client_as("analyst"))


@pytest.fixture
def desk_of(client_as):
    return lambda *roles, **options: Desk(client_as(*roles, **options))


@pytest.fixture
def drawn():
    return lambda text: ProcessDefinition.from_yaml(text, strict=False).to_bpmn()
