"""A table names a clade by its species, with commas between them."""

from collections.abc import Collection


def species_in(clade: str, species: Collection[str]) -> list[str]:
    """A name may hold commas itself, so the longest of `species` that fits is taken each time."""
    parts, names = clade.split(",") if clade else [], []
    if not any("," in name for name in species):
        return parts
    while parts:
        fitting = (n for n in range(len(parts), 1, -1) if ",".join(parts[:n]) in species)
        count = next(fitting, 1)
        names.append(",".join(parts[:count]))
        del parts[:count]
    return names
