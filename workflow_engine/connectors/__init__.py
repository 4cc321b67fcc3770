"""Built-in links to other systems, which need no Python from the user: HTTP, e-mail, alerts and Celery."""
