"""The pages of reports. `workflow_engine/queries/reports.py` works out their figures."""
