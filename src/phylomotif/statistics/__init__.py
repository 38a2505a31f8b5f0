"""Plain statistics that know nothing of motifs."""
