"""Which motifs set clusters, time points or other conditions apart."""
