"""Sentences that both a closing message and a page say."""

WITHOUT_CONTROL = (
    "No control was used, so 'significant' means only that a motif is commoner or better conserved "
    "than a model of the background predicts, and not that it is particular to these regions."
)
