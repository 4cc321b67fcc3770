"""The stand-alone Django project behind the `interlock` command."""
