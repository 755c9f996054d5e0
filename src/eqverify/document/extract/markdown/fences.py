"""What a fenced block is, by the words after its opening marks."""

from __future__ import annotations

import re
from typing import Literal

from ....record import record
from ..scanning import seems_mathematical

_DIRECTIVE = re.compile(r"\{([\w:.=-]+)(?:\}|[ ,])")
_CODE = re.compile(
    r"(?:code|jupyter|literalinclude|mermaid|graphviz|doctest|test|sourcecode|index|contents|toctree|bibliography"
    r"|tableofcontents|glue|thebe)[\w:-]*|r|R|python\d?|i?python3?|julia|bash|sh|zsh|sql|js|ojs|css|dot|stan|c|cpp|Rcpp"
    r"|octave|matlab|sas|stata|perl|ruby|go|scala|haskell|verbatim|embed|cat|comment|webr[\w-]*|pyodide[\w-]*|\.[\w-]+"
)
_PROSE = re.compile(
    r"(?:prf:|note|tip|hint|warning|important|caution|attention|danger|error|admonition|seealso|exercise|solution|"
    r"dropdown|margin|sidebar|aside|topic|card|tab-|grid|figure|epigraph|div|proof|theorem|lemma|proposition|corollary|"
    r"remark|assumption|definition|example|toggle|only|block|asis|.*table)"
)
_SHORT_NAMES = {"thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "def": "definition"}
_SHORT_NAMES |= {"exm": "example", "exr": "exercise", "sol": "solution", "rem": "remark", "cnj": "conjecture"}
_CHILD = re.compile(r"""\bchild\s*=\s*["']([^"']+)["']""")
_STATEMENT = re.compile(r"\$[^$\n]{1,200}=[^$\n]{1,200}\$")


@record
class Fence:
    kind: Literal["code", "math", "prose", "raw", "include", "foreign"]
    """`raw` is LaTeX or HTML that is passed on as it is; `foreign` is another markup, which is not read."""
    name: str = ""
    argument: str = ""
    label: str = ""


def fence_of(info: str, content: str, colons: bool = False) -> Fence:
    """`colons` says that the marks are `:::`, which hold prose unless their name says otherwise."""
    directive = _DIRECTIVE.match(info)
    name, argument = (directive[1], info.partition("}")[2].strip()) if directive else (info, "")
    if name in ("math", "amsmath", "katex") or (name == "latex" and directive):
        return Fence("math", name, argument)
    if name == "include" and directive:
        return Fence("include", name, argument)
    if directive and (child := _CHILD.search(info)):
        return Fence("include", name, child[1])
    if name in ("=latex", "=tex", "=html", "raw") and directive:
        return Fence("raw", name, argument)
    if name in ("eval-rst", "eval_rst", "tikz") and (directive or "rst" in name):
        return Fence("foreign", name)
    if colons and not (directive and name[0] != "." and _CODE.fullmatch(name)):
        word = re.search(r"[A-Za-z]+", name.removeprefix("prf:").replace("callout-", ""))
        label = re.search(r"#([\w:.-]+)", info)
        printed = _SHORT_NAMES.get(word[0], word[0]) if word else "div"
        return Fence("prose", printed, argument, label[1] if label else "")
    if not directive or _CODE.fullmatch(name):
        return Fence("code", name)
    if _PROSE.match(name) or seems_mathematical(content) or _STATEMENT.search(content):
        return Fence("prose", re.split(r"\W", name.removeprefix("prf:"))[0], argument)
    return Fence("code", name)
