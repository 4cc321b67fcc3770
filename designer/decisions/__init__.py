"""Decision tables in the designer. Their drafts are saved and published as those of processes are."""
