"""Files. `queries.files` decides who may download which."""

from dataclasses import dataclass

from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse

from workflow_engine.api.http.routes import ApiRequest, Routes
from workflow_engine.forms import uploads

routes = Routes("Files", "Upload a file for an answer or a variable, and download one")


@dataclass
class FileReference:
    file: str
    """Its id."""
    name: str
    size: int
    """In bytes."""
    type: str
    """The media type that its name suggests."""


@routes.add("POST files/", *uploads.UPLOADERS, statuses=(201,))
def upload_file(call: ApiRequest, upload: "UploadedFile[bytes]") -> FileReference:
    """Upload a file

    Pass the answer on unchanged, as the value of a variable. An upload that is not used is removed.
    """
    return FileReference(**uploads.store(call.user, upload))


@routes.add("GET files/<str:id>/")
def download_file(call: ApiRequest, id: str) -> FileResponse:
    """Download a file

    It is not found unless it is your own upload, or is in a task, a job or an instance that you may see.
    """
    return uploads.download(call.request, call.user, id)
