"""Rule text that is not in force yet: drafts, trials of them, and proposals."""
