"""Changing a table's rules: drafts, proposals, and installing packs with a preview."""
