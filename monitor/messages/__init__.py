"""Pages for messages and intents."""
