"""Runs a process on the real engine, in memory.

A simulation is a list of scenario steps. The browser holds the list, and the server plays it from the start
for each request. Going back shortens the list, saving stores it, and the server keeps no state.
"""
