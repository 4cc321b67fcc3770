"""Comment threads on a draft. They are rows of their own, and no part of any file or version."""
