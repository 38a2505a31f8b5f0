"""From peaks or genes to alignments: regions and controls, cut in one pass over each genome."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phylomotif import limits
from phylomotif.alignment import Alignments, Dropped, Region
from phylomotif.alphabet import COMPLEMENT_LETTERS
from phylomotif.errors import PhylomotifError, in_file
from phylomotif.formats.cells import column_title
from phylomotif.formats.coordinates import chromosome_key, require_shared_chromosome
from phylomotif.formats.peaks import Peaks, read_peaks
from phylomotif.formats.sheets import AnyTable, file_of
from phylomotif.inputs.controls import (
    AROUND,
    best_matches,
    between_peaks,
    candidates,
    default_quota,
    one_each,
    overlapping,
    promoter_quota,
    surroundings,
)
from phylomotif.inputs.extraction import Extraction
from phylomotif.inputs.gene_choice import chosen_genes, every_gene
from phylomotif.inputs.genes import read_genes
from phylomotif.inputs.genomes.opening import open_genome
from phylomotif.inputs.promoters import Promoters
from phylomotif.inputs.relatives.relatives import Relatives
from phylomotif.inputs.selection import filtered, species_order, strongest, well_covered
from phylomotif.inputs.source import DEFAULT_WINDOW, Source
from phylomotif.notes import note
from phylomotif.parallel import Progress

_FEWEST_CONTROLS = 20  # with fewer, as from a MAF of the peaks alone, no motif could be significant
_NO_CONTROL = {
    False: "There is no control: too little sequence lies near the peaks. --control can give one.",
    True: "There is no control: no other gene has a promoter to compare with.",
}
_CANDIDATES_SOUGHT = 2  # in relatives, for each control: those most like the peaks in the reference
_RENAME = "Rename the chromosomes on one side, and check that both are of the same assembly."


class _Request(NamedTuple):
    regions: Sequence[Region]
    dropped: Sequence[Dropped] = ()
    path: Path | None = None  # the file of peaks or genes, unless the regions were drawn
    matches: int = 0  # if they are candidates, how many to keep


def cut_regions(
    sources: Sequence[Source],
    control: str | AnyTable | None,
    known_species: Sequence[str],
    seed: int,
    progress: Progress,
) -> dict[Source, tuple[Alignments, Alignments | None]]:
    """Each source's alignments and control.

    `control` is "between", "matched", "none" or a file of peaks or genes. By default genes have the
    other genes' promoters, and peaks have matched regions, in a number that suits a search.
    """
    passes: dict[object, list[Source]] = {}
    for source in dict.fromkeys(sources):
        rename = frozenset(source.rename.items())
        choice = source.reference, source.species, rename, source.best_species is None
        passes.setdefault((source.genome, source.maf, source.relatives, choice), []).append(source)
    results = {}
    for group in passes.values():
        requests = [request for source in group for request in _requests(source, control, seed)]
        relatives = Relatives(group[0], known_species, progress) if group[0].relatives else None
        alone = Source(genome=group[0].genome) if relatives else group[0]
        genome = open_genome(alone, known_species, progress)
        annotations = [read_genes(one.annotation) for one in group if one.genes and one.annotation]
        aliases = {a: b for genes in annotations for a, b in genes.chromosome_names.items()}
        circles = {a: b for genes in annotations for a, b in genes.circles.items()}
        genome.axis.add_aliases(aliases)
        extraction = Extraction(genome, [one.regions for one in requests], progress, circles)
        spellings = _spellings(aliases, genome.chromosomes)
        species, cuts = species_order(genome.species, known_species), []
        for index, request in enumerate(requests):
            if request.regions and (request.path or index % 2 == 0):
                with in_file(request.path):
                    require_shared_chromosome(
                        _respelled(request.regions, spellings),
                        genome.chromosomes,
                        genome.noun,
                        _RENAME,
                    )
            cut = _along_strands(extraction.alignments(index, species))
            cuts.append(
                replace(
                    cut,
                    regions=_respelled(cut.regions, spellings),
                    dropped=(*request.dropped, *cut.dropped),
                )
            )
        if relatives:
            circles = {spellings.get(name, name): size for name, size in circles.items()}
            cuts = _with_relatives(cuts, requests, group, relatives, circles)
        for source, asked in zip(group, requests[1::2], strict=True):
            peaks, negatives = cuts.pop(0), cuts.pop(0)
            peaks = filtered(peaks, source, known_species)
            if asked.matches and len(peaks):
                negatives = _matched(peaks, negatives, asked.matches, source, control is None)
            has_control = len(negatives) > 0 if control is None else control != "none"
            if not has_control and control is None and len(peaks):
                note(_NO_CONTROL[source.genes is not None])
            results[source] = peaks, negatives if has_control else None
    return results


def _requests(
    source: Source, control: str | AnyTable | None, seed: int
) -> tuple[_Request, _Request]:
    path, promoters = source.regions_file, Promoters(source) if source.genes else None
    with in_file(path):
        if promoters and source.genes:
            table = promoters.table(source.genes, source.gene_column)
            if table.width > 1:
                note(f"The genes are those of {column_title(table.header, table.column)}.")
            peaks = promoters.of(listed := chosen_genes(table, source))
        elif source.peaks:
            peaks = read_peaks(source.peaks, source.summit_column, source.rank_by)
        else:
            raise PhylomotifError("nothing says which regions to cut", "Add --peaks or --genes.")
    strong, weak = strongest(peaks.regions, source.top, peaks.ranked_by)
    chosen = [peaks.regions[index] for index in strong]
    request = _windows(chosen, [*peaks.dropped, *weak], source.window, path)
    occupied = [*peaks.regions, *request.regions]  # weak peaks too are no place for a drawn control
    circles = promoters.genes.circles if promoters else {}
    if isinstance(control, AnyTable):
        with in_file(file_of(control)):
            others = _control_regions(control, source, promoters)
        negatives = _windows(others.regions, others.dropped, source.window, file_of(control))
        return request, _apart(negatives, [*chosen, *request.regions], circles)
    if control is None and promoters and request.regions:
        most = promoter_quota(request.regions, bool(source.maf_urls))
        most = min(most, source.most_controls or most)
        negatives = _windows(promoters.of_others(listed, most, seed), (), None, None)
        return request, _apart(negatives, occupied, circles)
    if control == AROUND:
        return request, _apart(_Request(surroundings(request.regions)), request.regions, circles)
    if control == "between":
        return request, _Request(between_peaks(occupied))
    if control == "none" or not request.regions:
        return request, _Request(())
    regions = request.regions
    usual = default_quota(regions[: source.most_controls], bool(source.maf_urls))
    kept, drawn = one_each(regions) if control else usual
    pool = candidates(regions, occupied, drawn, seed)
    return request, _Request(pool, matches=kept)


def _control_regions(control: AnyTable, source: Source, promoters: Promoters | None) -> Peaks:
    if promoters is None:
        return read_peaks(control, source.summit_column, is_control=True)
    if not promoters.are_intervals(control):
        return promoters.of(every_gene(promoters.table(control, None)))
    others = read_peaks(control)
    accessions = {chromosome_key(b): a for a, b in promoters.genes.chromosome_names.items()}
    return others._replace(regions=list(_respelled(others.regions, accessions)))


def _spellings(aliases: Mapping[str, str], theirs: Collection[str]) -> dict[str, str]:
    """The genome's names for the annotation's accessions that it lacks."""
    names = {chromosome_key(name): name for name in theirs}
    pairs = ((old, names.get(chromosome_key(new))) for old, new in aliases.items())
    return {old: new for old, new in pairs if new and chromosome_key(old) not in names}


def _respelled(regions: Sequence[Region], names: Mapping[str, str]) -> tuple[Region, ...]:
    def respelled(region: Region) -> Region:
        locus = region.locus
        new = locus and (names.get(locus.chrom) or names.get(chromosome_key(locus.chrom)))
        return region._replace(locus=locus._replace(chrom=new)) if locus and new else region

    return tuple(map(respelled, regions) if names else regions)


def _windows(
    peaks: Sequence[Region], dropped: Sequence[Dropped], window: int | None, path: Path | None
) -> _Request:
    regions, empty = [], []
    for name, locus, offset, strength in peaks:
        assert locus is not None
        size = DEFAULT_WINDOW if window is None and offset is not None else window
        if size:
            centre = (locus.start + locus.end) // 2 if offset is None else locus.start + offset
            locus = locus._replace(start=max(centre - size // 2, 0), end=centre - size // 2 + size)
            offset = centre - locus.start
        with in_file(path):
            limits.REGION_LENGTH.check(locus.end - locus.start)
        if locus.start < locus.end:
            regions.append(Region(name, locus, offset, strength))
        else:
            empty.append(Dropped(name, "an interval of length 0"))
    return _Request(regions, [*dropped, *empty], path)


def _apart(control: _Request, peaks: Sequence[Region], circles: Mapping[str, int]) -> _Request:
    turned = [
        Region("", locus._replace(start=max(locus.start + shift, 0), end=locus.end + shift))
        for _, locus, *_ in peaks
        if locus and locus.chrom in circles
        for shift in (circles[locus.chrom], -circles[locus.chrom])
        if locus.end + shift > 0
    ]
    bound = dict.fromkeys(overlapping(control.regions, [*peaks, *turned]).tolist())
    dropped = [Dropped(control.regions[index].name, "overlaps the input") for index in bound]
    free = [region for index, region in enumerate(control.regions) if index not in bound]
    return _Request(free, [*control.dropped, *dropped], control.path)


def _along_strands(forward: Alignments) -> Alignments:
    """With the regions of the minus strand turned round, and their summits with them."""
    minus = [i for i, r in enumerate(forward.regions) if r.locus and r.locus.strand == "-"]
    if not minus:
        return forward
    letters, regions = forward.letters.copy(), list(forward.regions)
    for index in minus:
        start, end = forward.offsets[index : index + 2].tolist()
        letters[:, start:end] = COMPLEMENT_LETTERS[letters[:, start:end][:, ::-1]]
        if (summit := regions[index].summit) is not None:
            regions[index] = regions[index]._replace(summit=max(end - start - 1 - summit, 0))
    insertions = forward.insertions.turned(np.isin(np.arange(len(forward)), minus), forward.lengths)
    return replace(forward, letters=letters, regions=tuple(regions), insertions=insertions)


def _with_relatives(
    cuts: Sequence[Alignments],
    requests: Sequence[_Request],
    sources: Sequence[Source],
    relatives: Relatives,
    circles: Mapping[str, int],
) -> list[Alignments]:
    """Each source has two cuts. Its control is sought as its regions are."""
    sets, by_gene = [], []
    for index, source in enumerate(sources):
        peaks, pool = cuts[2 * index : 2 * index + 2]
        most = _CANDIDATES_SOUGHT * requests[2 * index + 1].matches
        if len(peaks) and 0 < most < len(pool):
            pool = pool.take(best_matches(peaks, pool, most))
        is_stranded = any(region.locus and region.locus.strand == "-" for region in peaks.regions)
        sets += [peaks, pool]
        by_gene += [bool(source.genes) or (is_stranded and not peaks.has_summits)] * 2
    return relatives.added_to(sets, by_gene, circles)


def _matched(
    peaks: Alignments, pool: Alignments, matches: int, source: Source, is_default: bool
) -> Alignments:
    """The candidates were ours, not the user's, so those left over are not reported."""
    pool = pool.keep_species(peaks.species, "not in the input").arranged(peaks.species)
    pool = well_covered(pool, source.min_coverage)
    count = min(matches, len(peaks))
    if is_default:
        pool = pool.take(np.flatnonzero(pool.known_bases[:, 0]))
        # A small pool is not used up, or its regions would be taken however unlike they are.
        count = min(matches, max(len(peaks), 2 * len(pool) // 3))
        if len(pool) < max(_FEWEST_CONTROLS, min(len(peaks), matches) // 4):
            pool = pool.take([])
    return replace(pool.take(best_matches(peaks, pool, count)) if len(pool) else pool, dropped=())
