"""The HTTP task. docs/http-task.md is its manual."""
