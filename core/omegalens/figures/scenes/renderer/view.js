// The slider and the replay. Whoever supplies the scenes hears of the slider only on its release.

const KEY_PAUSE_MS = 150;
const [REPLAY_MS, LONGEST_FRAME_MS] = [5000, 250];
const STEPS_UNTIL_KNOWN = 30;
const PAPER = { ink: "#222222", paper: "#ffffff" };

class View {
  constructor(root) {
    const parts = {};
    this.part = (name) => (parts[name] ??= root.querySelector(`.${name}`));
    [this.slider, this.scrubber] = [this.part("slider"), this.part("scrubber")];
    this.moment = null; // the snapshot being replayed; null shows the finished model
    const makeRoom = () => this.part("panels").style.setProperty("--opened", `${this.words.openedHeight}px`);
    this.words = new Words(this.part, makeRoom, (option) => this.host.choose(option));

    this.slider.onpointerdown = (event) => (this.held = event.button === 0);
    this.slider.oninput = () => {
      this.unsent = true;
      clearTimeout(this.sending);
      this.seek(null);
    };
    // Only keys wait for a pause. Otherwise a button that is pressed next would get the old value.
    this.slider.onchange = this.slider.onpointerup = this.slider.onpointercancel = this.slider.onblur = ({ type }) => {
      this.held = false;
      clearTimeout(this.sending);
      if (type === "change") this.sending = setTimeout(() => this.release(), KEY_PAUSE_MS);
      else this.release();
    };
    this.scrubber.oninput = () => {
      const share = this.scrubber.valueAsNumber / this.scrubber.max;
      this.withReplay(() => this.seek(Math.round(share * this.last)));
    };
    const step = (by) => this.withReplay(() => this.seek(Math.max((this.moment ?? this.last) + by, 0)));
    this.part("back").onclick = () => step(-1);
    this.part("forward").onclick = () => step(1);
    this.part("play").onclick = () =>
      this.playing || this.waiting ? this.seek(this.moment) : this.withReplay(() => this.play());
    this.resizing = new ResizeObserver(() => this.redraw());
  }

  // `host` may have release({value, at, replay}) and choose(option). `heard` is the `at` that it last got.
  update(data, host) {
    // A new scene may have other places, so it waits until the hand has let go.
    this.postponed = this.held || this.unsent ? [data, host] : null;
    if (this.postponed) return;
    const { scene, heard, height } = data;
    const { slider, replays, panels } = scene;
    // Nor may the answer to an earlier release take the slider back.
    const answered = this.sent === undefined || heard === this.sent || !host.release;
    const kept = answered ? -1 : slider.values.indexOf(this.value);
    const [content, before] = [JSON.stringify(scene), this.scene];
    [this.scene, this.host] = [scene, host];
    if (content !== this.content && !this.waiting) this.seek(null);
    this.content = content;

    this.slider.max = slider.labels.length - 1;
    this.slider.value = kept < 0 ? slider.index : kept;
    this.logarithmic ??= scene.logarithmic;
    this.slider.disabled = slider.labels.length < 2;
    this.slider.setAttribute("aria-label", slider.name);
    this.part("name").textContent = slider.name;
    // Room for the longest value, or the track would move under the hand.
    const letters = slider.name.length + 2.5 + Math.max(...slider.labels.map(({ length }) => length));
    this.part("setting").style.width = `${1.05 * letters}ch`;
    this.part("landmarks").replaceChildren(...slider.landmarks.map(({ index, label }) => {
      const mark = Object.assign(document.createElement("span"), { className: "landmark", textContent: label });
      mark.style.setProperty("--at", index / this.slider.max);
      return mark;
    }));
    this.part("replay").hidden = this.part("play").hidden = !replays;
    this.part("note").textContent = [...new Set(panels.map((panel) => panel.note))].join(" ");
    this.words.update(scene);

    const holder = this.part("panels");
    holder.dataset.layout = scene.layout;
    holder.style.setProperty("--height", height);
    while (holder.children.length > panels.length) holder.lastChild.remove();
    while (holder.children.length < panels.length) this.addPanel(holder);
    panels.forEach((panel, k) => holder.children[k].firstElementChild.setAttribute("aria-label", panel.title));
    if (this.replay && scene.rewound && scene.rewound !== before?.rewound) this.seek(0);
    if (this.replay) this.waiting?.();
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
    this.resizing.observe(figure);
  }

