"""The likelihood ratios of windows that share no columns, such as those drawn for p-values.

A span is a window and the columns after it in which the background starts anew. All that a column
is weighed by lies in one run of positions, so it is pruned only once: the background's rate
categories, and then each motif's position or, after the window, the categories with a cut context.
"""

from collections.abc import Sequence

import numpy as np

from phylomotif.arrays import Floats, Ints
from phylomotif.kernels.pruning import RUN, Cells
from phylomotif.likelihood.pruning import Pruner, mixture_logs
from phylomotif.likelihood.screen import over_ages
from phylomotif.model.chain import raised
from phylomotif.model.parameters import Background, Motif


class Spans:
    def __init__(self, background: Background, pruner: Pruner, motifs: Sequence[Motif]) -> None:
        """The motifs have one width and order, and are read on the forward strand."""
        self._weights, self._motifs = background.rate_weights, motifs
        categories, width = len(background.rates), motifs[0].width
        self.run = -(-(categories + max(categories, len(motifs))) // RUN) * RUN
        order = max(background.order, motifs[0].order)
        plain = raised(background.probabilities, order)
        tables = np.tile(plain, (width + background.order, self.run, 1, 1))
        rates = np.tile(np.resize(background.rates, self.run), (len(tables), 1))
        for lane, motif in enumerate(motifs, categories):
            tables[:width, lane] = raised(motif.probabilities, order)
            rates[:width, lane] = motif.rates
        for known, after in enumerate(tables[width:]):
            after[categories:] = raised(plain.reshape(-1, 4**known, 4).mean(axis=0), order)
        self.model = pruner.process(tables.reshape(-1, *plain.shape), rates.ravel()).model

    def column_logs(self, words: Ints) -> Floats:
        """[motif, age, column, span] log ratios to the background, of [column, span, row] words."""
        width = self._motifs[0].width
        inside = self._logs(words[:width], 0, [self._weights, *np.ones((len(self._motifs), 1))])
        logs = np.empty((len(self._motifs), inside.shape[1], *words.shape[:2]))
        np.subtract(inside[1:], inside[0], out=logs[:, :, :width])
        plain, cut = self._logs(words[width:], width, [self._weights] * 2)[:, -1]  # the whole tree
        logs[:, :, width:] = cut - plain
        return logs

    def scores(self, column_logs: Floats) -> Floats:
        """[span] under the last motif."""
        return over_ages(column_logs[-1].sum(axis=1), self._motifs[-1].log_age_weights[:, None])

    def _logs(self, words: Ints, column: int, mixtures: list[Floats]) -> Floats:
        """[mixture, age, column, span] log likelihoods, from this column on."""
        (columns, spans, rows), length = words.shape, sum(map(len, mixtures))
        firsts = self.run * np.arange(column, column + columns, dtype=np.uint32).repeat(spans)
        cells = Cells(words.reshape(-1, rows), np.arange(len(firsts), dtype="u4"), firsts, length)
        logs = mixture_logs(cells, self.model, mixtures)
        return logs.reshape(*logs.shape[:2], columns, spans)
