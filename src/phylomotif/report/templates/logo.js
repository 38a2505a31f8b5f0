// A logo as SVG, from the numbers of report/browser_logos.py. A bare one is smaller, and has no axes.
function logo([width, ...numbers], letters, isBare = false) {
  const HEIGHT = isBare ? 22 : 36, step = Math.min(9, (isBare ? 120 : 170) / width);
  const end = step * width, bit = HEIGHT / 200, parts = [];
  for (let at = 0; at < numbers.length; at += 4) {
    const [position, base, floor, height] = numbers.slice(at, at + 4), [outline, colour] = letters[base];
    parts.push(`<path d="${outline}" fill="${colour}"
      transform="matrix(${0.92 * step} 0 0 ${-bit * height} ${step * position + 1} ${HEIGHT - bit * floor})"/>`);
  }
  if (isBare) return `<svg role="img" aria-label="Logo" width="122" height="${HEIGHT}">${parts.join("")}</svg>`;
  return `<svg role="img" aria-label="Logo" width="${Math.max(end, 60) + 26}" height="${HEIGHT + 16}">
    <g transform="translate(22 4)">${parts.join("")}<path d="M0 0V${HEIGHT}H${end}" fill="none" stroke="#999"/>
    <text x="-3" y="4" text-anchor="end">2</text><text x="-3" y="${HEIGHT + 2}" text-anchor="end">0</text>
    <text transform="rotate(-90)" x="${-HEIGHT / 2}" y="-13" text-anchor="middle">Bits</text>
    <text y="${HEIGHT + 10}">Position 1–${width}</text></g></svg>`;
}
