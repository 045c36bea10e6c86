// One panel: its title, legend and axes around the marks.

const LETTER = 6.1; // mean width of a 12 px letter

// A `compact` one has narrow margins, and leaves its note to the page.
function drawPanel(pen, panel, frame, width, height, colours, { logarithmic, compact, titleWidth = width }) {
  const vertical = (logarithmic && panel.y.logarithmic) || panel.y;
  const paint = (colour) => colours[colour] ?? colour;
  const ink = { fill: colours.ink };
  const heading = { ...ink, size: compact ? 12.5 : 14, bold: true };
  const title = wrapped(panel.title, titleWidth, (line) => pen.measure(line, heading));
  title.forEach((line, k) => pen.text(line, 0, 14 + 15 * k, heading));
  let top = drawLegend(pen, panel.legend, 15 * title.length, width, paint, ink, compact);
  for (const line of wrapped(compact ? "" : panel.note, width, (line) => pen.measure(line))) {
    pen.text(line, 0, top + 8, { ...ink, opacity: 0.8 });
    top += 15;
  }
  const slanted = panel.x.slanted;
  const bottom = slanted ? 14 + 4.4 * Math.max(...panel.x.ticks.map(([, l]) => l.length)) : compact ? 32 : 38;
  const box = { left: 56, top, width: Math.floor(width - 64), height: Math.floor(height - top - bottom) };
  if (box.width < 20 || box.height < 20) return;

  let [across, up] = [panel.x, vertical].map((axis) => Array.from(numbers(axis.range, frame)));
  if (panel.equal) {
    const unit = Math.max((across[1] - across[0]) / box.width, (up[1] - up[0]) / box.height);
    const widened = ([low, high], size) => [low + high - unit * size, low + high + unit * size].map((v) => v / 2);
    [across, up] = [widened(across, box.width), widened(up, box.height)];
  }
  const x = scale(across, box.left, box.left + box.width);
  const y = (vertical === panel.y ? scale : logScale)(up, box.top + box.height, box.top);
  const [base, faint] = [box.top + box.height, { ...ink, opacity: 0.8 }];

  for (const [value, label] of vertical.ticks ?? roundTicks(up, box.height / (compact ? 35 : 45))) {
    if (!panel.equal) pen.path(`M${at(box.left, y(value))}h${box.width}`, { stroke: colours.ink, opacity: 0.1 });
    pen.text(label, box.left - 5, y(value) + 4, { ...faint, anchor: "end" });
  }
  let taken = -Infinity;
  const ticks = panel.x.ticks ?? roundTicks(across, box.width / 75);
  for (const [value, label] of [...ticks].sort((a, b) => x(a[0]) - x(b[0]))) {
    const half = slanted ? 5 : (LETTER * label.length) / 2 + 3;
    if (x(value) - half < taken || x(value) + half > width + 3) continue;
    taken = x(value) + half;
    pen.path(`M${at(x(value), base)}v4`, { stroke: colours.ink, opacity: 0.5 });
    if (slanted) pen.text(label, x(value) + 3, base + 13, { ...faint, anchor: "end", angle: -45 });
    else pen.text(label, x(value), base + 17, { ...faint, anchor: "middle" });
  }
  pen.path(rectangle(box.left, box.top, box.width, box.height), { stroke: colours.ink, opacity: 0.25 });
  pen.text(panel.x.title, box.left + box.width / 2, height - (compact ? 3 : 5), { ...faint, anchor: "middle" });
  const upright = compact && pen.measure(vertical.title) > box.height + 12 ? vertical.title.split(" ")[0] : vertical.title;
  pen.text(upright, 11, box.top + box.height / 2, { ...faint, anchor: "middle", angle: -90 });
  const view = { x, y, box, paint, frame };
  pen.clipped(box, () => {
    for (const marks of runsOf(panel.marks)) {
      const draw = (onto) => marks.forEach((mark) => MARKS[mark.kind](onto, mark, view));
      if (moves(marks[0])) draw(pen);
      else pen.remembered(marks[0], `${across} ${up} ${colours.ink}`, draw);
    }
  });
}

function wrapped(text, width, measure) {
  const lines = [];
  for (const word of text.match(/\S+/g) ?? []) {
    const fits = lines.length && measure(`${lines.at(-1)} ${word}`) <= width;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
  }
  return lines;
}

function moves(mark) {
  return Object.values(mark).some((part) => part?.base64 && part.width);
}

// Neighbouring marks that all move, or all hold still.
function runsOf(marks) {
  const runs = [];
  for (const mark of marks) {
    if (!runs.length || moves(runs.at(-1)[0]) !== moves(mark)) runs.push([]);
    runs.at(-1).push(mark);
  }
  return runs;
}

// Returns where the plot may begin.
function drawLegend(pen, legend, top, width, paint, ink, compact) {
  let [left, line] = [0, top + (compact ? 15 : 18)];
  for (const { label, colour, symbol, outline } of legend) {
    const room = (compact ? 22 : 28) + pen.measure(label);
    if (left && left + room > width + 5) [left, line] = [0, line + (compact ? 13 : 16)];
    const stroke = outline && paint(outline);
    pen.path(SYMBOLS[symbol](left + 7, line - 4, 5), { fill: paint(colour), stroke, width: 1.5 });
    pen.text(label, left + 17, line, ink);
    left += room;
  }
  return legend.length ? line + (compact ? 5 : 8) : top + 9;
}

function scale([low, high], from, to) {
  const slope = (to - from) / (high - low);
  return Object.assign((value) => from + (value - low) * slope, {
    invert: (pixel) => low + (pixel - from) / slope,
  });
}

// Zero, where bars begin, and all else that is too small lie just out of sight.
function logScale([low, high], from, to) {
  const linear = scale([Math.log(low), Math.log(high)], from, to);
  return (value) => Math.min(linear(Math.log(Math.max(value, 0))), from + 20);
}

function roundTicks(range, wanted) {
  const [low, high] = [Math.min(...range), Math.max(...range)];
  const rough = (high - low) / Math.max(wanted, 2);
  if (!(rough > 0 && Number.isFinite(rough))) return [];
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.8 * rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => {
    const value = Number(((first + k) * step).toPrecision(10));
    const extreme = value && (Math.abs(value) >= 1e5 || Math.abs(value) < 1e-3);
    return [value, (extreme ? value.toExponential() : String(value)).replace(/^-/, "−")];
  });
}
