"""The shell that every visualizer's page is written into."""

import html
import json
import math
from base64 import b64encode
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd

from q2_micronet import __version__
from q2_micronet.spreadsheet import write_tsv

_ASSETS = Path(__file__).parent / "assets"


def write_page(
    output_dir: str | Path,
    page: str,
    title: str,
    data: dict,
    downloads: dict[str, pd.DataFrame] | None = None,
) -> None:
    """Write a page that opens offline.

    Parameters
    ----------
    page
        A folder of `assets`, with a `body.html`, a `page.js` and any style sheets. Its scripts are
        modules, which import by paths from `assets`, such as "shell/table.js". "folder/name" is a
        variant: `name.js` runs in place of `page.js`, and `name.html` holds the folder's body as `$body`.
    data
        What the scripts import as `DATA`. Arrays become lists, a data frame becomes a list of rows,
        and NaN and infinity become null.
    downloads
        Tables to write beside the page, by file name.
    """
    output, downloads = Path(output_dir), downloads or {}
    output.mkdir(parents=True, exist_ok=True)
    (output / "plotly.min.js").write_bytes((files("plotly") / "package_data/plotly.min.js").read_bytes())
    for name, frame in downloads.items():
        write_tsv(frame, output / name)

    folder, _, variant = page.partition("/")
    body = _read(f"{folder}/body.html")
    given = {"data": data, "columns": {name: frame.columns for name, frame in downloads.items()}}
    index = Template(_read("shell/index.html")).substitute(
        title=html.escape(title),
        version=__version__,
        styles="".join(map(_read, _assets(folder, "css"))),
        body=Template(_read(f"{page}.html")).substitute(body=body) if variant else body,
        # Without a "<", no text can end the element that holds it.
        data=json.dumps(_plain(given), separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        modules=json.dumps({"imports": {name: _as_url(name) for name in _assets(folder, "js")}}, indent=0),
        script=f"{folder}/{variant or 'page'}.js",
    )
    (output / "index.html").write_text(index, encoding="utf-8")


def _assets(folder: str, extension: str) -> list[str]:
    paths = [path for name in ("shell", folder) for path in sorted((_ASSETS / name).glob(f"*.{extension}"))]
    return [path.relative_to(_ASSETS).as_posix() for path in paths]


def _read(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def _as_url(name: str) -> str:
    """A page that is opened from disk may not import files, but it may import data URLs."""
    source = f"{_read(name)}//# sourceURL={name}\n"
    return f"data:text/javascript;charset=utf-8;base64,{b64encode(source.encode()).decode()}"


def _plain(value: object) -> object:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str | int):
        return value
    if value is pd.NA:
        return None
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, pd.DataFrame):
        names, columns = list(value), [_plain(column) for _, column in value.items()]
        return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        if isinstance(value.dtype, np.dtype) and value.dtype.kind in "fiub" and value.ndim:
            return np.where(np.isfinite(value), np.asarray(value, dtype=object), np.array(None)).tolist()
        return _plain(value.tolist())
    return value
