"""The site's settings in a throwaway home. DATABASE_URL selects PostgreSQL, as it does for users."""

import atexit
import os
import shutil
import tempfile

_home = os.environ["INTERLOCK_HOME"] = tempfile.mkdtemp(prefix="interlock-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

from workflow_engine.site.settings import *  # noqa: E402, F403
from workflow_engine.site.settings import DATABASES, MIDDLEWARE  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, because threads and other processes cannot share an in-memory database.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# It would list every static file for each test client. The browser tests cover it, on a real server.
MIDDLEWARE.remove("servestatic.middleware.ServeStaticMiddleware")
