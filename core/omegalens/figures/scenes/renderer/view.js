// The slider, the replay and the readouts. Python hears of the slider only on its release.

const KEY_PAUSE_MS = 150;
const REPLAY_FRAME_MS = 130;
const PAPER = { ink: "#222222", paper: "#ffffff" };

class View {
  constructor(root) {
    this.part = (name) => root.querySelector(`.${name}`);
    [this.slider, this.scrubber] = [this.part("slider"), this.part("scrubber")];
    this.moment = null; // the snapshot being replayed; null shows the finished model

    this.slider.onpointerdown = (event) => (this.held = event.button === 0);
    this.slider.oninput = () => {
      this.unsent = true;
      clearTimeout(this.sending);
      this.seek(null);
    };
    this.slider.onchange = this.slider.onpointerup = this.slider.onpointercancel = this.slider.onblur = () => {
      this.held = false;
      clearTimeout(this.sending);
      this.sending = setTimeout(() => this.release(), KEY_PAUSE_MS);
    };
    this.scrubber.oninput = () => this.seek(this.scrubber.valueAsNumber);
    this.part("back").onclick = () => this.seek(Math.max(this.scrubber.valueAsNumber - 1, 0));
    this.part("forward").onclick = () => this.seek(this.scrubber.valueAsNumber + 1);
    this.part("play").onclick = () => (this.playing ? this.seek(this.moment) : this.play());
    this.resizing = new ResizeObserver(() => this.redraw());
    this.resizing.observe(this.part("panels"));
  }

  update(data, setStateValue) {
    // A new scene may have other places, so it waits until the hand has let go.
    this.postponed = this.held || this.unsent ? [data, setStateValue] : null;
    if (this.postponed) return;
    const { scene, heard, height, tell } = data;
    const { slider, replay, panels } = scene;
    // Nor may the answer to an earlier release take the slider back.
    const answered = this.sent === undefined || heard === this.sent;
    const kept = answered ? -1 : slider.values.indexOf(this.value);
    if (JSON.stringify(scene) !== this.content && !this.waiting) this.seek(null);
    [this.scene, this.content, this.setStateValue] = [scene, JSON.stringify(scene), setStateValue];

    this.tell = tell;
    this.slider.max = slider.labels.length - 1;
    this.slider.value = kept < 0 ? slider.index : kept;
    this.logarithmic ??= scene.logarithmic;
    this.slider.disabled = slider.labels.length < 2;
    this.slider.setAttribute("aria-label", slider.name);
    this.part("name").textContent = slider.name;
    this.part("landmark").textContent = slider.landmark?.label ?? "";
    this.part("landmark").style.setProperty("--at", slider.landmark?.index / this.slider.max);
    this.part("replay").hidden = !replay.length;
    this.scrubber.max = replay.length - 1;

    const holder = this.part("panels");
    holder.dataset.layout = scene.layout;
    holder.style.setProperty("--height", height);
    while (holder.children.length > panels.length) holder.lastChild.remove();
    while (holder.children.length < panels.length) this.addPanel(holder);
    panels.forEach((panel, k) => holder.children[k].firstElementChild.setAttribute("aria-label", panel.title));
    if (this.waiting) this.play();
    this.draw();
  }

  addPanel(holder) {
    const [figure, k] = [this.part("blank").content.firstElementChild.cloneNode(true), holder.children.length];
    for (const button of figure.querySelectorAll("button[value]")) button.onclick = () => this.save(k, button.value);
    figure.querySelector(".log").onclick = () => {
      this.logarithmic = !this.logarithmic;
      this.draw();
    };
    holder.append(figure);
  }

  release() {
    if (this.held) return;
    if (this.unsent) {
      this.sent = Date.now();
      if (this.tell) this.setStateValue("release", { value: this.value, at: this.sent });
    }
    this.unsent = false;
    if (this.postponed) this.update(...this.postponed);
  }

  get value() {
    return this.scene.slider.values[this.slider.valueAsNumber];
  }

  get replayFits() {
    return this.slider.valueAsNumber === this.scene.slider.index && this.scene.replay.length > 1;
  }

