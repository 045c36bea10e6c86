// The views of a file, each from the JSON inside it: a scene, or one for each option of its switch.

for (const element of document.querySelectorAll(".live-view")) {
  const { scenes, chosen, height } = JSON.parse(element.querySelector("script").textContent);
  const root = element.attachShadow({ mode: "open" });
  root.append(document.getElementById("live-view").content.cloneNode(true));
  const view = new View(root);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => view.redraw());
  const choose = (option) => {
    const { slider } = scenes[option];
    const away = (value) => (value === view.value ? 0 : Math.abs(Math.log(value / view.value)));
    const index = slider.values.reduce((best, value, k, all) => (away(value) < away(all[best]) ? k : best), slider.index);
    view.unsent = false;
    view.update({ scene: { ...scenes[option], slider: { ...slider, index } }, height }, { choose });
  };
  view.update({ scene: scenes[chosen], height }, { choose });
}
