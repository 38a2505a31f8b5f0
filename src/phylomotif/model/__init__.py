"""Parameters and settings, all immutable, and arithmetic on motifs."""
