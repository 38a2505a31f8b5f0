"""The p-value or q-value below which a finding is called significant."""

SIGNIFICANCE_LEVEL = 0.05
