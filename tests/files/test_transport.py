"""Uploads and downloads: limits, names and headers."""

import io
from urllib.parse import quote

import pytest
from asgiref.sync import async_to_sync
from django.core.files.storage import storages
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.files.offers import fetch, kept, upload
from workflow_engine import InvalidInput, NotFound, files
from workflow_engine.definition.files import stand_in


@pytest.fixture
def ada(client_as):
    return client_as("participant", name="ada")


def test_a_page_is_never_served_as_one(ada, folder):
    content = b"<script>alert(1)</script>" * 100
    sent = ada.post("/tasks/files/", {"file": SimpleUploadedFile("page.html", content, "image/png")}).json()
    assert (sent["name"], sent["size"], sent["type"]) == ("page.html", 2500, "text/html")
    for url in (sent["url"], f"/api/v1/files/{sent['file']}/"):
        answer = ada.get(url, headers={"Accept-Encoding": "gzip"})
        assert answer.getvalue() == content
        assert answer["Content-Type"] == "application/octet-stream"
        assert answer["Content-Disposition"] == 'attachment; filename="page.html"'
        assert answer["Content-Security-Policy"] == "sandbox; default-src 'none'"
        assert (answer["X-Content-Type-Options"], answer["Content-Length"]) == ("nosniff", "2500")
        assert {"no-store", "private"} <= set(answer["Cache-Control"].split(", "))
    [path] = folder.glob("??/*")
    assert "page" not in path.name and path.name not in sent["file"]


def test_a_download_streams_under_asgi(ada, async_client):
    reference = files.store("big.bin", content := bytes(range(256)) * 3000, uploader="ada")
    async_client.force_login(ada.user)

    async def chunks():
        return [
            it
            async for it in (await async_client.get(f"/tasks/files/{reference['file']}/")).streaming_content
        ]

    parts = async_to_sync(chunks)()
    assert (b"".join(parts), len(parts)) == (content, 3)


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ('a"; b=".txt', r'filename="a\"; b=\".txt"'),
        ("a\r\nSet-Cookie: x\0.txt", 'filename="aSet-Cookie: x.txt"'),
        ("../../secret-key", 'filename="secret-key"'),
        ("C:\\Users\\ada\\offer.pdf", 'filename="offer.pdf"'),
        ("..", 'filename="file"'),
        ("offer\u202efdp.exe", 'filename="offerfdp.exe"'),
        ("Übersicht 订单.pdf", f"filename*=utf-8''{quote('Übersicht 订单.pdf')}"),
        ("a" * 500 + ".pdf", f"filename*=utf-8''{'a' * 179}{quote('…')}{'a' * 16}.pdf"),
    ],
)
def test_any_name_stays_text(ada, name, header):
    reference = files.store(name, b"x", uploader="ada")
    assert ada.get(f"/tasks/files/{reference['file']}/")["Content-Disposition"] == f"attachment; {header}"


def test_what_is_past_a_limit_is_refused_and_not_stored(ada, client_as, folder, settings, monkeypatch):
    settings.INTERLOCK_MAX_FILE_MB = 0.001
    monkeypatch.setattr(files, "MAX_UNSENT", 2)
    for size, words in (
        (1001, "'offer.pdf' is too large"),
        (20_000, "The file is too large"),
        (0, "is empty"),
    ):
        assert words in upload(ada, content=b"x" * size).json()["detail"]
    assert "multipart/form-data" in ada.post("/api/v1/files/", {}, "application/json").json()["detail"]
    assert upload(client_as("viewer")).status_code == 403
    assert kept(folder) == []
    assert [upload(ada, content=b"x" * 1000).status_code for _ in range(3)] == [201, 201, 400]
    assert upload(client_as("participant")).status_code == 201


def test_an_upload_with_a_key_is_stored_once(ada, folder):
    key = {"Idempotency-Key": "k"}
    assert upload(ada, **key).json() == upload(ada, **key).json()
    assert upload(ada, content=b"other", **key).status_code == 422
    assert kept(folder) == [b"%PDF"]


def test_files_go_to_their_own_storage_and_never_to_the_default_one(ada, settings):
    settings.INTERLOCK_FILES_DIR = None
    assert "set INTERLOCK_FILES_DIR" in upload(ada).json()["detail"]
    backend = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"interlock": backend}
    assert fetch(ada, upload(ada).json()) == b"%PDF"
    assert storages["interlock"].listdir("")[0]


def test_a_storage_that_fails_says_so(ada, folder):
    folder.write_text("a file is in the folder's place")
    assert "could not be stored" in upload(ada).json()["detail"]


def test_python_stores_a_stream_and_names_what_it_cannot_open(db):
    with files.open(files.store("a.txt", io.BytesIO(b"abc"))) as content:
        assert content.read() == b"abc"
    for text in ("abc", io.StringIO("abc")):
        with pytest.raises(InvalidInput, match="must be bytes"):
            files.store("a.txt", text)
    with pytest.raises(InvalidInput, match="not the reference"):
        files.open(None)
    with pytest.raises(NotFound, match="No file has the id"):
        files.open(stand_in("a.txt"))
