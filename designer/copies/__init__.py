"""Drafts that share an id: finding them, and merging one of them, or the live version, into a draft."""
