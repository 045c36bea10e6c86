// The words around the pictures: the prompt with its switch and answer, the readouts and the terms.

class Words {
  // `resized` is told when a box opens or closes, and `choose` which option of the switch was pressed.
  constructor(part, resized, choose) {
    Object.assign(this, { part, resized, choose });
    part("reveal").onclick = () => this.reveal(part("answer").hidden);
  }

  update({ lead, readouts, terms }) {
    const { part } = this;
    part("lead").hidden = !lead;
    part("reveal").hidden = !lead?.answer;
    part("answer").textContent = lead?.answer ?? "";
    if (part("prompt").textContent !== (lead?.prompt ?? null)) this.reveal(false);
    part("prompt").textContent = lead?.prompt ?? "";
    this.updateSwitch(lead?.switch);

    // Made anew only when they change, or a button would lose the keyboard's focus.
    const content = JSON.stringify([...readouts, ...terms].map(({ label, help }) => [label, help]));
    if (content === this.content) return;
    this.content = content;
    part("readouts").replaceChildren(...readouts.map((readout) => this.readout(readout)));
    part("terms").replaceChildren("What is:", ...terms.map((term) => this.explained(term)));
    part("terms").hidden = !terms.length;
    this.explain(null);
  }

  updateSwitch(choice) {
    const [holder, options] = [this.part("switch"), choice?.options ?? []];
    holder.hidden = !choice;
    holder.setAttribute("aria-label", choice?.label ?? "");
    if (holder.textContent !== options.join("")) {
      holder.replaceChildren(...options.map((label, k) => button(label, () => this.choose(k))));
    }
    [...holder.children].forEach((node, k) => node.setAttribute("aria-pressed", k === choice.chosen));
  }

  draw({ readouts, sentences }, frame) {
    this.part("sentence").textContent = sentences[frame] ?? "";
    this.part("sentence").hidden = !sentences.length;
    readouts.forEach(({ values }, k) => (this.part("readouts").children[k].lastChild.textContent = values[frame]));
  }

  readout(readout) {
    const node = document.createElement("span");
    node.append(this.explained(readout), " ", document.createElement("b"));
    return node;
  }

  explained({ label, help }) {
    const node = button(label, () => this.explain(this.opened === node ? null : node));
    Object.assign(node, { className: "explained", title: help, ariaExpanded: false });
    return node;
  }

  explain(node) {
    this.opened?.setAttribute("aria-expanded", false);
    node?.setAttribute("aria-expanded", true);
    this.opened = node;
    Object.assign(this.part("help"), { hidden: !node, textContent: node?.title ?? "" });
    this.resized();
    if (node) this.part("help").scrollIntoView({ block: "nearest" });
  }

  reveal(shown) {
    this.part("answer").hidden = !shown;
    this.part("reveal").setAttribute("aria-expanded", shown);
    this.resized();
  }

  get openedHeight() {
    const heights = ["answer", "help"].map((name) => this.part(name).offsetHeight);
    return heights.reduce((sum, height) => sum + (height && height + 8), 0);
  }
}

function button(label, onclick) {
  return Object.assign(document.createElement("button"), { textContent: label, onclick });
}
