"""An instance's records, and the `Run` through which one command reads and changes them."""
