"""Reads checked rules back in plain English."""
