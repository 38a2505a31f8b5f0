// Sorts and filters the table of motifs. What the reader has chosen is kept in the browser's history.
const PAGE_ROWS = 100, LETTER = 9, HEIGHT = 36, WIDEST = 170;
const body = document.querySelector("#motifs tbody"), rows = [...body.rows];
const headers = [...document.querySelectorAll("#motifs th")];
const [shown, find, count, more, widen] = ["shown", "find", "count", "more", "widen"].map(id => document.getElementById(id));
const stacksOf = new Map(rows.map((row, index) => [row, stacks[index]]));
const leaderOf = new Map(rows.filter(row => row.matches(".leader")).map(row => [row.dataset.group, row]));
const view = history.state ?? {shown: shown.value, find: "", opened: [], column: 2, isReversed: false, limit: PAGE_ROWS};

function draw(row) {
  const [width, ...numbers] = stacksOf.get(row) ?? [];
  if (!stacksOf.delete(row)) return;
  const step = Math.min(LETTER, WIDEST / width), end = step * width, bit = HEIGHT / 200, parts = [];
  for (let at = 0; at < numbers.length; at += 4) {
    const [position, base, floor, height] = numbers.slice(at, at + 4), [outline, colour] = letters[base];
    parts.push(`<path d="${outline}" fill="${colour}"
      transform="matrix(${0.92 * step} 0 0 ${-bit * height} ${step * position + 1} ${HEIGHT - bit * floor})"/>`);
  }
  row.querySelector(".logo").innerHTML = `<svg role="img" aria-label="Logo" width="${Math.max(end, 60) + 26}" height="${HEIGHT + 16}">
    <g transform="translate(22 4)">${parts.join("")}<path d="M0 0V${HEIGHT}H${end}" fill="none" stroke="#999"/>
    <text x="-3" y="4" text-anchor="end">2</text><text x="-3" y="${HEIGHT + 2}" text-anchor="end">0</text>
    <text transform="rotate(-90)" x="${-HEIGHT / 2}" y="-13" text-anchor="middle">Bits</text>
    <text y="${HEIGHT + 10}">Position 1–${width}</text></g></svg>`;
}

function sorted() {
  const key = row => row.cells[view.column].dataset.key;
  const order = view.column ? (a, b) => key(a) - key(b) : (a, b) => a.dataset.names.localeCompare(b.dataset.names);
  return [...rows].sort((a, b) => (view.isReversed ? -1 : 1) * order(a, b));
}

// A motif that is found brings the best of its group, and an opened group stands together under that.
function chosen(all, matches) {
  const byGroups = view.shown === "leader", isSought = view.find.trim() !== "";
  const found = new Set(matches.filter(row => view.shown === "all" || row.matches(".significant")));
  const leader = row => row.matches(".significant") && leaderOf.get(row.dataset.group);
  const isOpen = row => view.opened.includes(row.dataset.group);
  const heads = new Set([...found].map(row => (byGroups || isOpen(row)) && leader(row) || row));
  const members = new Map([...heads].map(head => [head, []]));
  for (const row of all)
    if (leader(row) !== row && (isOpen(row) || byGroups && isSought && found.has(row))) members.get(leader(row))?.push(row);
  return all.filter(row => heads.has(row)).flatMap(head => [head, ...members.get(head)]);
}

function update(changes) {
  Object.assign(view, changes);
  const text = view.find.trim().toLowerCase(), all = sorted();
  const matches = all.filter(row => row.dataset.names.toLowerCase().includes(text));
  const wanted = chosen(all, matches), visible = wanted.slice(0, view.limit);
  for (const row of visible) {
    row.hidden = false;
    row.querySelector(".group")?.setAttribute("aria-expanded", view.opened.includes(row.dataset.group));
    draw(row);
  }
  body.replaceChildren(...visible);
  headers.forEach((header, column) => {
    // Keys ascend, so those of numbers are negated: the first click puts the greatest on top.
    if (column !== view.column) header.removeAttribute("aria-sort");
    else header.setAttribute("aria-sort", view.isReversed === header.matches(".right") ? "ascending" : "descending");
  });
  const others = text && view.shown !== "all" ? matches.filter(row => row.matches(".weak")).length : 0;
  widen.hidden = !others;
  widen.textContent = `Show ${others.toLocaleString("en")} more that ${others === 1 ? "is" : "are"} not significant`;
  more.hidden = wanted.length <= view.limit;
  count.textContent = `${visible.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} motifs`;
  shown.value = view.shown;
  if (find.value !== view.find) find.value = view.find;
  history.replaceState(view, "");
}

for (const button of document.querySelectorAll("#motifs th button")) button.onclick = () => {
  const column = button.parentElement.cellIndex;
  update({column, isReversed: column === view.column && !view.isReversed});
};
body.onclick = ({target}) => {
  if (!target.matches(".group")) return;
  const group = target.closest("tr").dataset.group, others = view.opened.filter(one => one !== group);
  update({opened: others.length < view.opened.length ? others : [...others, group]});
};
shown.onchange = () => update({shown: shown.value, limit: PAGE_ROWS});
find.oninput = () => update({find: find.value, limit: PAGE_ROWS});
widen.onclick = () => update({shown: "all"});
more.onclick = () => update({limit: view.limit + 5 * PAGE_ROWS});
addEventListener("hashchange", () => history.replaceState(view, ""));
update();
