// Two pens with one interface, so that the screen and the SVG download show the same drawing.
// Shapes are SVG path strings, which a canvas also understands.

const layers = new WeakMap();

class CanvasPen {
  constructor(canvas, width, height, density, font) {
    const [wide, high] = [Math.round(width * density), Math.round(height * density)];
    if (canvas.width !== wide || canvas.height !== high) [canvas.width, canvas.height] = [wide, high];
    // Drawn by the processor: many small paths are slow on a weak or emulated graphics card.
    this.context = canvas.getContext("2d", { willReadFrequently: true });
    this.context.setTransform(density, 0, 0, density, 0, 0);
    this.context.clearRect(0, 0, width, height);
    this.context.lineJoin = "round";
    this.font = font;
  }

  path(d, { fill, stroke, width = 1, dash = [], opacity = 1 }) {
    const [context, shape] = [this.context, new Path2D(d)];
    context.globalAlpha = opacity;
    if (fill) {
      context.fillStyle = fill;
      context.fill(shape);
    }
    if (stroke) {
      context.strokeStyle = stroke;
      context.lineWidth = width;
      context.setLineDash(dash);
      context.stroke(shape);
    }
  }

  text(words, x, y, { fill, size = 12, anchor = "start", bold = false, angle = 0, opacity = 1 }) {
    const context = this.context;
    context.save();
    context.translate(x, y);
    context.rotate((angle * Math.PI) / 180);
    context.font = `${bold ? 600 : 400} ${size}px ${this.font}`;
    context.textAlign = anchor === "middle" ? "center" : anchor;
    context.globalAlpha = opacity;
    context.fillStyle = fill;
    context.fillText(words, 0, 0);
    context.restore();
  }

  measure(words, { size = 12, bold = false } = {}) {
    this.context.font = `${bold ? 600 : 400} ${size}px ${this.font}`;
    return this.context.measureText(words).width;
  }

  boxes(boxes, { fill, opacity }) {
    Object.assign(this.context, { fillStyle: fill, globalAlpha: opacity });
    for (const box of boxes) this.context.fillRect(...box);
  }

  // Draws once for each `key`, and from then on copies the picture that `owner` keeps.
  remembered(owner, key, draw) {
    const { canvas } = this.context;
    const transform = this.context.getTransform();
    const full = `${key} ${canvas.width} ${canvas.height}`;
    if (layers.get(owner)?.key !== full) {
      const [layer, density] = [document.createElement("canvas"), transform.a];
      draw(new CanvasPen(layer, canvas.width / density, canvas.height / density, density, this.font));
      layers.set(owner, { key: full, layer });
    }
    this.context.resetTransform();
    this.context.globalAlpha = 1;
    this.context.drawImage(layers.get(owner).layer, 0, 0);
    this.context.setTransform(transform);
  }

  clipped({ left, top, width, height }, draw) {
    this.context.save();
    this.context.clip(new Path2D(rectangle(left, top, width, height)));
    draw();
    this.context.restore();
  }
}

class SvgPen {
  constructor(width, height, font) {
    const viewBox = `0 0 ${width} ${height}`;
    this.root = this.parent = svgElement("svg", { width, height, viewBox, "font-family": font });
  }

  path(d, { fill = "none", stroke, width = 1, dash = [], opacity = 1 }) {
    const line = { "stroke-width": width, "stroke-dasharray": dash.join(" ") || "none" };
    const outline = stroke ? { stroke, "stroke-linejoin": "round", ...line } : {};
    this.parent.append(svgElement("path", { d, fill, opacity, ...outline }));
  }

  text(words, x, y, { fill, size = 12, anchor = "start", bold = false, angle = 0, opacity = 1 }) {
    const font = { "font-size": size, "font-weight": bold ? 600 : 400, "text-anchor": anchor };
    const transform = `translate(${x} ${y}) rotate(${angle})`;
    const node = svgElement("text", { fill, opacity, transform, ...font });
    node.textContent = words;
    this.parent.append(node);
  }

  // The font of whoever opens the file is unknown.
  measure(words, { size = 12 } = {}) {
    return (LETTER * words.length * size) / 12;
  }

  boxes(boxes, style) {
    this.path(boxes.map((box) => rectangle(...box)).join(""), style);
  }

  remembered(owner, key, draw) {
    draw(this);
  }

  clipped({ left, top, width, height }, draw) {
    const clip = svgElement("clipPath", { id: "plot" });
    clip.append(svgElement("path", { d: rectangle(left, top, width, height) }));
    this.parent = svgElement("g", { "clip-path": "url(#plot)" });
    this.root.append(clip, this.parent);
    draw();
    this.parent = this.root;
  }

  markup() {
    return new XMLSerializer().serializeToString(this.root);
  }
}

function svgElement(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function at(x, y) {
  return `${Math.round(x * 100) / 100} ${Math.round(y * 100) / 100}`;
}

function rectangle(left, top, width, height) {
  return `M${at(left, top)}l${at(width, 0)}l${at(0, height)}l${at(-width, 0)}z`;
}
