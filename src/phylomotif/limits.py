"""The sizes past which input is refused. All lie well above real use."""

from typing import NamedTuple

from phylomotif.errors import PhylomotifError


class Limit(NamedTuple):
    most: int
    what: str
    remedy: str

    def check(self, count: int) -> None:
        if count > self.most:
            raise PhylomotifError(f"more than the limit of {self.most:,} {self.what}", self.remedy)


SPECIES = Limit(1_000, "species", "Choose some with --species.")
REGIONS = Limit(1_000_000, "regions", "Keep only the strongest in the input file.")
REGION_LENGTH = Limit(
    10_000_000, "bases in one region", "Cut it into windows, or use scan on a MAF."
)
WINDOW = Limit(100_000, "bases for --window", "Lower it, or give the wide intervals themselves.")
PROMOTER = Limit(100_000, "bases in a promoter", "Lower --upstream or --downstream.")
ALIGNED_BASES = Limit(
    4_000_000_000, "bases (columns × species) in memory", "Use fewer regions or species."
)
LINE = Limit(100_000_000, "bytes in one line", "Check that this is the right file, and is text.")
MAF_BLOCK = Limit(1_000_000_000, "bytes in one MAF block", "Split its blocks into shorter ones.")
MAF_LEAD_IN = Limit(
    500_000_000, "bytes of MAF before the reference's first row", "Check --reference."
)
WHOLE_DOWNLOAD = Limit(
    2_000_000_000,
    "bytes of a remote bigMaf that is read whole",
    "Give --peaks or --genes, with the --reference that it was built on; or download it.",
)
SEARCHED_GENOME = Limit(
    4_000_000_000,
    "bases in a genome that is searched for orthologs",
    "Give only some of its chromosomes, or a genome alignment with --maf.",
)
GENOME_WITH_RELATIVES = Limit(
    200_000_000,
    "bases in a genome that is scanned whole with --relatives",
    "Add --peaks or --genes, or --per-gene with --annotation.",
)
GENES = Limit(2_000_000, "genes", "Keep only those of one genome.")
MOTIF_WIDTH = Limit(100, "positions in a motif", "Use a narrower motif.")
WHOLE_FILE = Limit(
    200_000_000, "characters in a file of motifs, a tree or a model", "Check that it is one."
)
MOTIFS = Limit(100, "motifs to discover", "Lower --motifs.")
SEARCHED_BASES = Limit(
    1_000_000_000, "bases (columns × up to 12 species) to search", "Use fewer regions or species."
)
SITES = Limit(50_000_000, "sites of one motif", "Lower --p-value.")
TRACED_BASES = Limit(
    100_000_000_000,
    "aligned bases × motifs in one history or footprinting",
    "Choose some motifs with --motif.",
)
PRESENCE = Limit(50_000_000, "sites × species in one history", "Use fewer motifs or regions.")
TESTED_MOTIFS = Limit(20_000, "motifs to test for enrichment", "Choose some with --motif.")
TESTED_LENGTH = Limit(200_000, "bases in one region to test", "Cut it down with --window.")
TESTED_BASES = Limit(
    100_000_000, "bases of the reference to test", "Use fewer with --top, or a smaller --window."
)
CONDITIONS = Limit(1_000, "conditions", "Give --by fewer columns, or one with fewer labels.")
CONDITION_CELLS = Limit(50_000_000, "rows × conditions", "Use fewer rows, or fewer conditions.")
RESTARTS = Limit(10_000, "restarts", "Lower --restarts.")
THREADS = Limit(1_024, "threads", "Lower --threads.")
SIMULATED_LENGTH = Limit(100_000, "bases in one simulated region", "Lower --length.")
RATE_CATEGORIES = Limit(32, "rate categories", "Give fewer --flank-rates.")
SETTINGS = Limit(200, "settings in one study", "Shorten the lists, or split the study.")
REPEATS = Limit(10_000, "repeats", "Lower --repeats.")
FITS = Limit(200_000, "fits in one study", "Lower --repeats, or split the study.")
PAIRED_SPECIES = Limit(120, "species to compare in all pairs", "Leave out --all-pairs.")
COMPARED_MOTIFS = Limit(200, "motifs in the first set", "Give the larger set second.")
