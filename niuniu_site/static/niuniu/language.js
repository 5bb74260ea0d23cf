// Switching language loads the page again. It comes back at the same address, with any message half written.
(() => {
  const form = document.getElementById("language");
  const boxes = [...document.querySelectorAll("main textarea[name]")];
  const address = () => location.pathname + location.search + location.hash;

  form?.addEventListener("submit", () => {
    // Scripts keep a page's state in its address, so that may differ from the one it was opened with.
    form.elements.next.value = address();
    const texts = Object.fromEntries(boxes.map((box) => [box.name, box.value]));
    sessionStorage.setItem("unsent", JSON.stringify({ path: location.pathname, texts }));
  });

  const unsent = JSON.parse(sessionStorage.getItem("unsent"));
  sessionStorage.removeItem("unsent");
  if (unsent?.path === location.pathname) {
    for (const box of boxes) box.value = unsent.texts[box.name] ?? box.value;
  }
})();
