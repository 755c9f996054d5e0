// Typesetting the formulas, fitting them to the window, and copying them.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
(() => {
  const SLIGHTLY = 0.85, SMALLEST = 0.55;

  // Only the report's own marks are trusted: a formula can add no link, image, style or other class.
  const trust = (context) => context.command === "\\htmlClass" && ["changed", "wrong", "right"].includes(context.class);

  // An unknown command is set as its name. Returns false if nothing could be set.
  function typeset(element, latex) {
    const displayMode = element.tagName === "DIV";
    const options = { displayMode, fleqn: true, strict: false, trust, maxSize: 20, macros: { ...COMMANDS } };
    const target = document.createElement("span");
    try {
      katex.render(latex, target, { ...options, throwOnError: false, errorColor: "#c2571a" });
    } catch {
      return false;
    }
    if (target.querySelector(".katex-error")) return false;
    element.replaceChildren(...target.childNodes);
    return true;
  }

  const wide = new Map();
  const waiting = new Set(all(".math"));

  // What is folded away waits until it is opened: in a long paper, that is most of the page.
  function typesetOpen() {
    const isFolded = (element) => element.closest("details:not([open]) > :not(summary)");
    for (const element of [...waiting].filter((element) => !isFolded(element))) {
      const latex = element.textContent;
      waiting.delete(element);
      if (typeset(element, latex)) {
        if (element.tagName === "DIV") wide.set(element, { content: element.firstChild, room: 0 });
      } else {
        element.textContent = element.parentNode.querySelector(":scope > .copy")?.dataset.latex ?? latex;
        element.classList.add("raw");
      }
    }
  }

  // A formula that is too wide shrinks a little, or else is wrapped and shrinks as far as it must.
  // Each pass measures all before it changes any, so that the page is laid out only a few times.
  function fit() {
    const stale = [...wide].filter(([element, { room }]) => element.checkVisibility() && element.clientWidth !== room);
    const overflowing = () =>
      stale.map(([element]) => [element, element.clientWidth / element.scrollWidth]).filter(([, share]) => share < 1);
    for (const [element, { content }] of stale) {
      if (element.firstChild !== content) element.replaceChildren(content);
      element.style.fontSize = "";
      element.classList.remove("wrapped");
    }
    for (const [element, share] of overflowing()) {
      const { narrow } = element.dataset;
      if (share < SLIGHTLY && narrow && typeset(element, narrow)) element.classList.add("wrapped");
    }
    for (const [element, share] of overflowing()) element.style.fontSize = `${Math.max(share * 0.98, SMALLEST)}em`;
    for (const [element] of overflowing()) {
      const mark = element.querySelector(".wrong, .right");
      if (mark) element.scrollLeft += mark.getBoundingClientRect().left - element.getBoundingClientRect().left - 60;
    }
    for (const [element, state] of stale) state.room = element.clientWidth;
  }

  const refresh = () => (typesetOpen(), fit());
  let frame = 0;
  function refreshSoon() {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(refresh);
  }

  typesetOpen();
  void document.body.offsetHeight; // laying the page out asks for the fonts, on which every width depends
  document.fonts.ready.then(() => {
    fit();
    if (!history.state?.top) document.querySelector(":target")?.scrollIntoView();
    addEventListener("narrowed", fit);
    for (const kind of ["resize", "toggle"]) addEventListener(kind, refreshSoon, true);
    refreshSoon();
    document.documentElement.dataset.ready = "";
  });

  document.addEventListener("click", async ({ target: button }) => {
    if (!button.matches(".copy")) return;
    try {
      await navigator.clipboard.writeText(button.dataset.latex);
      button.textContent = "copied";
      setTimeout(() => (button.textContent = "copy LaTeX"), 1200);
    } catch {
      prompt("Copy this LaTeX:", button.dataset.latex);
    }
  });

  // Paper cannot be unfolded, and no style sheet can open a closed <details> in every browser.
  addEventListener("beforeprint", () => {
    const folded = all("details:not([open])");
    for (const details of folded) details.open = true;
    refresh();
    addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
  });
})();
