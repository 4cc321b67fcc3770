"""The engine as programs use it: instances, handlers and the worker. Each change is a `UnitOfWork`."""
