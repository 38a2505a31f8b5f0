"""Sentences that both a closing message and a page say."""

WITHOUT_CONTROL = (
    "No control was used, so 'significant' means only that a motif is commoner than a model of "
    "these regions' background predicts, and not that it is particular to these regions."
)
