"""A motif and a tree that the tests of histories share."""

import numpy as np

import phylomotif as pm

TREE = "((((a:0.05,b:0.05):0.08,c:0.15):0.05,(d:0.1,e:0.1):0.08):0.1,f:0.25);"
SITE, BROKEN = "TGACCTTAGGCA", "TCACATTCGGTA"
MATRIX = 0.01 + 0.96 * np.array([[base == letter for base in "ACGT"] for letter in SITE])
MOTIF = pm.KnownMotif("M1", "factor", MATRIX)
RECIPE = {"motif": MATRIX, "tree": TREE, "negatives": 0, "length": 80, "both_strands": True}
