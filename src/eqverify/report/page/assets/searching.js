// The search box and the filters. Each entry of the browser's history keeps its own.
(() => {
  const search = document.getElementById("search");
  if (!search) return;
  const [nav, filters, articles] = [search.parentNode, all("[data-filter]"), all("article")];
  const pressed = () => filters.filter((button) => button.ariaPressed === "true").map((button) => button.dataset.filter);

  // "4.18", "(4-18)" and "Eq. 4-18" all name the entry 4-18, and no other.
  const number = (word) => word.replace(/^\((.*)\)$/, "$1").replace(/[.\u2010-\u2015]/g, "-");
  const names = new Set(articles.map((article) => number(article.dataset.name)));

  function narrow() {
    const query = search.value.toLowerCase().replace(/\beq(uation|n)?\b\.?\s*(?=\(?([a-z][-.])?\d)/g, "");
    const [words, wanted] = [query.split(/\s+/).filter(Boolean), pressed()];
    const isName = (word) => /\d/.test(word) && names.has(number(word));
    for (const article of articles) {
      const { name, search: text, kinds } = article.dataset;
      const found = words.every((word) => (isName(word) ? number(name) === number(word) : text.includes(word)));
      article.hidden = !found || (wanted.length > 0 && !kinds.split(" ").some((kind) => wanted.includes(kind)));
    }
    for (const group of all("section, .notation")) group.hidden = !group.querySelector("article:not([hidden])");
    const shown = articles.filter((article) => !article.hidden).length;
    document.getElementById("front").hidden = words.length + wanted.length > 0;
    document.getElementById("shown").textContent = shown < articles.length ? `${shown} of ${articles.length}` : "";
    dispatchEvent(new Event("narrowed"));
  }

  const remember = () => history.replaceState({ query: search.value, filters: pressed(), top: scrollY }, "");

  function restore({ query = "", filters: wanted = [] }) {
    search.value = query;
    for (const button of filters) button.ariaPressed = String(wanted.includes(button.dataset.filter));
    narrow();
  }

  function update() {
    narrow();
    scrollTo(0, 0);
    remember();
  }

  search.addEventListener("input", update);
  for (const button of filters) {
    button.addEventListener("click", () => {
      button.ariaPressed = String(button.ariaPressed !== "true");
      update();
    });
  }

  document.addEventListener("click", ({ target }) => target.closest("a[href^='#']") && remember());
  addEventListener("popstate", ({ state }) => {
    const target = document.getElementById(location.hash.slice(1));
    if (state) {
      restore(state);
      scrollTo(0, state.top);
    } else {
      if (target?.closest("[hidden]")) restore({});
      target?.scrollIntoView();
      remember();
    }
  });
  if (history.state) restore(history.state);

  document.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && event.target === search) search.blur();
    if (event.key !== "/" || event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
    search.focus();
    event.preventDefault();
  });

  const measure = () => document.documentElement.style.setProperty("--nav", `${nav.offsetHeight}px`);
  measure();
  new ResizeObserver(measure).observe(nav);
})();
