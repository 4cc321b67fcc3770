"""What an earlier version has signed with the same secret key is still accepted."""

import hashlib

from django.core import signing
from django.http import QueryDict
from django.utils.crypto import salted_hmac

from designer.simulation import copies
from monitor.batches import confirmation
from workflow_engine.access import idempotency


def test_a_confirmation_on_an_open_page():
    posted = QueryDict(mutable=True)
    posted["counted"] = signing.dumps({"migrate": [3, 1]}, salt="monitor.fleet.confirmed")
    assert confirmation.unpack(posted) == {"migrate": {3, 4}}


def test_the_copy_of_an_instance_in_a_simulation():
    assert copies.unpack(signing.dumps({"format": 1}, salt="designer.simulation.copies")) == {"format": 1}


def test_the_fingerprint_that_is_stored_with_an_idempotency_key():
    digest = hashlib.sha256(b"POST").digest()
    stored = salted_hmac("workflow_engine.access.idempotency", digest, algorithm="sha256").hexdigest()
    assert idempotency.fingerprint("POST") == stored
