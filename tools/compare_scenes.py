"""Records the pictures and values of many small scenes, and compares two such records.

    PYTHONPATH=OLD/src python tools/compare_scenes.py record old
    python tools/compare_scenes.py record new
    python tools/compare_scenes.py compare old new

For each scene of scene_catalogue.py a record has NAME.png, with its caption as it is seen, and
the `values()` of its sections in NAME.npz. Some also have their flat figures in NAME.flat.png, and
the words on those in NAME.txt. A scene that fails leaves NAME.error.
"""

import argparse
import difflib
import re
import sys
import time
import traceback
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

FLAT_SIZE = (1000, 750)
KINDS = (".png", ".flat.png", ".npz", ".txt", ".error")


def record(folder, only):
    from scene_catalogue import CATALOGUE

    folder.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in filter(only.search, CATALOGUE):
        for kind in KINDS:
            (folder / f"{name}{kind}").unlink(missing_ok=True)
        start = time.perf_counter()
        try:
            record_scene(CATALOGUE[name], folder / name)
        except Exception as error:
            (folder / f"{name}.error").write_text(traceback.format_exc())
            print(f"{name} failed: {error!r}", flush=True)
            failed.append(name)
        else:
            print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)
    return f"Failed: {', '.join(failed)}" if failed else 0


def record_scene(entry, stem):
    view = entry.build()
    Image.fromarray(view.snapshot(entry.size, entry.pixel_ratio)).save(f"{stem}.png")
    sections = [layer for layer in getattr(view, "layers", ()) if hasattr(layer, "plot")]
    arrays = {
        f"section {index}, {name}": variable.values
        for index, section in enumerate(sections)
        for name, variable in section.values().variables.items()
    }
    if arrays:
        np.savez_compressed(f"{stem}.npz", **{n: as_numbers(a) for n, a in arrays.items()})
    if entry.flat:
        view.save(f"{stem}.flat.png", FLAT_SIZE, flat=True)
        Path(f"{stem}.txt").write_text("".join(map(words_of, sections)), encoding="utf-8")


def as_numbers(array):
    """Return an array as floats, with times in seconds, or as text if it has no numbers."""
    if array.dtype.kind == "M":
        array = array - np.datetime64("1970-01-01")
    if array.dtype.kind == "m":
        return array / np.timedelta64(1, "s")
    return array.astype(float if array.dtype.kind in "biuf" else str)


def words_of(section):
    """Return the texts of a section's flat figure, sorted, one on a line."""
    from matplotlib.figure import Figure
    from matplotlib.text import Text

    figure = section.plot(Figure().add_subplot()).figure
    texts = {text.get_text() for text in figure.findobj(Text) if text.get_visible()}
    return "".join(f"{text}\n" for text in sorted(texts) if text)


def compare(old, new, only, output, tolerance):
    output.mkdir(parents=True, exist_ok=True)
    files = [path for folder in (old, new) for path in folder.iterdir() if path.suffix in KINDS]
    names = sorted(filter(only.search, {path.name.split(".")[0] for path in files}))
    differing = 0
    print(f"{'':40}{'pixels':>9}{'flat':>9}{'values':>10}")
    for name in names:
        shares, largest, notes = {}, None, []
        for kind in KINDS:
            before, after, shown = (folder / f"{name}{kind}" for folder in (old, new, output))
            shown.unlink(missing_ok=True)
            if kind == ".error":
                notes += [f"{path}: {last_line(path)}" for path in (before, after) if path.exists()]
            elif before.exists() != after.exists():
                notes.append(f"There is only {before if before.exists() else after}")
            elif not before.exists():
                continue
            elif kind == ".npz":
                largest, said = compare_values(np.load(before), np.load(after))
                notes += said
            elif kind == ".txt":
                notes += compare_words(before, after)
            else:
                shares[kind] = compare_pictures(before, after, shown, tolerance)
        columns = [f"{shares[kind]:.3%}" if kind in shares else "" for kind in KINDS[:2]]
        values = "" if largest is None else f"{largest:.2g}"
        print(f"{name:40}{columns[0]:>9}{columns[1]:>9}{values:>10}", *notes, sep="\n    ")
        differing += bool(notes or any(shares.values()))
    print(f"{differing} of {len(names)} scenes differ. Old, new and difference are in {output}.")
    return int(differing > 0)


