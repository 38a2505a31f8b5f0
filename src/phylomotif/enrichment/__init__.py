"""Which motifs of a collection a set of regions holds more often than it should."""
