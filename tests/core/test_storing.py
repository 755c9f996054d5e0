"""Terms as plain data."""

import json

from eqverify.core.storing import as_rows, fingerprint, from_rows
from eqverify.evaluate import search
from eqverify.latex.parser import parse
from eqverify.meaning import Scope, read_links
from eqverify.prove import prove


def test_readings_evidence_and_proofs_come_back_equal():
    claims = (r"\sum_{i=1}^n 0.5 x_i = \frac12 \sum_j x_j", r"\mathbb{E}_{z \sim q}[\log p(x \mid z)] = 0")
    for reading in (link.readings[0] for claim in claims for link in read_links(claim, Scope())):
        found = reading, search(reading.problem, quick=True), prove(reading.problem)
        assert from_rows(json.loads(json.dumps(as_rows(found)))) == found


def test_a_fingerprint_tells_spans_apart():
    assert parse("x + y") == parse("x  + y")
    assert fingerprint(parse("x + y")) != fingerprint(parse("x  + y"))
    assert fingerprint(Scope().given("x > 0")) == fingerprint(Scope().given("x > 0"))
