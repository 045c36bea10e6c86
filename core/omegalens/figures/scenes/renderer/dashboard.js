// A view as a Streamlit component, whose data is JSON as bytes.

const views = new WeakMap();

// The sidebar comes first in the page, and the slider would be some twenty Tab stops away.
function putFirst(element, slider) {
  element.tabIndex = 1;
  element.onfocus = () => element.shadowRoot.activeElement ?? slider.focus({ preventScroll: true });
}

export default function ({ data, parentElement, setStateValue }) {
  const given = JSON.parse(new TextDecoder().decode(data));
  if (!views.has(parentElement)) views.set(parentElement, new View(parentElement));
  const view = views.get(parentElement);
  if (given.first) putFirst(parentElement.host, view.slider);
  view.update(given, {
    release: (release) => setStateValue("release", release),
    choose: (option) => setStateValue("choice", { option, at: Date.now() }),
  });
  // Streamlit also calls this when newer data overtakes the present, and the view must then live on.
  return () => parentElement.isConnected || view.close();
}
