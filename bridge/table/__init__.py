"""A table: its commands, who may give them, and its journal."""
