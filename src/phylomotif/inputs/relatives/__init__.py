"""Orthologs from the plain genomes of related species; docs/relatives.md has the method."""