def last_line(path):
    return path.read_text().splitlines()[-1]


def compare_pictures(before, after, shown, tolerance):
    """Return the share of pixels that differ. If any do, show them in red beside both pictures."""
    pictures = [Image.open(path).convert("RGB") for path in (before, after)]
    width, height = np.max([picture.size for picture in pictures], axis=0)
    old, new = (np.asarray(picture.crop((0, 0, width, height)), int) for picture in pictures)
    differs = np.abs(old - new).max(axis=-1) > tolerance
    if differs.any():
        marked = np.where(differs[..., None], (255, 0, 0), 192 + old // 4)
        Image.fromarray(np.hstack([old, new, marked]).astype(np.uint8)).save(shown)
    return differs.mean()


def compare_values(before, after):
    """Return the largest difference, and a note on each array that differs by more than rounding.

    A difference is a share of the array's largest magnitude, so that units do not matter.
    """
    largest = 0.0
    notes = [f"{name} is in one record only" for name in sorted(set(before) ^ set(after))]
    for name in sorted(set(before) & set(after)):
        old, new = before[name], after[name]
        if old.shape != new.shape:
            notes.append(f"{name}: the shape was {old.shape}, and is {new.shape}")
        elif "U" in (old.dtype.kind, new.dtype.kind):
            if not np.array_equal(old, new):
                notes.append(f"{name}: was {old}, and is {new}")
        else:
            if changed := np.count_nonzero(np.isnan(old) != np.isnan(new)):
                notes.append(f"{name}: {changed} values are missing in one record only")
            both = np.isfinite(old) & np.isfinite(new)
            difference = np.abs(old[both] - new[both]).max(initial=0)
            share = difference / (np.abs(old[both]).max(initial=0) or 1)
            largest = max(largest, share)
            is_single_precision = np.array_equal(old[both], old[both].astype(np.float32))
            if share > (1e-5 if is_single_precision else 1e-9):
                notes.append(f"{name}: differs by up to {difference:.3g}")
    return largest, notes


def compare_words(before, after):
    old, new = (path.read_text(encoding="utf-8").splitlines() for path in (before, after))
    return [f"words: {line}" for line in difflib.ndiff(old, new) if line[0] in "+-"]


def contact_sheet(folder, only, output, columns):
    paths = sorted(path for path in folder.glob("*.png") if only.search(path.name))
    width, height, heading = 480, 300, 14
    rows = -(-len(paths) // columns)
    sheet = Image.new("RGB", (columns * width, rows * (height + heading)), "lightgrey")
    for index, path in enumerate(paths):
        x, y = index % columns * width, index // columns * (height + heading)
        picture = Image.open(path).convert("RGB")
        picture.thumbnail((width - 2, height))
        sheet.paste(picture, (x, y + heading))
        ImageDraw.Draw(sheet).text((x + 2, y + 1), path.stem, "black")
    sheet.save(output)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)

    def command(name, run, about, *paths):
        added = commands.add_parser(name, help=about)
        added.set_defaults(run=run)
        for path in paths:
            added.add_argument(path, type=Path)
        added.add_argument("--only", type=re.compile, default="", help="a regular expression")
        return added

    command("record", record, "draw the scenes into a folder", "folder")
    comparing = command("compare", compare, "list what differs", "old", "new")
    comparing.add_argument("--output", type=Path, help="NEW/differences by default")
    comparing.add_argument("--tolerance", type=int, default=8, help="in a colour, out of 255")
    sheet = command("sheet", contact_sheet, "put a folder's pictures on one", "folder", "output")
    sheet.add_argument("--columns", type=int, default=4)
    options = vars(parser.parse_args())
    if options["run"] is compare and options["output"] is None:
        options["output"] = options["new"] / "differences"
    return options.pop("run")(**options)


if __name__ == "__main__":
    sys.exit(main())
