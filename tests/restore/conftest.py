from contextlib import contextmanager

import pytest
from django.db import transaction

from workflow_engine.runtime import restores


@pytest.fixture
def lost(database):
    """What happens inside is forgotten, as by a restore. Only the handlers' calls are not."""

    @contextmanager
    def since_the_backup():
        with transaction.atomic():
            yield
            transaction.set_rollback(True)
        restores.restored(database.engine, "ops", "")

    return since_the_backup
