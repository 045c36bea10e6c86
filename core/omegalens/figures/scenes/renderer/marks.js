// The marks of ../scene.py. Each takes the pen, the mark, and a view with the
// scales, the plot's box, the colours and the frame.

function numbers(array, frame) {
  if (!array.decoded) {
    const bytes = Uint8Array.from(atob(array.base64), (character) => character.charCodeAt(0));
    Object.defineProperty(array, "decoded", { value: new Float32Array(bytes.buffer) });
  }
  const { decoded, width } = array;
  return width ? decoded.subarray(frame * width, (frame + 1) * width) : decoded;
}

const SYMBOLS = {
  circle: (x, y, r) => `M${at(x - r, y)}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`,
  square: (x, y, r) => rectangle(x - 0.88 * r, y - 0.88 * r, 1.76 * r, 1.76 * r),
  diamond: (x, y, r) => polygon(x, y, 1.25 * r, 4, 0),
  "triangle-up": (x, y, r) => polygon(x, y, 1.35 * r, 3, 0),
  "triangle-down": (x, y, r) => polygon(x, y, 1.35 * r, 3, Math.PI),
  dash: (x, y, r) => rectangle(x - r, y - 1.25, 2 * r, 2.5),
  dots: (x, y, r) => [-r, -1, r - 2].map((left) => rectangle(x + left, y - 1, 2, 2)).join(""),
};

function polygon(x, y, radius, corners, turn) {
  const angles = Array.from({ length: corners }, (_, k) => turn + (2 * Math.PI * k) / corners);
  return `M${angles.map((a) => at(x + radius * Math.sin(a), y - radius * Math.cos(a))).join("L")}z`;
}

function drawPoints(pen, mark, { x, y, paint, frame }) {
  const [xs, ys] = [numbers(mark.x, frame), numbers(mark.y, frame)];
  let d = "";
  xs.forEach((value, i) => {
    if (!Number.isNaN(value + ys[i])) d += SYMBOLS[mark.symbol](x(value), y(ys[i]), mark.size / 2);
  });
  const stroke = mark.outline && paint(mark.outline);
  pen.path(d, { fill: paint(mark.colour), stroke, width: mark.size / 8, opacity: mark.opacity });
}

function drawLine(pen, mark, { x, y, paint, frame }) {
  const [xs, ys] = [numbers(mark.x, frame), numbers(mark.y, frame)];
  let [d, down] = ["", false];
  ys.forEach((value, i) => {
    const known = Number.isFinite(value + xs[i]);
    if (known) d += (down && !mark.breaks?.includes(i) ? "L" : "M") + at(x(xs[i]), y(value));
    down = known;
  });
  const dash = mark.dashed ? [4, 4] : [];
  pen.path(d, { stroke: paint(mark.colour), width: mark.width, dash, opacity: mark.opacity });
}

function drawBars(pen, mark, { x, y, paint, frame }) {
  const [xs, ys] = [numbers(mark.x, frame), numbers(mark.y, frame)];
  const width = Math.max(Math.abs(x(mark.width) - x(0)), 1);
  let d = "";
  ys.forEach((value, i) => (d += rectangle(x(xs[i]) - width / 2, y(value), width, y(0) - y(value))));
  pen.path(d, { fill: paint(mark.colour), opacity: mark.opacity });
}

function drawSpans(pen, mark, { x, box, paint, frame }) {
  const ends = numbers(mark.ends, frame);
  let d = "";
  for (let k = 0; k < ends.length && !Number.isNaN(ends[k]); k += 2) {
    const [a, b] = [x(ends[k]), x(ends[k + 1])];
    d += rectangle(Math.min(a, b), box.top, Math.max(Math.abs(b - a), 1.5), box.height);
  }
  pen.path(d, { fill: paint(mark.colour), opacity: 0.4 });
}

