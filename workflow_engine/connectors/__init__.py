"""Ways out of the engine that need no Python from the user: HTTP, e-mail, alerts and Celery."""
