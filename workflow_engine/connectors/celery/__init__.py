"""Handlers on a Celery fleet. Jobs stay in our table; a message only tells of one."""
