"""The merge of BPMN and DMN files. `merge.py` lists its steps."""
