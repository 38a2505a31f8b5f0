// Draws the heat map, and the logos of a condition when it is opened.
{
  const {map, letters, logos} = JSON.parse(document.getElementById("heat-data").textContent);
  const add = (parent, name, properties) => parent.appendChild(Object.assign(document.createElement(name), properties));
  const drawLogos = () => {
    for (const cell of document.querySelectorAll("section:not([hidden]) .logo[data-motif]:empty"))
      cell.innerHTML = logo(logos[cell.dataset.motif], letters);
  };
  new MutationObserver(drawLogos).observe(document.body, {subtree: true, attributeFilter: ["hidden"]});

  if (map) {
    const table = document.querySelector("#heat table"), head = table.tHead.insertRow();
    const sure = map.cells.flat().filter(([, , q]) => q < {{ level }}).map(([z]) => Math.abs(z)).sort((a, b) => a - b);
    const darkest = sure[Math.floor(0.9 * sure.length)], isApart = column => column === map.own ? "apart" : "";
    table.style.setProperty("--cell", `${Math.max(14, Math.min(56, Math.floor(720 / map.conditions.length)))}px`);
    add(head, "th");
    map.conditions.forEach(([name, number], column) =>
      add(add(head, "th", {className: isApart(column)}), "a", {textContent: name, title: name, href: `#condition-${number}`}));
    map.motifs.forEach(([label, motif], index) => {
      const row = table.tBodies[0].insertRow(), title = add(add(row, "th"), "div", {title: `${label} (${motif})`});
      add(title, "span", {textContent: label});
      title.insertAdjacentHTML("beforeend", logo(logos[motif], letters, true));
      map.cells[index].forEach(([z, effect, q], column) => {
        const depth = Math.min(Math.abs(z) / darkest, 1), isSure = q < {{ level }};
        const cell = add(row, "td", {textContent: isSure ? "•" : "", className: isApart(column),
          title: `${label} in ${map.conditions[column][0]}: effect ${effect > 0 ? "+" : ""}${effect}, q = ${q}`});
        cell.style.background = `rgb(${z > 0 ? "213 94 0" : "0 114 178"} / ${isSure ? 0.2 + 0.8 * depth : 0.4 * depth})`;
      });
    });
    table.tBodies[0].onclick = ({target}) => {
      if (!target.matches("td")) return;
      const link = head.cells[target.cellIndex].firstChild, [label] = map.motifs[target.parentElement.sectionRowIndex];
      const holder = document.querySelector(`${link.hash} .holders`), find = holder?.querySelector("input");
      if (find) {
        const isListed = JSON.parse(holder.querySelector("script").textContent).rows.some(row => row.at(-1).split(", ").includes(label));
        find.value = isListed ? `"${label}"` : "";
        find.dispatchEvent(new Event("input"));
      }
      link.click();
    };
  }
}
