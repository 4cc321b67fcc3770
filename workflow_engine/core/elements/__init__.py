"""One module per family of elements. `interpreter` says which kind of node each serves."""
