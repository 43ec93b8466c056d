"""Checked trees to exact distributions."""
