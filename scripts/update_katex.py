"""Rebuild the report's copy of KaTeX from its makers' npm package. Needs `npm`."""

import base64
import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

VERSION = "0.19.1"
ASSETS = Path(__file__).resolve().parent.parent / "src" / "eqverify" / "report" / "page" / "assets"


def main():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", f"katex@{VERSION}"], cwd=folder, check=True)
        with tarfile.open(Path(folder) / f"katex-{VERSION}.tgz") as package:

            def read(name):
                return package.extractfile(f"package/{name}").read()

            def inline(source):
                font = base64.b64encode(read(f"dist/{source[1]}")).decode()
                return f'src:url(data:font/woff2;base64,{font}) format("woff2")'

            style = re.sub(r"src:url\((fonts/[\w-]+\.woff2)\)[^;}]*", inline, read("dist/katex.min.css").decode())
            script = read("dist/katex.min.js").decode()
            licence = read("LICENSE").decode()
    script = re.sub(
        r"[^\x00-\x7f]", lambda found: "\\u" + found[0].encode("utf-16-be").hex(" ", 2).replace(" ", "\\u"), script
    )
    for name, text in (("katex.css", style), ("katex.js", script), ("KATEX-LICENSE", licence)):
        (ASSETS / name).write_text(text, "ascii")


if __name__ == "__main__":
    main()