function drawRule(pen, mark, { x, box, paint, frame }) {
  const [across, colour] = [x(numbers(mark.x, frame)[0]), paint(mark.colour)];
  const style = { stroke: colour, width: 1.5, dash: mark.dashed ? [2, 3] : [] };
  pen.path(`M${at(across, box.top)}v${box.height}`, style);
  if (!mark.label) return;
  const fits = across + 6.5 * mark.label.length < box.left + box.width;
  const anchor = fits ? "start" : "end";
  pen.text(mark.label, across + (fits ? 4 : -4), box.top + 11, { fill: colour, anchor });
}

// Where aA² + bAB + cB² equals radius². A collapsed metric gives two parallel lines.
function drawEllipses(pen, mark, { x, y, paint, frame }) {
  const [centres, forms] = [numbers(mark.centres, frame), numbers(mark.forms, frame)];
  mark.colours.forEach((colour, k) => {
    const [a, b, c] = forms.subarray(6 * k);
    const [turn, split] = [Math.atan2(b, a - c) / 2, Math.hypot(a - c, b)];
    const reach = (value) => mark.radius / Math.sqrt(Math.max(value, 1e-6));
    const [short, long] = [reach((a + c + split) / 2), reach((a + c - split) / 2)];
    const corners = Array.from({ length: 120 }, (_, step) => {
      const angle = (step * Math.PI) / 60;
      const [u, v] = [short * Math.cos(angle), long * Math.sin(angle)];
      const across = centres[2 * k] + u * Math.cos(turn) - v * Math.sin(turn);
      return at(x(across), y(centres[2 * k + 1] + u * Math.sin(turn) + v * Math.cos(turn)));
    });
    pen.path(`M${corners.join("L")}z`, { stroke: paint(colour), width: 2.2 });
  });
}

// Each row of pixels as runs of one winner, probed in strides and then pinned down.
function drawRegions(pen, mark, { x, y, box, paint, frame }) {
  const forms = numbers(mark.forms, frame);
  const winner = (column, b) => {
    const a = x.invert(box.left + column + 0.5);
    let [best, least] = [0, Infinity];
    for (let k = 0; k < forms.length; k += 6) {
      const distance =
        a * (forms[k] * a + forms[k + 1] * b + forms[k + 3]) +
        (b * (forms[k + 2] * b + forms[k + 4]) + forms[k + 5]);
      if (distance < least) {
        best = k / 6;
        least = distance;
      }
    }
    return mark.colours[best];
  };
  const [stride, runs] = [6, {}];
  for (let row = 0; row < box.height; row++) {
    const b = y.invert(box.top + row + 0.5);
    let [start, colour] = [0, winner(0, b)];
    const close = (end) => (runs[colour] ??= []).push([box.left + start, box.top + row, end - start, 1]);
    for (let column = stride; column < box.width + stride; column += stride) {
      if (winner(column, b) === colour) continue;
      for (column -= stride - 1; winner(column, b) === colour; column++);
      close(column);
      [start, colour] = [column, winner(column, b)];
    }
    close(Math.max(box.width, start));
  }
  for (const [colour, boxes] of Object.entries(runs)) pen.boxes(boxes, { fill: paint(colour), opacity: 0.16 });
}

function drawArrow(pen, mark, { x, y, paint, frame }) {
  const [a, b, c, d] = numbers(mark.ends, frame).map((value, k) => (k % 2 ? y : x)(value));
  const [turn, colour] = [Math.atan2(c - a, b - d), paint(mark.colour)];
  pen.path(`M${at(a, b)}L${at(c, d)}`, { stroke: colour, width: 2, dash: mark.dashed ? [5, 4] : [] });
  pen.path(polygon(a, b, 6, 3, turn + Math.PI) + polygon(c, d, 6, 3, turn), { fill: colour });
  const place = [c + 15 * Math.sin(turn), d - 15 * Math.cos(turn) + 5];
  pen.text(mark.label, ...place, { fill: colour, anchor: "middle", size: 15, bold: true });
}

const MARKS = {
  arrow: drawArrow,
  points: drawPoints,
  line: drawLine,
  bars: drawBars,
  spans: drawSpans,
  rule: drawRule,
  ellipses: drawEllipses,
  regions: drawRegions,
};
