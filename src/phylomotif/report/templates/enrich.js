// Sorts and filters the table of motifs. What the reader has chosen is kept in the browser's history.
const PAGE_ROWS = 100;
const body = document.querySelector("#motifs tbody"), rows = [...body.rows];
const headers = [...document.querySelectorAll("#motifs th")];
const [shown, find, count, more, widen] = ["shown", "find", "count", "more", "widen"].map(id => document.getElementById(id));
const stacksOf = new Map(rows.map((row, index) => [row, stacks[index]]));
const leaderOf = new Map(rows.filter(row => row.matches(".leader")).map(row => [row.dataset.group, row]));
const view = history.state ?? {shown: shown.value, find: "", opened: [], column: 2, isReversed: false, limit: PAGE_ROWS};

function draw(row) {
  if (stacksOf.has(row)) row.querySelector(".logo").innerHTML = logo(stacksOf.get(row), letters);
  stacksOf.delete(row);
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
