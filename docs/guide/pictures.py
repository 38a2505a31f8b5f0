"""Make the guide's pictures from the simulated example. It needs Chromium and the `dev` extra."""

import io
import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import Browser, sync_playwright

import phylomotif as pm
from phylomotif.plots.style import BLUE, GREY

HERE, WIDTH = Path(__file__).parent, 1100
# Each picture's result, and the parts of its page at which it begins and ends.
PICTURES = {
    "discover": ("discover", "main", "#motif-1 .panels"),
    "genes": ("discover", "#holders-1", "#holders-1 tbody tr:nth-child(5)"),
    "enrich": ("enrich", "main", ".holders tbody tr:nth-child(3)"),
    "clusters": ("clusters", "main", "#heat"),
    "footprint": ("footprint", "#region-1 figure", "#region-1 figure"),
    "history": ("history", "figure:has([alt^=Gains])", ".holders tbody tr:nth-child(5)"),
    "evaluate": ("evaluate", "main", "table"),
}


def run_the_example(folder: Path) -> None:
    data = pm.simulate(example=True, output=folder / "data")
    matrix, random = data.model.motifs[0].matrix, np.random.default_rng(1)
    matrices = [matrix, matrix[1:], matrix[:-2], *random.dirichlet([0.25] * 4, (47, 10))]
    known = [pm.KnownMotif(f"M{n}", f"Factor{n}", one) for n, one in enumerate(matrices, 1)]
    genome = {"maf": folder / "data/genome.maf", "reference": "speciesA"}
    genes = pm.Source(
        genes=folder / "data/genes.txt", annotation=folder / "data/genes.gff3", **genome
    )
    found = pm.discover(genes, known=known, output=folder / "discover")
    pm.enrich(known, genes, output=folder / "enrich")
    enrich_clusters(folder / "clusters", known[3:])
    pm.footprint(replace(genes, upstream=150), known=known, output=folder / "footprint")
    pm.history(found, data.positives, tree=folder / "data/tree.nh", output=folder / "history")
    pm.evaluate(
        folder / "data/positives.fa", control=data.negatives, models=["turnover", "reference"],
        output=folder / "evaluate",
    )  # fmt: skip
    alone = pm.Source(genome=folder / "data/genome.fa", reference="speciesA")
    draw_tracks(data, pm.scan(found, alone))


def enrich_clusters(output: Path, known: list[pm.KnownMotif]) -> None:
    """Eight clusters of random regions, each with the sites of three of ten motifs."""
    random, clusters = np.random.default_rng(1), {}
    for number in range(1, 9):
        bases = random.integers(4, size=(300, 120))
        for place, chosen in enumerate(random.choice(10, 3, replace=False)):
            bound = random.random(300) < 0.6 / (place + 1)
            bases[bound, 40 * place : 40 * place + 10] = known[chosen].matrix.argmax(axis=1)
        texts = map("".join, np.array(list("ACGT"))[bases])
        clusters[f"cluster {number}"] = {f"peak{n}": text for n, text in enumerate(texts)}
    pm.enrich(known, clusters, by="file", output=output)


def draw_tracks(data: pm.Simulation, scan: pm.Scan) -> None:
    chrom, end = "chr1", 250_000
    figure = Figure((9, 2.2), layout="constrained")
    peaks, sites = figure.subplots(2, sharex=True, height_ratios=[1, 6])
    starts = [region.locus.start for region in data.positives.regions if region.locus[0] == chrom]
    peaks.vlines(np.array(starts) / 1000, 0, 1, GREY, lw=3)
    peaks.set(yticks=[0.5], yticklabels=["Peaks"], frame_on=False)
    peaks.tick_params(length=0)
    own = [(site.chrom_start, site.p_value) for site in scan.sites if site.chrom == chrom]
    places, p_values = np.transpose(own)
    sites.vlines(places / 1000, 0, -np.log10(p_values), BLUE)
    sites.set(xlim=(0, end / 1000), xlabel=f"{chrom} (kb)", ylabel="Sites, \N{MINUS SIGN}log10 p")
    sites.set_ylim(bottom=0)
    sites.spines[["top", "right"]].set_visible(False)
    figure.savefig(HERE / "scan.png", dpi=WIDTH / 9)


def photograph(browser: Browser, report: Path, first: str, last: str) -> Image.Image:
    page = browser.new_page(viewport={"width": WIDTH, "height": 800})
    page.goto(report.as_uri())
    top, bottom = (page.locator(part).first.bounding_box() for part in (first, last))
    height = bottom["y"] + bottom["height"] - top["y"] + 12
    clip = {"x": 0, "y": top["y"] - 10, "width": WIDTH, "height": height}
    return Image.open(io.BytesIO(page.screenshot(full_page=True, clip=clip)))


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        run_the_example(Path(folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, (result, first, last) in PICTURES.items():
            picture = photograph(browser, Path(folder, result, "report.html"), first, last)
            picture.quantize(256, Image.Quantize.MAXCOVERAGE).save(HERE / f"{name}.png")


if __name__ == "__main__":
    main()
