"""Sizes past which a file is refused. They are far above real use."""

MAX_FILE_SIZE = 10_000_000
"""Bytes or characters, also once YAML aliases are expanded."""
MAX_YAML_VALUES = 500_000
MAX_YAML_DEPTH = 100
MAX_ELEMENTS = 20_000
"""Nodes and edges of one process."""
MAX_ERRORS = 1_000
"""Checking a process stops after so many."""
MAX_PROCESSES = 200
MAX_NESTING = 30
"""Subprocesses, or lanes, inside each other."""
MAX_VALUE_DEPTH = 30
MAX_ID_LENGTH = 200
MAX_REMINDERS = 20
MAX_NAME = 255
"""Characters in a name or a key. Two of them fit in an entry of a PostgreSQL index."""
MAX_WHOLE_NUMBER = 1_000_000_000
"""Counts, quantities and retries."""
MAX_DECISIONS = 200
MAX_RULES = 10_000
MAX_COLUMNS = 100
MAX_CELLS = 100_000
"""In all the decision tables of a file."""
