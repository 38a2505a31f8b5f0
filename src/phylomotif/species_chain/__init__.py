"""The chain over species: the quick model by which motifs are sought and tested."""
