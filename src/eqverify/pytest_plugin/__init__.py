"""Catalogues and documents as pytest items. Until it is asked for some, the plugin only declares its options."""

from __future__ import annotations

import pytest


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
    parser.addini("eqverify", "catalogues and documents to check, as with --eqverify", type="paths")


def pytest_configure(config: pytest.Config) -> None:
    paths = [config.invocation_params.dir / path for path in config.getoption("eqverify")]
    # As with `testpaths`, the configured list yields to tests that are named on the command line.
    if not paths and config.args_source != pytest.Config.ArgsSource.ARGS:
        paths = config.getini("eqverify")
    if paths:
        from .collection import Collection

        config.pluginmanager.register(Collection(paths, strict=config.getoption("eqverify_strict")))
