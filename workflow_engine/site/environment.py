"""Works out the settings that the environment does not give directly."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, unquote, urlsplit

import dj_database_url
import django
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

PROBES = r"^(healthz|metrics|api/v1/metrics/)$"
"""Load balancers and Prometheus call these on each node, by its own address and without TLS."""


def open_home() -> Path:
    home = Path(os.environ.get("INTERLOCK_HOME") or user_data_path("interlock", appauthor=False))
    home = home.expanduser().absolute()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home


def secret_key(home: Path) -> str:
    """The site's key, made on first use and readable by its owner alone."""
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def files_folder(home: Path) -> Path:
    return Path(os.environ.get("INTERLOCK_FILES_DIR", "").strip() or home / "files").expanduser().absolute()


def max_file_megabytes() -> int | None:
    text = os.environ.get("INTERLOCK_MAX_FILE_MB", "").strip()
    if text and not (text.isdecimal() and int(text)):
        raise ImproperlyConfigured("INTERLOCK_MAX_FILE_MB must be a whole number of megabytes, such as 25.")
    return int(text) if text else None


def public_url() -> SplitResult | None:
    """The address at which users reach the site through a proxy."""
    if not (text := os.environ.get("INTERLOCK_URL", "").strip()):
        return None
    url = urlsplit(text.lower())
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/"):
        raise ImproperlyConfigured("INTERLOCK_URL must be like https://flows.example.com, without a path.")
    return url


def mail_settings() -> dict[str, Any]:
    """MAILERS, or the EMAIL_* settings that it replaces from Django 6.1 on."""
    server = _mail_server()
    if django.VERSION >= (6, 1):
        return {"MAILERS": {"default": {"OPTIONS": server}}}
    renamed = {"username": "host_user", "password": "host_password"}
    return {f"EMAIL_{renamed.get(name, name).upper()}": value for name, value in server.items()}


def _mail_server() -> dict[str, Any]:
    try:
        url = urlsplit(os.environ.get("INTERLOCK_SMTP_URL", "").strip() or "smtp://localhost")
        port = {"smtps": 465, "smtp+starttls": 587, "smtp": 25}[url.scheme]
        return {
            "host": url.hostname or "localhost",
            "port": url.port or port,
            "username": unquote(url.username or ""),
            "password": unquote(url.password or ""),
            "use_ssl": url.scheme == "smtps",
            "use_tls": url.scheme == "smtp+starttls",
        }
    except (KeyError, ValueError):
        remedy = "INTERLOCK_SMTP_URL must be like smtps://user:password@host, percent-encoded."
        raise ImproperlyConfigured(f"{remedy} The other schemes are smtp+starttls and smtp.") from None


def database(home: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": home / "interlock.sqlite3"}
    if url := os.environ.get("DATABASE_URL", "").strip():
        try:
            config = dict(dj_database_url.parse(url))
        except ValueError as error:
            remedy = "DATABASE_URL must be like postgres://user:password@host/name, percent-encoded."
            raise ImproperlyConfigured(remedy) from error
    options = config.setdefault("OPTIONS", {})
    if config["ENGINE"] == "django.db.backends.sqlite3":
        # A deferred transaction that goes on to write fails at once when another has written meanwhile.
        options.setdefault("transaction_mode", "IMMEDIATE")
        options.setdefault("timeout", 30)
        # A commit changes a few bytes in each of many indexes, and logs their whole pages.
        small_commits = "PRAGMA page_size=2048; PRAGMA wal_autocheckpoint=4000"
        durable_log = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL"
        options.setdefault("init_command", f"{small_commits}; {durable_log}")
    elif config["ENGINE"] != "django.db.backends.postgresql":
        raise ImproperlyConfigured("DATABASE_URL must name a PostgreSQL or SQLite database.")
    elif not find_spec("psycopg_pool"):
        raise ImproperlyConfigured("PostgreSQL needs its driver: pip install 'psycopg[binary,pool]'")
    else:
        # Daphne gives each concurrent request a thread, and so a connection.
        options["pool"] = {"min_size": 1, "max_size": int(os.environ.get("INTERLOCK_POOL_SIZE", "20"))}
        config["CONN_HEALTH_CHECKS"] = True
        # They outlive a transaction, and so fail behind a pooler in transaction mode.
        config["DISABLE_SERVER_SIDE_CURSORS"] = True
    return config
