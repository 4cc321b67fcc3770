#!/usr/bin/env python
"""Django's commands, on the stand-alone site."""

import os

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "workflow_engine.site.settings")
    execute_from_command_line()
