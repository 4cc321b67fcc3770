"""Calls handlers on Celery workers. Jobs stay in Interlock's table, and a message only names one."""
