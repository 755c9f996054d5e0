"use strict";
(() => {
  const all = (selector, root = document) => [...root.querySelectorAll(selector)];

  // Only the report's own mark is trusted: a formula can add no link, image, style or other class.
  const trust = (context) => context.command === "\\htmlClass" && context.class === "changed";
  for (const element of all(".math")) {
    const latex = element.textContent;
    try {
      katex.render(latex, element, { displayMode: element.tagName === "DIV", fleqn: true, strict: false, trust, maxSize: 20 });
    } catch {
      element.textContent = latex;
      element.classList.add("raw");
    }
  }

  const search = document.getElementById("search");
  const filters = all("[data-filter]");
  const articles = all("article");
  const pressed = (button) => button.getAttribute("aria-pressed") === "true";

  function narrow() {
    const words = search.value.toLowerCase().split(/\s+/);
    const wanted = filters.filter(pressed).map((button) => button.dataset.filter);
    for (const article of articles) {
      const found = words.every((word) => article.dataset.search.includes(word));
      article.hidden = !found || (wanted.length > 0 && !wanted.includes(article.dataset.status));
    }
    for (const section of all("section")) section.hidden = !section.querySelector("article:not([hidden])");
    const shown = articles.filter((article) => !article.hidden).length;
    document.getElementById("shown").textContent = shown < articles.length ? `${shown} of ${articles.length}` : "";
  }

  function showEverything() {
    search.value = "";
    for (const button of filters) button.setAttribute("aria-pressed", "false");
    narrow();
  }

  // `place` is the last step that shows, or null for all of them.
  function showStep(derivation, place) {
    const steps = all(".step", derivation);
    steps.forEach((step, index) => {
      step.classList.toggle("ahead", place !== null && index > place);
      step.classList.toggle("current", index === place);
    });
    derivation.querySelector(".position").textContent =
      place === null ? "step through with the arrow keys" : `${place + 1} of ${steps.length}`;
  }

  function move(derivation, by) {
    const steps = all(".step", derivation);
    const now = steps.findIndex((step) => step.classList.contains("current"));
    const next = now < 0 && Number.isFinite(by) ? (by > 0 ? 0 : steps.length - 1) : now + by;
    showStep(derivation, by === 0 ? null : Math.max(0, Math.min(steps.length - 1, next)));
  }

  async function copy(button) {
    try {
      await navigator.clipboard.writeText(button.dataset.latex);
      button.textContent = "copied";
      setTimeout(() => (button.textContent = "copy LaTeX"), 1200);
    } catch {
      prompt("Copy this LaTeX:", button.dataset.latex);
    }
  }

  for (const derivation of all(".derivation")) showStep(derivation, null);
  search?.addEventListener("input", narrow);

  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a[href^='#']");
    if (link && document.getElementById(link.hash.slice(1))?.closest("[hidden]")) showEverything();
    if (target.matches(".copy")) copy(target);
    if (target.matches("[data-move]")) move(target.closest(".derivation"), Number(target.dataset.move));
    if (target.matches("[data-filter]")) {
      target.setAttribute("aria-pressed", String(!pressed(target)));
      narrow();
    }
  });

  // Paper cannot be unfolded, and no style sheet can open a closed <details> in every browser.
  addEventListener("beforeprint", () => {
    const folded = all("details:not([open])");
    for (const details of folded) details.open = true;
    addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)), { once: true });
  });

  // Page Up and Page Down are what a presenter's remote control sends.
  const moves = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1, Home: -Infinity, End: Infinity, Escape: 0 };
  document.addEventListener("keydown", (event) => {
    if (event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
    const inView = (element) => {
      const box = element.getBoundingClientRect();
      return element.checkVisibility() && box.bottom > 60 && box.top < innerHeight;
    };
    const sideways = event.key === "ArrowRight" || event.key === "ArrowLeft";
    const derivation = event.target.closest(".derivation") ?? (sideways ? all(".derivation").find(inView) : null);
    if (derivation && event.key in moves) {
      derivation.focus({ preventScroll: true });
      move(derivation, moves[event.key]);
    } else if (event.key === "/" && search) {
      search.focus();
    } else return;
    event.preventDefault();
  });
})();
