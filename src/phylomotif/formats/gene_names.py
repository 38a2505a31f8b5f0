"""What a gene is called in the last column of GTF or GFF3."""

import re
from typing import NamedTuple
from urllib.parse import unquote

# A spreadsheet doubles the quotes.
_ATTRIBUTE = re.compile(r'(?:^"?|;)\s*(\w+)(?:=|\s+)(""[^";]+""|"[^"]*"|[^;]*)')
_PREFIX = re.compile(r"^(gene[:-]|transcript:|rna-)", re.IGNORECASE)
_IDENTIFIERS = ("gene_id", "ID", "locus_tag", "ref_gene_id")
_SYMBOLS = (
    "gene_name", "ref_gene_name", "gene_symbol", "symbol", "gene", "locus", "Name", "sequence_name",
)  # fmt: skip
_REFERENCES = ("Dbxref", "db_xref", "dbxref", "hgnc_id", "mgi_id")
_ALIASES = ("gene_synonym", "synonym", "Alias", "old_locus_tag")
_BIOTYPES = ("gene_biotype", "gene_type", "biotype", "locus_type")
_ENTREZ = ("geneid", "entrezgene", "entrez", "ncbi_gene", "ncbigene")


class Names(NamedTuple):
    identifiers: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    references: tuple[str, ...] = ()  # its identifiers in other databases
    aliases: tuple[str, ...] = ()
    biotype: str = ""

    def joined(self, other: "Names") -> "Names":
        a, b, c, d = (tuple(dict.fromkeys((*self[n], *other[n]))) for n in range(4))
        return Names(a, b, c, d, self.biotype or other.biotype)


def attributes_of(text: str) -> dict[str, list[str]]:
    """GTF repeats a key that has several values."""
    attributes: dict[str, list[str]] = {}
    for key, quoted in _ATTRIBUTE.findall(text):
        if value := quoted.strip('" \t\n'):
            attributes.setdefault(key, []).append(unquote(value))
    return attributes


def names_of(identifier: str, text: str, is_gene: bool = False) -> Names:
    """Unless the row `is_gene`, its ID, name and aliases are its own, and not the gene's."""
    attributes = attributes_of(text)
    for key in () if is_gene else ("ID", "Name", "Alias"):
        attributes.pop(key, None)

    def values(keys: tuple[str, ...]) -> list[str]:
        return [value for key in keys for value in attributes.get(key, ())]

    def lists(keys: tuple[str, ...]) -> list[str]:
        return [part.strip() for value in values(keys) for part in re.split("[,;]", value)]

    # Bakta's Name is the product, and Araport's locus a number of its own.
    others = {*attributes.get("product", ()), *filter(str.isdecimal, attributes.get("locus", ()))}
    identifiers = map(without_prefix, filter(None, (identifier, *values(_IDENTIFIERS))))
    return Names(
        tuple(dict.fromkeys(identifiers)),
        tuple(dict.fromkeys(name for name in values(_SYMBOLS) if name not in others)),
        tuple(map(_reference, lists(_REFERENCES))),
        tuple(name for name in lists(_ALIASES) if name and not name.isdecimal()),
        "".join(values(_BIOTYPES)[:1]),
    )


def without_prefix(name: str) -> str:
    """Ensembl writes gene:ENSG… and transcript:ENST…, and NCBI gene-TP53 and rna-NM_…"""
    return _PREFIX.sub("", name)


def _reference(text: str) -> str:
    """Without its database. Only Entrez's numbers stand alone."""
    database, _, name = text.partition(":")
    return name if name and (database.lower() in _ENTREZ or not name.isdecimal()) else text
