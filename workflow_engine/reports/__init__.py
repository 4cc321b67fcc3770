"""The figures of the reports: a row of facts for each instance, and totals of those by day and by month.

The engine knows nothing of them. Pages and REST read them through `queries/reports.py`.
"""
