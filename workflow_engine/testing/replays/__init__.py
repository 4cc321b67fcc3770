"""Turns the replay of a past instance into the steps of a scenario."""
