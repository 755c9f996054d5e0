"""How each library spells each operation. `LIKE` stands for what makes a new array match the function's own."""

from __future__ import annotations

from ...record import record

LIKE = "_like"

_SAME = ("exp", "log", "sqrt", "abs", "sign", "floor", "ceil", "sin", "cos", "tan", "sinh", "cosh", "tanh")
_SAME_TOO = ("arcsin", "arccos", "arctan", "log1p", "log2", "log10", "diag", "trace")
_TABLE: dict[str, tuple[str | None, str | None]] = {
    **{name: (f"np.{name}({{}})", f"torch.{name}({{}})") for name in (*_SAME, *_SAME_TOO)},
    **{f"ar{name}": (f"np.arc{name}({{}})", f"torch.a{name}({{}})") for name in ("sinh", "cosh", "tanh")},
    **{name: (f"np.{name}({{}}, {{}})", f"torch.{name}({{}}, {{}})") for name in ("outer", "maximum", "minimum")},
    **{
        name: (f"np.linalg.{name}({{}})", f"torch.linalg.{name}({{}})")
        for name in ("inv", "pinv", "det", "matrix_rank", "slogdet")
    },
    **{name: (f"np.{name}", f"torch.{name}") for name in ("sum", "mean", "prod", "argmax", "argmin", "einsum")},
    **{name: (f"np.linalg.{name}", f"torch.linalg.{name}") for name in ("norm", "solve", "matrix_power")},
    "amax": ("np.max", "torch.amax"),
    "amin": ("np.min", "torch.amin"),
    "pi": ("np.pi", "math.pi"),
    "e": ("np.e", "math.e"),
    "infinity": ("np.inf", "math.inf"),
    "i": ("1j", "1j"),
    "erf": ("np.vectorize(math.erf, otypes=[float])({})", "torch.erf({})"),
    "erfc": ("np.vectorize(math.erfc, otypes=[float])({})", "torch.erfc({})"),
    "gamma": ("np.vectorize(math.gamma, otypes=[float])({})", "torch.exp(torch.lgamma({}))"),
    "lgamma": ("np.vectorize(math.lgamma, otypes=[float])({})", "torch.lgamma({})"),
    "relu": ("np.maximum(0, {})", "torch.relu({})"),
    "sigmoid": (None, "torch.sigmoid({})"),
    "softplus": ("np.logaddexp(0, {})", "-torch.nn.functional.logsigmoid(-{})"),
    "mod": ("{} % {}", "{} % {}"),
    "clip_maximum": ("np.maximum({1}, {0})", "torch.clamp({}, min={})"),
    "clip_minimum": ("np.minimum({1}, {0})", "torch.clamp({}, max={})"),
    "softmax": ("softmax({}, axis={})", "torch.softmax({}, dim={})"),
    "logsumexp": ("np.logaddexp.reduce({}, axis={})", "torch.logsumexp({}, dim={})"),
    "kron": ("np.kron({}, {})", "torch.kron({}.contiguous(), {}.contiguous())"),
    "where": ("np.where({}, {}, {})", "torch.where({}, {}, {})"),
    "not": ("np.logical_not({})", "~{}"),
    "indicator": ("np.where({}, 1.0, 0.0)", f"{{}}.to({LIKE}.dtype)"),
    "permute": ("{}.transpose({})", "{}.permute({})"),
    "concatenate": ("np.concatenate([{}], axis={})", "torch.cat([{}], dim={})"),
    "stack": ("np.array({})", "torch.stack({})"),
    "eye": ("np.eye({})", f"torch.eye({{}}, **{LIKE})"),
    "ones": ("np.ones({})", f"torch.ones({{}}, **{LIKE})"),
    "zeros": ("np.zeros({})", f"torch.zeros({{}}, **{LIKE})"),
    "numbers": ("np.arange({}, dtype=float)", f"torch.arange({{}}, **{LIKE})"),
    "positions": ("np.arange({})", "torch.arange({})"),
    "tensor": ("{}", f"torch.tensor({{}}, **{LIKE})"),
    "truth": ("{}", "torch.tensor({})"),
}

SOFTMAX = """def softmax(z, axis):
    e = np.exp(z - np.max(z, axis=axis, keepdims=True))
    e /= np.sum(e, axis=axis, keepdims=True)
    return e"""


@record
class Dialect:
    library: str
    axis: str
    """The keyword that names an axis."""

    @property
    def is_torch(self) -> bool:
        return self.library == "torch"

    def template(self, name: str) -> str | None:
        return _TABLE.get(name, (None, None))[self.is_torch]

    def spell(self, name: str, *operands: object) -> str:
        """A method's subject is put in brackets; arguments need none."""
        template = self.template(name)
        assert template is not None, name
        return template.replace("{}.", "({}).").format(*operands)


DIALECTS = {"numpy": Dialect("numpy", "axis"), "torch": Dialect("torch", "dim")}
