"""The engine as programs use it: handles, handlers, and the worker. All changes pass through `work`."""
