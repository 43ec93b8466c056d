"""Odds at a table: of rolls, of whole actions and of answers, and the balance of a feature."""
