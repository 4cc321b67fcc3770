"""Settings of the stand-alone site. docs/settings.md lists the environment variables."""

import os

from workflow_engine.definition.limits import MAX_FILE_SIZE
from workflow_engine.hosting import APPS_FOR_PAGES
from workflow_engine.site import environment

INTERLOCK_HOME = environment.open_home()
SECRET_KEY = os.environ.get("INTERLOCK_SECRET_KEY") or environment.secret_key(INTERLOCK_HOME)
DEBUG = os.environ.get("INTERLOCK_DEBUG") == "1"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
ALLOWED_HOSTS += os.environ.get("INTERLOCK_ALLOWED_HOSTS", "").replace(",", " ").split()

if _public := environment.public_url():
    ALLOWED_HOSTS.append(str(_public.hostname))
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
if _public and _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [environment.PROBES]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [*APPS_FOR_PAGES, "servestatic"]
INSTALLED_APPS += ["workflow_engine", "workflow_engine.access", "designer", "monitor"]

MIDDLEWARE = [
    "workflow_engine.site.middleware.ProbesOnAnyHost",
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "workflow_engine.site.middleware.ContentSecurityPolicy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "workflow_engine.site.middleware.RequestLimits",
]

ROOT_URLCONF = "workflow_engine.site.urls"
ASGI_APPLICATION = "workflow_engine.site.asgi.application"
# Room for the largest definition file, as a JSON string.
DATA_UPLOAD_MAX_MEMORY_SIZE = 2 * MAX_FILE_SIZE
CSRF_FAILURE_VIEW = "workflow_engine.site.views.csrf_failure"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

DATABASES = {"default": environment.database(INTERLOCK_HOME)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

LOGIN_URL = "interlock_access:sign-in"
LOGIN_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]

STATIC_URL = "static/"
SERVESTATIC_USE_FINDERS = True
SERVESTATIC_ALLOW_ALL_ORIGINS = False
# An entry bundle keeps its name across versions, so browsers ask each time; the rest carry a hash.
SERVESTATIC_MAX_AGE = 0
SERVESTATIC_IMMUTABLE_FILE_TEST = r"/bundles/interlock/(chunks|assets)/"

globals().update(environment.mail_settings())

TIME_ZONE = os.environ.get("INTERLOCK_TIME_ZONE", "UTC")
USE_I18N = False

INTERLOCK_RETENTION = os.environ.get("INTERLOCK_RETENTION", "").strip() or None
INTERLOCK_FILES_DIR = environment.files_folder(INTERLOCK_HOME)
INTERLOCK_MAX_FILE_MB = environment.max_file_megabytes()

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
    "root": {"handlers": ["stderr"], "level": os.environ.get("INTERLOCK_LOG_LEVEL", "WARNING").upper()},
    "loggers": {"django": {"handlers": [], "level": "NOTSET"}, "django.request": {"level": "ERROR"}},
}
