// Tables of genes or peaks. Each is built from its data when its section is first open.
const FIRST_ROWS = 10, MORE_ROWS = 100;

function element(name, text, style) {
  const made = document.createElement(name);
  made.textContent = text;
  if (style) made.className = style;
  return made;
}

function build(holder) {
  const {noun, kinds, rows, total, file} = JSON.parse(holder.querySelector("script").textContent);
  const [find, count, body, more] = ["input", "output", "tbody", ".more"].map(part => holder.querySelector(part));
  const plain = text => text.toLowerCase().replaceAll(",", "").replaceAll("−", "-");
  const texts = new Map(rows.map(row => [row, plain(row.join("\n"))]));
  const alphabet = new Intl.Collator("en", {numeric: true}), number = n => n.toLocaleString("en");
  let sorted = rows, limit = FIRST_ROWS;

  function line(row) {
    const made = document.createElement("tr");
    row.forEach((cell, column) => {
      const [first, ...others] = cell.split("\n");
      made.appendChild(element("td", first, kinds[column])).append(...others.map(text => element("small", text)));
    });
    return made;
  }

  function update() {
    // A name in quotes must stand whole, so that "SOX1" is not found in SOX10.
    const text = plain(find.value.trim()), whole = text.match(/^"(.+)"$/)?.[1];
    const found = sorted.filter(row => whole
      ? row.some(cell => cell.split(/, |\n/).some(name => plain(name) === whole)) : texts.get(row).includes(text));
    body.replaceChildren(...found.slice(0, limit).map(line));
    more.hidden = found.length <= limit;
    count.textContent = found.length ? `${number(body.rows.length)} of ${number(found.length)}`
      : total > rows.length ? `None among these ${number(rows.length)}; look in ${file}.` : `No such ${noun} here. It may have no site, or have been left out (see the end of this page).`;
  }

  holder.querySelectorAll("th").forEach((header, column, headers) => header.firstChild.onclick = () => {
    const isNumber = kinds[column] === "number", before = header.getAttribute("aria-sort");
    const sign = (before ? before === "descending" : !isNumber) ? 1 : -1;
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = isNumber ? (a, b) => parseFloat(plain(a)) - parseFloat(plain(b)) : alphabet.compare;
    sorted = [...rows].sort((a, b) => !a[column] - !b[column] || sign * order(a[column], b[column]));
    update();
  });
  find.oninput = () => { limit = FIRST_ROWS; update(); };
  more.onclick = () => { limit += MORE_ROWS; update(); };
  update();
}

{
  const waiting = new Set(document.querySelectorAll(".holders"));
  const buildOpen = () => {
    for (const holder of waiting) if (!holder.closest("details:not([open]), [hidden]")) {
      waiting.delete(holder);
      build(holder);
    }
  };
  // A link to a motif opens its section.
  const follow = () => {
    const target = document.getElementById(location.hash.slice(1)), section = target?.closest("section");
    if (!section) return;
    section.hidden = false;
    section.querySelector(":scope > details")?.setAttribute("open", "");
    buildOpen();
    target.scrollIntoView();
  };
  addEventListener("toggle", buildOpen, true);
  addEventListener("hashchange", follow);
  addEventListener("click", ({target}) => { if (target.closest("a")?.hash === location.hash) follow(); });
  buildOpen();
  follow();
}
