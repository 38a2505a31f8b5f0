"""Genomes to cut regions from: one interface, and one module for each way of storing one."""
