"""E-mail on Django's mail backend: as a task, and as the delivery of intents and alerts."""
