"""Who may do a user task, and what its form takes."""
