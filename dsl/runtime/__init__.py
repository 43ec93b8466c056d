"""Plays checked rules on a table's state.

Rules start other rules, so these modules call each other in circles. They import each other whole and look names up
when called.
"""
