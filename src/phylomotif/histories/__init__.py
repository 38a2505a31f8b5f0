"""Each site in each species, and its gains and losses on the tree."""
