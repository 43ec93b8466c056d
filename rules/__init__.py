"""The shipped games and homebrew, as rule text."""