  release(replay = false) {
    if (this.held) return;
    if (this.unsent || replay) {
      this.sent = Date.now();
      this.host.release?.({ value: this.value, at: this.sent, replay });
    }
    this.unsent = false;
    if (this.postponed) this.update(...this.postponed);
  }

  get place() {
    return this.slider.valueAsNumber;
  }

  get value() {
    return this.scene.slider.values[this.place];
  }

  get replay() {
    return this.scene.replays?.find(({ place }) => place === this.place);
  }

  get last() {
    return this.replay ? this.replay.labels.length - 1 : STEPS_UNTIL_KNOWN;
  }

  get frame() {
    return this.moment === null || !this.replay ? this.place : this.replay.first + this.moment;
  }

  // A server is asked for the replay that is lacking. A file goes to the nearest that it holds.
  withReplay(action) {
    if (!this.replay && !this.host.release) {
      const away = ({ place }) => Math.abs(place - this.place);
      this.slider.value = this.scene.replays.reduce((a, b) => (away(b) < away(a) ? b : a)).place;
    }
    if (this.replay) return action();
    const asked = this.waiting;
    this.waiting = action;
    if (!asked) this.release(true);
    this.redraw();
  }

  seek(moment) {
    clearInterval(this.playing);
    this.playing = this.waiting = null;
    this.moment = moment !== null && moment < this.last ? moment : null;
    this.redraw();
  }

  play() {
    this.seek(this.moment ?? 0);
    const advance = () => {
      if (++this.moment >= this.last) this.seek(null);
      this.redraw();
    };
    this.playing = setInterval(advance, Math.min(REPLAY_MS / this.last, LONGEST_FRAME_MS));
  }

  redraw() {
    this.drawing ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.drawing);
    this.drawing = null;
    const { scene, frame } = this;
    const label = scene.slider.labels[this.place];
    this.part("value").textContent = label;
    this.slider.setAttribute("aria-valuetext", label);
    if (!this.waiting) Object.assign(this.scrubber, { max: this.last, value: this.moment ?? this.last });
    this.part("moment").textContent = this.replay?.labels[this.moment ?? this.last] ?? "end of training";
    this.scrubber.setAttribute("aria-valuetext", this.part("moment").textContent);
    this.part("play").textContent = this.playing || this.waiting ? "Pause" : "Play";
    this.words.draw(scene, frame);

    const style = getComputedStyle(this.part("live"));
    const colours = { ink: style.color, paper: style.getPropertyValue("--st-background-color") };
    const options = { logarithmic: this.logarithmic, compact: Boolean(style.getPropertyValue("--compact")) };
    scene.panels.forEach((panel, k) => {
      const figure = this.part("panels").children[k];
      const [width, height] = [figure.clientWidth, figure.clientHeight];
      const pen = new CanvasPen(figure.firstElementChild, width, height, devicePixelRatio, style.fontFamily);
      figure.querySelector(".log").hidden = !panel.y.logarithmic;
      figure.querySelector(".log").setAttribute("aria-pressed", this.logarithmic);
      const titleWidth = figure.querySelector(".downloads").offsetLeft - 6;
      drawPanel(pen, panel, frame, width, height, colours, { ...options, titleWidth });
    });
  }

  // Downloads are dark on white whatever the theme, and carry the slider's value in their title.
  save(k, format) {
    const figure = this.part("panels").children[k];
    const [width, height] = [Math.max(figure.clientWidth, 480), Math.max(figure.clientHeight, 220)];
    const { slider, panels } = this.scene;
    const moment = this.moment === null ? "" : `, ${this.part("moment").textContent}`;
    const title = `${panels[k].title} (${slider.name} = ${this.part("value").textContent}${moment})`;
    const [canvas, font] = [document.createElement("canvas"), '"Source Sans", Calibri, Arial, sans-serif'];
    const pen = format === "svg" ? new SvgPen(width, height, font) : new CanvasPen(canvas, width, height, 3, font);
    pen.path(rectangle(0, 0, width, height), { fill: PAPER.paper });
    drawPanel(pen, { ...panels[k], title }, this.frame, width, height, PAPER, { logarithmic: this.logarithmic });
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
    cancelAnimationFrame(this.drawing);
  }
}
