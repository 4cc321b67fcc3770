"""Lists of open tasks that cost the same however many there are. `store/task_index.py` has their rows."""
