"""The merge of YAML files."""
