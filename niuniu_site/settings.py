"""Every setting that a deployment changes comes from the environment; docs/deployment.md lists them."""

from pathlib import Path
from typing import Any

import django_stubs_ext
from csp.constants import NONE, SELF

from niuniu_site import environment

django_stubs_ext.monkeypatch()
SITE = Path(__file__).resolve().parent

DATA_DIR = environment.user_folder()
SECRET_KEY = environment.secret_key(DATA_DIR)
SQLITE_FILE = DATA_DIR / "niuniu.sqlite3"
SIGNING_KEY_FILE = DATA_DIR / "signing.key"
DEMO = environment.switch("NIUNIU_DEMO")
DEBUG = environment.switch("NIUNIU_DEBUG")
PUBLIC_HOSTS = environment.text("NIUNIU_HOSTS").replace(",", " ").split()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *PUBLIC_HOSTS]

INSTALLED_APPS = [
    "niuniu_site",
    "rounds",
    "rules",
    "niuniu_site.apps.StaffAdminConfig",
    "niuniu_site.apps.AccountsConfig",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "drf_standardized_errors",
    "rest_framework",
]
MIDDLEWARE = [
    "niuniu_site.errors.KeepMethodMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    # Before the next one, which reads a form's body.
    "niuniu_site.limits.BodyLimitMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "niuniu_site.limits.AnonymousLimitMiddleware",
    "niuniu_site.limits.DownloadLimitMiddleware",
    "niuniu_site.errors.UnavailableMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "niuniu_site.urls"
WSGI_APPLICATION = "niuniu_site.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [(environment.CHECKOUT if environment.IN_CHECKOUT else SITE) / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "rounds.web.pages.viewer",
            ],
        },
    }
]

# Database
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
DATABASES = {"default": environment.database(SQLITE_FILE)}
DATABASES["default"].update(CONN_MAX_AGE=60, CONN_HEALTH_CHECKS=True)
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # Otherwise a transaction that reads and then writes fails at once, whatever the timeout.
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # Without recursive_triggers, INSERT OR REPLACE passes the delete guards.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-64000;"
        "PRAGMA recursive_triggers=ON",
    }
else:
    # A server that does not answer is then a 503, not a request that hangs.
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)

# Tests run a job as soon as it is asked for, and so need no worker.
RUN_JOBS_AT_ONCE = False

# Signing in
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "history"
LOGOUT_REDIRECT_URL = "login"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
AXES_CLIENT_IP_CALLABLE = "niuniu_site.callers.client_address"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_ENABLE_RETRY_AFTER_HEADER = True
# The users' screen lifts a pause. Nothing else of axes is worth a screen, or keeping for good.
AXES_ENABLE_ADMIN = False
AXES_DISABLE_ACCESS_LOG = True
AXES_VERBOSE = False
if DEMO:
    # Cookies ignore ports, so the demo would otherwise sign the user out of their own site.
    SESSION_COOKIE_NAME = "demo_sessionid"

# Behind a reverse proxy
PROXIES = environment.count("NIUNIU_PROXIES")
if environment.switch("NIUNIU_HTTPS"):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
# A link's token is in its page's address, which a browser would otherwise repeat in every later request.
SECURE_REFERRER_POLICY = "strict-origin"

# Limits
CLIENT_TIMEOUT = environment.count("NIUNIU_CLIENT_TIMEOUT") or 75
# For each process, which has eight threads.
DOWNLOADS_AT_ONCE = 4
ANONYMOUS_RATE = environment.text("NIUNIU_ANONYMOUS_RATE") or "600/minute"
# The largest body from a stranger, from anyone else, and as an operator's upload.
LARGEST_ANONYMOUS_BODY = 256 * 1024
DATA_UPLOAD_MAX_MEMORY_SIZE = 5 * 1024 * 1024
LARGEST_UPLOAD = 100 * 1024 * 1024
LARGEST_UNPACKED_UPLOAD = 1024 * 1024 * 1024
DATA_UPLOAD_MAX_NUMBER_FILES = 1000

# Sizes of pages and batches
PAGE_SIZE = 20
ADMIN_PAGE_SIZE = 50
# The rounds that a bulk action decides in one transaction, for which the source's other writers have to wait.
DECISIONS_AT_ONCE = 1000
# Refusals have only raw text to search, so one search reads this many and then offers to go on.
REFUSALS_AT_ONCE = 2000

# Language and time
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_CODE = environment.choice("NIUNIU_LANGUAGE", [code for code, _name in LANGUAGES])
LOCALE_PATHS = [SITE / "locale"]
FORMAT_MODULE_PATH = "niuniu_site.formats"
TIME_ZONE = "UTC"

# Static files are served from where they lie, so there is no collectstatic step.
STATIC_URL = "/static/"
STATICFILES_DIRS = [SITE / "static"]
WHITENOISE_USE_FINDERS = True

# API
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["rounds.web.authentication.ActorAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rounds.web.authentication.HasActor"],
    "DEFAULT_PARSER_CLASSES": ["rules.api.formats.ExactJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "rules.api.formats.RouteDecides",
    "DEFAULT_SCHEMA_CLASS": "rules.api.schema.Schema",
    "EXCEPTION_HANDLER": "drf_standardized_errors.handler.exception_handler",
    "NUM_PROXIES": PROXIES,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
DRF_STANDARDIZED_ERRORS = {"EXCEPTION_HANDLER_CLASS": "rules.api.errors.ErrorHandler"}
SPECTACULAR_SETTINGS: dict[str, Any] = {
    "TITLE": "Niu Niu API",
    "DESCRIPTION": "Judge, record, replay and audit rounds of Niu Niu. Amounts are points, not money.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    # Without the second, Swagger UI asks a validator on another host.
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
    # Enums stay inline: named ones collide wherever two fields are called `kind` or `type`.
    "POSTPROCESSING_HOOKS": [],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "niuniu_site.logs.RedactingFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.server": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        # Scanners send these all day, and the answer already names NIUNIU_HOSTS.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}
