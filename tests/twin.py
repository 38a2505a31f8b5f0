"""The model of docs/model.md in plain NumPy, sharing no code with the package's likelihood.

Arrays of columns are [species, column] codes, with 4 for a missing base.
"""

import numpy as np


def with_missing_contexts(table):
    """A [context, base] table as an array with one axis of 5 for each base of the context."""
    order = round(np.log(len(table)) / np.log(4))
    table = table.reshape((4,) * order + (4,))
    for axis in range(order):
        table = np.concatenate([table, table.mean(axis, keepdims=True)], axis)
    return table


def draw_probabilities(table, codes):
    """[row, column, base] π given the earlier bases of each row, missing before its start."""
    table = with_missing_contexts(table)
    order, length = table.ndim - 1, codes.shape[1]
    padded = np.pad(codes, ((0, 0), (order, 0)), constant_values=4)
    chosen = table[tuple(padded[:, lag : lag + length] for lag in range(order))]
    return np.broadcast_to(chosen, (*codes.shape, 4))


def prune(background, codes, table, rate):
    """[age, column] the likelihood of each age's clade."""
    tree, draws = background.topology, draw_probabilities(table, codes)
    partials, marginals = [], []
    for node, children in enumerate(tree.children):
        if children:
            partial = 1.0
            for child in children:
                kept = (1 - background.gammas[child]) ** rate
                partial = partial * (
                    kept * partials[child] + (1 - kept) * marginals[child][:, None]
                )
        else:
            bases = codes[background.species.index(tree.names[node])]
            partial = np.vstack([np.eye(4), np.ones(4)])[bases]
        partials.append(partial)
        marginals.append((draws[background.context_rows[node]] * partial).sum(axis=1))
    return np.array([marginals[node] for node in background.age_nodes])


def background_columns(background, codes):
    """[age, column] L_background, for a chain that starts at the first column."""
    return sum(
        weight * prune(background, codes, background.probabilities, rate)
        for rate, weight in zip(background.rates, background.rate_weights, strict=True)
    )


def reverse_complement(codes):
    return np.array([3, 2, 1, 0, 4])[codes[:, ::-1]]


def age_ratios(background, motif, codes, both_strands=True):
    """[age, strand, start] each window's ratio times the age's weight; 0 if it is not valid."""
    width, count = motif.width, max(codes.shape[1] - motif.width + 1, 0)
    null = background_columns(background, codes)
    ratios = np.ones((len(null), 1 + both_strands, count))
    for strand, read in enumerate([codes, reverse_complement(codes)][: 1 + both_strands]):
        for position, (table, rate) in enumerate(
            zip(motif.probabilities, motif.rates, strict=True)
        ):
            # Early positions have equal rows for bases before the window, so may be given them.
            likelihoods = prune(background, read, table, rate)[:, position : position + count]
            ratios[:, strand] *= likelihoods[:, ::-1] if strand else likelihoods
    for position in range(width):
        ratios /= null[:, None, position : position + count]
        ratios *= codes[0, position : position + count] != 4
    for start in range(count if background.order else 0):
        after = slice(start + width, start + width + background.order)
        restarted = background_columns(background, codes[:, after])[-1]
        ratios[:, :, start] *= np.prod(restarted / null[-1, after])
    return ratios * motif.age_weights[:, None, None]


def region_ratio(background, motif, codes, both_strands=True):
    ratios = age_ratios(background, motif, codes, both_strands).sum(axis=0)
    valid = ratios > 0
    if not valid.any():
        return 1.0
    return 1 - motif.site_probability + motif.site_probability * ratios[valid].mean()
