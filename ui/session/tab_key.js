// Runs before Streamlit does. See tab_key.py; `addSubprotocol` is in streamlit_internals.py.
(() => {
  const ITEM = `omegalens tab ${BASE_PATH}`;
  const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const earlier = JSON.parse(sessionStorage.getItem(ITEM));
  const tab = {
    // A duplicated tab inherits the storage of one that is still open, and needs a key of its own.
    key: earlier && !earlier.open ? earlier.key : hex(crypto.getRandomValues(new Uint8Array(16))),
    earlier: earlier?.key ?? "",
    work: earlier?.work ?? "",
  };

  function store(open) {
    const said = getComputedStyle(document.documentElement).getPropertyValue("--omegalens-work");
    if (said) tab.work = said.replace(/[^0-9a-f]/g, "");
    sessionStorage.setItem(ITEM, JSON.stringify({ ...tab, open }));
  }
  store(true);
  // Back can revive a page whose work a later page of this tab has taken over.
  addEventListener("pageshow", (event) => event.persisted && location.reload());
  addEventListener("pagehide", () => store(false));
  addEventListener("blur", () => store(true)); // a tab in the background may be discarded unasked

  addSubprotocol(
    () => `omegalens.${tab.key}.${tab.earlier}.${tab.work}`,
    (event) => event.code === SESSION_GONE && location.reload(),
  );
})();
