"""What is claimed about a motif: its sites, its p-value, and whether it adds anything."""
