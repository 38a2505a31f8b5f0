"""The one rule for whether a motif adds anything to those before it."""


def is_new(support: float, left: float) -> bool:
    """Whether a third of its `support`, in nats, is `left` once the earlier motifs claim theirs.

    If not, it is a copy, a part or a blend of those, or a variant that they nearly cover.
    """
    return support - left <= abs(support) * 2 / 3
