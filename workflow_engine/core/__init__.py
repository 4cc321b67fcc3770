"""The interpreter: the only place that knows BPMN. It has no I/O, no clock and no randomness.

A `Run` takes a definition, a view of one instance's records and the time. Commands change the records
and put steps on the agenda; `interpreter.advance` works the agenda off. The store then writes what changed.
"""
