"""Packs the cut corpus into archives that are small enough to carry to a GPU, and writes its text to text.jsonl."""

import json
import random
import zipfile
from collections import Counter
from collections.abc import Iterable

from alphabet import KNOWN_CHARACTERS
from cut_pages import CutPage, compute_height_ratios, get_height_ratio, load_cut_pages
from paths import WORKSPACE
from shards import LineRecord
from spelling import SOURCE_CONVENTIONS, Convention

MAX_ARCHIVE_BYTES = 41e6
MAX_LINE_LENGTH = 200
# Sampling weights. Scripts with little data get more, and sources with unreliable or repetitive text get less.
REPOSITORY_WEIGHTS = {
    "ubtue/Ground-Truth": 2,
    "stefanklut/laypa": 2,
    "pippaJeanne/HTR-Jean-Calvin": 1.5,
    "gabays/TranscriboQuest_Modern": 1.5,
    "jschaefer738b/JosephHookerHTR": 1.5,
    "HTR-School-Vienna/2025--late-medieval-latin": 0.8,
    "FloChiff/ehri-dataset": 0.8,
    "Arch-W/iForal-Dataset": 0.6,
    "Jean-Baptiste-Camps/FROC-MSS": 0.6,
    "nauman-riaz/DHSD": 0.4,
}
# Their pages have writing that is not transcribed, which would teach the detector to miss lines.
PARTLY_TRANSCRIBED = {"HTR-United/cremma-wikipedia", "Arch-W/iForal-Dataset", "Lithos-Elaia/Oneirocriticon-Latinum"}
# The detected height over the polygon height in the sources that defined the detector's scale.
REFERENCE_HEIGHT_RATIO = 0.92


class Weighting:
    """Keeps long documents and large repositories from crowding out other hands."""

    def __init__(self, pages: list[CutPage]) -> None:
        self.document_line_counts = Counter[tuple[str, str]]()
        self.repository_line_counts = Counter[str]()
        for page in pages:
            self.document_line_counts[page.repo, page.document] += len(page.lines)
            self.repository_line_counts[page.repo] += len(page.lines)

    def compute_line_weight(self, page: CutPage) -> float:
        document_factor = min(1, 700 / self.document_line_counts[page.repo, page.document]) ** 0.5
        repository_factor = min(1, 7000 / self.repository_line_counts[page.repo])
        return float(round(document_factor * repository_factor * REPOSITORY_WEIGHTS.get(page.repo, 1), 4))


def describe_lines(page: CutPage, weight: float, height_ratio: float) -> list[LineRecord]:
    """Training drops lines with unknown characters, or with a width that cannot fit their text. Validation does not."""
    is_detected = get_height_ratio(page) is not None
    records: list[LineRecord] = []
    start = 0
    for width, text in page.lines:
        is_plausible = set(text) <= KNOWN_CHARACTERS and 6 < width / (len(text) + 3) < 70
        if 0 < len(text) <= MAX_LINE_LENGTH and (is_plausible or weight == 0):
            records.append(
                LineRecord(
                    start=start,
                    width=width,
                    text=text,
                    weight=weight,
                    zoom=1 if is_detected else round(min(1.25, max(0.8, 1 / height_ratio)), 3),
                    document=f"{page.repo}\t{page.document}",
                    group=page.group,
                    convention=SOURCE_CONVENTIONS.get(page.repo, Convention.DIPLOMATIC),
                )
            )
        start += width
    return records


def describe_layout(page: CutPage, weight: float, height_ratio: float) -> dict[str, object]:
    """Rescales the line heights of a source whose polygons are unusually tight or loose."""
    assert page.layout is not None
    factor = height_ratio / REFERENCE_HEIGHT_RATIO
    lines = [
        {"baseline": line["baseline"], "type": line["type"], "zone": line["zone"]}
        | {"height": round(line["height"] * (factor if abs(factor - 1) > 0.1 else 1), 1)}
        for line in page.layout["lines"]
    ]
    zones = page.layout["zones"]
    return {"document": page.document, "group": page.group, "weight": weight, "lines": lines, "zones": zones}


def write_archives(prefix: str, entries: Iterable[tuple[bytes, object]]) -> None:
    """Writes PREFIX-NN.zip, each with its images as N.webp and their descriptions in index.json."""
    groups: list[list[tuple[bytes, object]]] = [[]]
    byte_count = 0
    for entry in entries:
        if byte_count + len(entry[0]) > MAX_ARCHIVE_BYTES:
            groups.append([])
            byte_count = 0
        groups[-1].append(entry)
        byte_count += len(entry[0])
    directory = WORKSPACE / "archives"
    directory.mkdir(exist_ok=True)
    for path in directory.glob(f"{prefix}-*.zip"):
        path.unlink()
    for number, group in enumerate(groups):
        with zipfile.ZipFile(directory / f"{prefix}-{number:02}.zip", "w") as archive:
            for index, (webp, _) in enumerate(group):
                archive.writestr(f"{index}.webp", webp)
            descriptions = json.dumps([description for _, description in group], ensure_ascii=False)
            archive.writestr("index.json", descriptions, zipfile.ZIP_DEFLATED)
    print(f"{prefix}: {sum(map(len, groups))} images in {len(groups)} archives")


def write_text(pages: list[CutPage]) -> None:
    rows = (
        {"repo": page.repo, "document": page.document, "lines": [text for _, text in page.lines if text]}
        for page in pages
    )
    (WORKSPACE / "text.jsonl").write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))


def main() -> None:
    pages = load_cut_pages("train")
    if not pages:
        raise SystemExit(f"{WORKSPACE / 'cut'} has no training pages. Run `npm run corpus` first.")
    write_text(pages)
    random.Random(0).shuffle(pages)
    weighting, ratios = Weighting(pages), compute_height_ratios(pages)
    described = [(page, describe_lines(page, 0, 1)) for page in load_cut_pages("validation")]
    described += [
        (page, describe_lines(page, weighting.compute_line_weight(page), ratios[page.repo])) for page in pages
    ]
    write_archives("lines", ((page.read_sheet(), lines) for page, lines in described if lines))
    print(sum(line["weight"] > 0 for _, lines in described for line in lines), "training lines")
    write_archives(
        "pages",
        (
            (page.read_thumbnail(), describe_layout(page, weighting.compute_line_weight(page), ratios[page.repo]))
            for page in pages
            if page.layout and page.layout["size"] and page.repo not in PARTLY_TRANSCRIBED
        ),
    )


if __name__ == "__main__":
    main()
