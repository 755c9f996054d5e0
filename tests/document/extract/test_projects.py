"""Extraction against what pdfTeX typesets. `pytest -m tex` checks the recorded answers against pdfTeX itself."""

import re
import subprocess
from pathlib import Path

import pytest

from eqverify.document.extract import extract
from eqverify.document.extract.pieces import Fault, Formula
from eqverify.latex import syntax as s
from eqverify.latex.parser import parse

_, *PARTS = re.split(r"^== (.*):(.*)\n", Path(__file__).with_name("projects.txt").read_text("utf-8"), flags=re.M)
PROJECTS = [pytest.param(PARTS[at + 1].split(), PARTS[at + 2], id=PARTS[at]) for at in range(0, len(PARTS), 3)]

NUMBERED = r"""\documentclass{report}\usepackage{amsmath}
\newcommand{\nn}{\nonumber} \newcommand{\numberthis}{\addtocounter{equation}{1}\tag{\theequation}}
\newcommand{\eq}[2]{\begin{equation}\label{#1}#2\end{equation}}
\begin{document}\chapter{One}
\begin{equation}\begin{split} x \\ y \end{split}\label{a}\end{equation} \[ x \]
\begin{align} x \nn \\ \begin{cases} x \\ y \end{cases} \label{b} \\ x \tag{T}\label{c} \\ x \label{d} \end{align}
\begin{subequations}\begin{gather} x \label{e} \\ x \label{f} \end{gather}\end{subequations}
\begin{align*} x \\ x \numberthis\label{g} \end{align*} \chapter*{None} \eq{h}{x}
\appendix\chapter{Two} \begin{multline} x \\ y \label{i} \end{multline}
\renewcommand{\theequation}{S\arabic{equation}} \setcounter{equation}{6} \eq{j}{x}
\end{document}"""
NUMBERS = dict(zip("abcdefghij", ["1.1", "1.2", "T", "1.3", "1.4a", "1.4b", "1.5", "1.6", "A.1", "S7"], strict=True))


def write(folder, project):
    main, *others = re.split(r"^-- (.+)\n", project, flags=re.M)
    preamble, body = re.split(r"^--\n", main, flags=re.M)
    whole = (
        f"\\documentclass{{article}}\n\\usepackage{{amsmath}}\n{preamble}\\begin{{document}}\n{body}\\end{{document}}\n"
    )
    for name, text in [("main.tex", whole), *zip(others[::2], others[1::2], strict=True)]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")


def typeset(folder):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=120)
    text = subprocess.check_output(["pdftotext", "-raw", "main.pdf", "-"], cwd=folder, encoding="utf-8")
    return re.findall(r"\d{3}", text)


@pytest.mark.parametrize(("printed", "project"), PROJECTS)
def test_extraction(tmp_path, request, printed, project):
    write(tmp_path, project)
    pieces = extract(tmp_path / "main.tex").pieces
    nodes = (node for one in pieces if isinstance(one, Formula) for node in s.walk(parse(one.latex, one.macros)))
    assert [node.digits for node in nodes if isinstance(node, s.Number) and len(node.digits) == 3] == printed
    leaves_out = request.node.callspec.id in ("includeonly", "end-of-the-document-in-an-input")
    assert [piece.code for piece in pieces if isinstance(piece, Fault)] == ["not-read"] * leaves_out


@pytest.mark.tex
@pytest.mark.parametrize(("printed", "project"), PROJECTS)
def test_pdftex(tmp_path, printed, project):
    write(tmp_path, project)
    assert typeset(tmp_path) == printed


def test_numbers_of_equations(tmp_path):
    (tmp_path / "main.tex").write_text(NUMBERED)
    tags = [tag for piece in extract(tmp_path / "main.tex").pieces if isinstance(piece, Formula) for tag in piece.tags]
    assert {label: tag.number for tag in tags for label in tag.labels} == NUMBERS


@pytest.mark.tex
def test_numbers_of_pdftex(tmp_path):
    (tmp_path / "main.tex").write_text(NUMBERED)
    typeset(tmp_path)
    assert dict(re.findall(r"\\newlabel\{(\w)\}\{+([^{}]+)\}", (tmp_path / "main.aux").read_text())) == NUMBERS
