"""Replays past instances against a draft, and says what would have gone differently."""
