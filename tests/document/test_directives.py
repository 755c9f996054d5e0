from eqverify.document.verify import verify_document
from eqverify.options import Options


def test_circular_definitions_are_an_error_but_a_recurrence_is_not(tmp_path):
    lines = ["v_t = v_{t-1} + 1", "a = b + 1", "b = a + 1"]
    (tmp_path / "a.tex").write_text("".join(f"% eqverify: define {line}\n" for line in lines))
    [result] = verify_document(str(tmp_path / "a.tex"), Options(timeout=120))
    assert (result.line, result.status) == (3, "error")
    assert "circular" in result.checks[0].message
