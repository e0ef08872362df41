"""Builds the sides, runs the rows, and reports."""
