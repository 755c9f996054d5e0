// Stepping through a derivation, with the current step on the screen and its node marked in the graph.
(() => {
  const top = () => document.querySelector("nav")?.getBoundingClientRect().height ?? 0;
  const place = (derivation) => all(".step", derivation).findIndex((step) => step.classList.contains("current"));

  function markNodes(graph, steps, now) {
    // A node is done, and shows its slope, after its last step: the forward pass visits it earlier.
    const isDone = (node) => {
      const last = steps.findLastIndex((step) => step.dataset.node === node.dataset.node);
      return last >= 0 && (now < 0 || last <= now);
    };
    const current = steps[now]?.dataset.node;
    for (const node of all(".node", graph)) {
      node.classList.toggle("done", isDone(node));
      node.classList.toggle("current", node.dataset.node === current);
    }
    for (const edge of all("path", graph)) edge.classList.toggle("current", Object.values(edge.dataset).includes(current));
    const node = graph.querySelector(".node.current");
    if (node) graph.scrollTo(node.offsetLeft + (node.offsetWidth - graph.clientWidth) / 2, node.offsetTop - graph.clientHeight / 2);
  }

  // `now` is the last step that shows, or -1 for all of them.
  function show(derivation, now) {
    const [steps, graph] = [all(".step", derivation), derivation.querySelector(".graph")];
    steps.forEach((step, index) => {
      step.classList.toggle("ahead", now >= 0 && index > now);
      step.classList.toggle("current", index === now);
    });
    derivation.classList.toggle("stepping", now >= 0);
    derivation.querySelector(".position").textContent = now < 0 ? "or use the arrow keys" : `${now + 1} of ${steps.length}`;
    if (graph) markNodes(graph, steps, now);
    if (now < 0) return;
    // The search box and the graph stay at the top of the window, and the buttons at its foot.
    const [ceiling, floor] = [top() + (graph?.offsetHeight ?? 0) + 8, innerHeight - derivation.lastElementChild.offsetHeight - 8];
    const box = steps[now].getBoundingClientRect();
    scrollBy(0, Math.min(box.top - ceiling, Math.max(box.bottom - floor, 0)));
  }

  function move(derivation, by) {
    const [now, last] = [place(derivation), all(".step", derivation).length - 1];
    const next = now < 0 && Number.isFinite(by) ? (by > 0 ? 0 : last) : now + by;
    derivation.focus({ preventScroll: true });
    show(derivation, by === 0 ? -1 : Math.max(0, Math.min(last, next)));
  }

  function isInView(element) {
    const box = element.getBoundingClientRect();
    return element.checkVisibility() && box.bottom > top() + 20 && box.top < innerHeight - 20;
  }

  const derivations = all(".derivation");
  for (const derivation of derivations) show(derivation, -1);
  document.addEventListener("click", ({ target }) => {
    if (target.matches("[data-move]")) move(target.closest(".derivation"), Number(target.dataset.move));
  });

  // Page Up and Page Down are what a presenter's remote control sends.
  const moves = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1, Home: -Infinity, End: Infinity, Escape: 0 };
  document.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!(key in moves) || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    // In the search box, only a key that has nothing left to do there goes on to the results.
    const typing = target.matches("input");
    if (typing && !(key === "PageDown" || (key === "ArrowRight" && target.selectionStart === target.value.length))) return;
    let derivation = [target.closest(".derivation")].find((focused) => focused && isInView(focused));
    if (typing || key.startsWith("Arrow")) {
      derivation ??= derivations.find(isInView);
      derivation ??= derivations.find((one) => one.checkVisibility() && isInView(one.closest("article")));
    }
    if (!derivation || (key === "PageDown" && place(derivation) === all(".step", derivation).length - 1)) return;
    move(derivation, moves[key]);
    event.preventDefault();
  });
})();
