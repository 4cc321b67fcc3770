"""A second person's approval, for the drafts that the admins' rule covers."""
