"""Text to trees with spans, and back."""
