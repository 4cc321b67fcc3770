"""Trying a process on the real core, in memory.

A simulation is a list of scenario steps, which the browser holds and the server plays anew for each
request. So going back is a shorter list, saving is keeping the list, and nothing is left to clean up.
"""
