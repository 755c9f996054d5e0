// Commands of common packages that eqverify reads and KaTeX lacks, as KaTeX's macros.
const COMMANDS = (() => {
  const table = {};
  const define = (names, meaning) => names.split(" ").forEach((name) => (table[`\\${name}`] = meaning));
  const spelt = (tokens) => tokens.map((token) => token.text + (/^\\[a-z]/i.test(token.text) ? " " : "")).reverse().join("");
  const optional = (input) => (input.future().text === "[" ? (input.popToken(), spelt(input.consumeArg(["]"]).tokens)) : "");
  const dropping = (count) => (input) => (optional(input), input.consumeArgs(count), "");

  // The physics package's \dv[n]{f}{x}, \dv{x} and \pdv{f}{x}{y}.
  const derivative = (sign, most) => (input) => {
    if (input.future().text === "*") input.popToken();
    const order = optional(input);
    const parts = [];
    do parts.push(spelt(input.consumeArg().tokens));
    while (parts.length < most && input.future().text === "{");
    const top = parts.length > 1 ? parts.shift() : "";
    const power = order && `^{${order}}`;
    const bottom = parts.map((part) => `${sign} ${part}`).join("\\,");
    return `\\frac{${sign}${parts.length > 1 ? `^${parts.length}` : power} ${top}}{${bottom}${power}}`;
  };
  define("dv", derivative("\\mathrm{d}", 2));
  define("pdv", derivative("\\partial", 3));

  define("nicefrac sfrac", "{{}^{#1}\\!/\\!{}_{#2}}");
  define("flatfrac", "{#1}/{#2}");
  define("intertext shortintertext", "\\mathrlap{\\text{#1}}\\\\");
  define("mathds mathbbold", "\\mathbb");
  define("mathbfit mathbold symbfit", "\\boldsymbol");
  define("mathbfup symbf", "\\mathbf");
  define("mathbfcal", "\\boldsymbol{\\mathcal{#1}}");
  define("mathup symup", "\\mathrm");
  define("mathpzc", "\\mathcal");
  define("mathcolor", "\\textcolor");
  define("textsc textsl", "\\text");
  define("eqref", "(\\text{ref})\\@firstoftwo{}{#1}");
  define("ref cref Cref autoref cite citep citet", "\\text{[ref]}\\@firstoftwo{}{#1}");
  define("cancelto", "\\overset{#1}{\\cancel{#2}}");
  define("widebar", "\\overline");
  define("hdots", "\\dots");
  define("Perp", "\\perp\\!\\!\\!\\perp");
  define("hfill hfil", "\\quad");
  define("mspace", "\\mskip #1\\relax");
  define("Aboxed ensuremath cramped lefteqn shoveleft shoveright alert", "#1");
  define("smashoperator", dropping(0));
  define("vspace footnote index noalign todo marginnote marginpar cellcolor rowcolor", dropping(1));
  define("qedhere qed displaybreak allowdisplaybreaks protect xspace strut centering noindent boldmath unboldmath", "");
  define("displaylimits IEEEnonumber IEEEyesnumber footnotemark pause smallskip medskip bigskip", "");
  for (const accent of ["Bar", "Hat", "Tilde", "Vec"]) define(accent, `\\${accent.toLowerCase()}`);
  const greek = "alpha beta gamma delta epsilon varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi varphi chi psi omega";
  for (const letter of greek.split(" ")) define(`up${letter}`, `\\${letter}`);
  return table;
})();
