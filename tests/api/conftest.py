import pytest
from django.test import Client

from workflow_engine import WorkflowEngine
from workflow_engine.access.tokens import issue_token


class Api:
    """A program with a token. Each method checks the status, and returns the answer's JSON."""

    def __init__(self, user):
        self.token = issue_token(user)
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Token {self.token}"})

    def send(self, method, path, body=None):
        url = path if "://" in path else f"/api/v1/{path}"
        if method == "GET":
            return self.client.get(url)
        return getattr(self.client, method.lower())(url, "" if body is None else body, "application/json")

    def expect(self, method, path, body, status):
        response = self.send(method, path, body)
        assert response.status_code == status, response.content
        if status >= 400:
            assert response["Content-Type"] == "application/problem+json"
            assert response.json()["status"] == status
        return response.json()

    def get(self, path, status=200):
        return self.expect("GET", path, None, status)

    def list(self, path):
        return self.get(path)["results"]

    def post(self, path, body=None, status=200):
        return self.expect("POST", path, body, status)

    def patch(self, path, body, status=200):
        return self.expect("PATCH", path, body, status)

    def publish(self, source):
        return self.send("POST", "definitions/", {"source": source}).json()["id"]

    def start(self, source, id=None, **variables):
        return self.post(
            "instances/", {"definition": self.publish(source), "id": id, "variables": variables}, 201
        )


@pytest.fixture
def api_as(user_with):
    return lambda *roles, name=None: Api(user_with(*roles, name=name))


@pytest.fixture
def api(api_as):
    return api_as("admin")


@pytest.fixture
def engine(db, monkeypatch):
    """The engine that the routes use."""
    engine = WorkflowEngine.durable()
    monkeypatch.setattr(engine.context, "works_in_transactions", True)
    return engine


@pytest.fixture(autouse=True)
def _only_the_api(settings):
    settings.ROOT_URLCONF = "tests.api.urls"