  get frame() {
    if (this.moment === null || !this.replayFits) return this.slider.valueAsNumber;
    return this.scene.slider.labels.length + this.moment;
  }

  seek(moment) {
    clearInterval(this.playing);
    this.playing = this.waiting = null;
    this.moment = moment !== null && moment < this.scene.replay.length - 1 ? moment : null;
    this.redraw();
  }

  play() {
    this.seek(this.moment);
    this.waiting = !this.replayFits; // the snapshots at this value are on their way
    if (this.waiting) return;
    this.moment ??= 0;
    this.playing = setInterval(() => {
      if (++this.moment >= this.scene.replay.length - 1) this.seek(null);
      this.redraw();
    }, REPLAY_FRAME_MS);
  }

  redraw() {
    this.drawing ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.drawing);
    this.drawing = null;
    const { scene, frame } = this;
    const label = scene.slider.labels[this.slider.valueAsNumber];
    this.part("value").textContent = label;
    this.slider.setAttribute("aria-valuetext", label);
    this.scrubber.value = this.moment ?? scene.replay.length - 1;
    this.part("moment").textContent = scene.replay[this.scrubber.valueAsNumber] ?? "";
    this.scrubber.setAttribute("aria-valuetext", this.part("moment").textContent);
    this.part("play").textContent = this.playing || this.waiting ? "Pause" : "Play";
    this.part("sentence").textContent = scene.sentences[frame] ?? "";
    this.part("sentence").hidden = !scene.sentences.length;
    this.part("readouts").replaceChildren(...scene.readouts.map((readout) => readoutNode(readout, frame)));

    const style = getComputedStyle(this.part("panels"));
    const colours = { ink: style.color, paper: style.getPropertyValue("--st-background-color") };
    scene.panels.forEach((panel, k) => {
      const figure = this.part("panels").children[k];
      const [width, height] = [figure.clientWidth, figure.clientHeight];
      const pen = new CanvasPen(figure.firstElementChild, width, height, devicePixelRatio, style.fontFamily);
      drawPanel(pen, panel, frame, width, height, colours, this.logarithmic);
      figure.querySelector(".log").hidden = !panel.y.logarithmic;
      figure.querySelector(".log").setAttribute("aria-pressed", this.logarithmic);
    });
  }

  // Downloads are dark on white whatever the theme, and carry the slider's value in their title.
  save(k, format) {
    const { clientWidth: width, clientHeight: height } = this.part("panels").children[k];
    const { slider, panels, replay } = this.scene;
    const moment = this.moment === null ? "" : `, ${replay[this.moment]}`;
    const title = `${panels[k].title} (${slider.name} = ${this.part("value").textContent}${moment})`;
    const [canvas, font] = [document.createElement("canvas"), '"Source Sans", Calibri, Arial, sans-serif'];
    const pen = format === "svg" ? new SvgPen(width, height, font) : new CanvasPen(canvas, width, height, 3, font);
    pen.path(rectangle(0, 0, width, height), { fill: PAPER.paper });
    drawPanel(pen, { ...panels[k], title }, this.frame, width, height, PAPER, this.logarithmic);
    const offer = (blob) => {
      const link = document.createElement("a");
      [link.href, link.download] = [URL.createObjectURL(blob), `omegalens-${panels[k].name}.${format}`];
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    };
    if (format === "svg") offer(new Blob([pen.markup()], { type: "image/svg+xml" }));
    else canvas.toBlob(offer);
  }

  close() {
    this.resizing.disconnect();
    clearInterval(this.playing);
    clearTimeout(this.sending);
  }
}

function readoutNode({ label, help, values }, frame) {
  const [node, value] = [document.createElement("span"), document.createElement("b")];
  [node.title, value.textContent] = [help, values[frame]];
  node.append(`${label} `, value);
  return node;
}

const views = new WeakMap();

export default function ({ data, parentElement, setStateValue }) {
  if (!views.has(parentElement)) views.set(parentElement, new View(parentElement));
  const view = views.get(parentElement);
  view.update(data, setStateValue);
  return () => {
    view.close();
    views.delete(parentElement);
  };
}
