// Sorts and filters the table of motifs, and draws a row when it is first shown.
const PAGE_ROWS = 100, LETTER = 11, HEIGHT = 40, BAR = 7, WIDEST = 260;
const COLOURS = ["#009E73", "#0072B2", "#E69F00", "#D55E00"];
const GLYPHS = [  // A, C, G and T in a square of side 100
  "M0 100L37 0H63L100 100H76L68 78H32L24 100ZM38 60H62L50 24Z",
  "M98 22C70-12 0-8 0 50S70 112 98 78L79 67C62 90 24 84 24 50S62 10 79 33Z",
  "M98 22C70-12 0-8 0 50S70 108 100 84V46H52V63H77V75C56 88 24 82 24 50S62 10 79 33Z",
  "M0 0H100V19H62V100H38V19H0Z",
];
const body = document.querySelector("#motifs tbody"), rows = [...body.rows];
const [shown, find, count, more] = ["shown", "find", "count", "more"].map(id => document.getElementById(id));
const drawingOf = new Map(rows.map((row, index) => [row, drawings[index]]));
const nameOf = new Map(rows.map(row => [row, [...row.querySelectorAll("b, b + span")].map(part => part.textContent).join(" ").toLowerCase()]));
const opened = new Set();
let limit = PAGE_ROWS;

function svg(width, label, parts) {
  return `<svg role="img" aria-label="${label}" width="${Math.min(width, WIDEST)}" height="${HEIGHT}"
    viewBox="0 0 ${width} ${HEIGHT}" preserveAspectRatio="none">${parts.join("")}</svg>`;
}

function logo(columns) {  // heights in hundredths of a bit
  return svg(LETTER * columns.length, "Logo", columns.flatMap((heights, position) => {
    let top = HEIGHT;
    return [0, 1, 2, 3].filter(base => heights[base] > 1).sort((a, b) => heights[a] - heights[b]).map(base => {
      const height = heights[base] * HEIGHT / 200;
      top -= height;
      return `<path d="${GLYPHS[base]}" fill="${COLOURS[base]}" fill-rule="evenodd"
        transform="translate(${LETTER * position} ${top}) scale(${(LETTER - 1) / 100} ${height / 100})"/>`;
    });
  }));
}

function histogram(bins) {  // each is [sites, expected]
  const scale = (HEIGHT - 2) / Math.max(1, ...bins.flat());
  const bars = bins.map(([sites], at) =>
    `<rect x="${BAR * at}" y="${HEIGHT - scale * sites}" width="${BAR - 1}" height="${scale * sites}" fill="#56B4E9"/>`);
  const points = bins.map(([, expected], at) => `${BAR * at + BAR / 2},${HEIGHT - scale * expected}`);
  return svg(BAR * bins.length, "Positions", [...bars, `<polyline points="${points.join(" ")}" fill="none" stroke="#222"/>`]);
}

function draw(row) {
  const drawing = drawingOf.get(row);
  if (!drawingOf.delete(row)) return;
  row.querySelector(".logo").innerHTML = logo(drawing.logo);
  if (drawing.positions.length) row.querySelector(".positions").innerHTML = histogram(drawing.positions);
}

function update() {
  const text = find.value.trim().toLowerCase();
  const isOpen = row => opened.has(row.dataset.group) && row.matches(".significant");
  const isWanted = row => shown.value === "all" || row.classList.contains(shown.value) || isOpen(row);
  const wanted = rows.filter(row => text ? nameOf.get(row).includes(text) : isWanted(row));
  // An opened group stands together, under its best motif.
  const gathers = !text && shown.value === "leader";
  const ordered = !gathers ? wanted : wanted.filter(row => row.matches(".leader")).flatMap(leader =>
    [leader, ...wanted.filter(row => row !== leader && row.dataset.group === leader.dataset.group)]);
  const visible = ordered.slice(0, limit);
  for (const row of visible) {
    row.hidden = false;
    draw(row);
  }
  body.replaceChildren(...visible);
  more.hidden = ordered.length <= limit;
  count.textContent = `${visible.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} motifs`;
}

for (const button of document.querySelectorAll("#motifs th button")) button.onclick = () => {
  const header = button.parentElement, column = header.cellIndex;
  const isReversed = header.hasAttribute("aria-sort") && !header.classList.contains("reversed");
  for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
  // Keys ascend, so those of numbers are negated: the first click puts the greatest on top.
  header.setAttribute("aria-sort", isReversed === header.matches(".right") ? "ascending" : "descending");
  header.classList.toggle("reversed", isReversed);
  const key = row => row.cells[column].dataset.key;
  rows.sort((a, b) => (isReversed ? -1 : 1) * (column ? key(a) - key(b) : nameOf.get(a).localeCompare(nameOf.get(b))));
  update();
};
body.onclick = ({target}) => {
  if (!target.matches(".group")) return;
  const group = target.closest("tr").dataset.group;
  if (!opened.delete(group)) opened.add(group);
  update();
};
shown.onchange = find.oninput = () => { limit = PAGE_ROWS; update(); };
more.onclick = () => { limit += 5 * PAGE_ROWS; update(); };
update();
