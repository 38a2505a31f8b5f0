"""From what the user names to alignments in memory: sources, selection, genomes and controls."""
