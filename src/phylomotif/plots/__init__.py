"""Figures as plain values, and what turns those into SVG, PDF, or artists on matplotlib's axes.

The report does not draw with matplotlib, which would take longer than the search for its motifs.
"""
