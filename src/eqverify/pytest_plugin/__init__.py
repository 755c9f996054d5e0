"""Catalogues and documents as pytest items. Until it is asked for some, the plugin only declares its options."""

from __future__ import annotations

import re

import pytest

_OUR_ID = re.compile(r".*\.(?:toml|tex|md|markdown|qmd|rmd|ipynb)::", re.IGNORECASE)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("eqverify", "checking mathematics")
    group.addoption(
        "--eqverify",
        action="append",
        default=[],
        metavar="PATH",
        help="check a catalogue (a .toml file or a folder of them), a document, or a folder of documents",
    )
    group.addoption("--eqverify-strict", action="store_true", help="as `verify --strict`")
    parser.addini("eqverify", "catalogues and documents to check, as with --eqverify", type="args")


def pytest_configure(config: pytest.Config) -> None:
    here, arguments = config.invocation_params.dir, config.getoption("file_or_dir") or []
    given = [here / path for path in config.getoption("eqverify")]
    named = [here / argument.partition("::")[0] for argument in arguments if _OUR_ID.match(argument)]
    configured = [(config.inipath.parent if config.inipath else here) / path for path in config.getini("eqverify")]
    # As with `testpaths`, the configured list yields to tests that are named on the command line.
    paths = given or ([] if arguments else configured)
    if paths or named:
        from .collection import Collection

        known = given or configured
        config.pluginmanager.register(Collection(paths, named, known, strict=config.getoption("eqverify_strict")))
