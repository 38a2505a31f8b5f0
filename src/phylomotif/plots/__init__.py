"""Figures, by matplotlib. A `draw_` function fills given axes; a `_figure` lays some out."""
