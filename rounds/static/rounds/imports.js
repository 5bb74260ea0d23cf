// The import pages work without this script. It follows the worker's progress, and tries a mapping as it is typed.
const POLL_MILLISECONDS = 500;
const LONG_WAIT_POLLS = 30;
const TYPING_MILLISECONDS = 500;

async function follow(form) {
  let leaving = false;
  form.addEventListener("submit", () => (leaving = true));
  for (let waited = 0; !leaving; ) {
    try {
      const response = await fetch(location.pathname, { headers: { Accept: "application/json" }, redirect: "manual" });
      if (response.status >= 500) throw new Error(response.statusText);
      // Any other answer is a page to show, such as the sign-in.
      const { working, waiting, label, percent } = response.ok ? await response.json() : {};
      if (!working) return leaving || location.reload();
      const heading = form.querySelector("label");
      if (heading.textContent !== label) heading.textContent = label;
      form.querySelector("progress").value = percent;
      waited = waiting ? waited + 1 : 0;
      form.querySelector("#long-wait").hidden = waited < LONG_WAIT_POLLS;
      form.querySelector("#retrying").hidden = true;
    } catch {
      form.querySelector("#retrying").hidden = false;
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
  }
}

function tryAsTyped(form) {
  let timer;
  let latest = 0;
  async function tryNow() {
    const body = new FormData(form);
    body.set("action", "try");
    const number = ++latest;
    const page = await (await fetch(location.pathname, { method: "POST", body })).text();
    const trial = new DOMParser().parseFromString(page, "text/html").querySelector("#trial");
    if (trial && number === latest) form.querySelector("#trial").replaceChildren(...trial.childNodes);
  }
  form.addEventListener("input", () => {
    clearTimeout(timer);
    if (form.elements.mapping.value) timer = setTimeout(() => tryNow().catch(() => {}), TYPING_MILLISECONDS);
  });
}

// What is recorded is what was previewed, so an option that was changed since must not seem to count.
function stopIfChanged(confirm, reading) {
  const entries = () => JSON.stringify([...new FormData(reading)].filter(([name]) => name !== "remember"));
  const previewed = reading.dataset.unsaved === undefined ? entries() : "";
  confirm.addEventListener("submit", (event) => {
    if (entries() === previewed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    confirm.querySelector("[role=status]").textContent = confirm.dataset.changed;
  });
}

const [progress, reading, confirming] = ["#progress", "#reading", "#confirm"].map((id) => document.querySelector(id));
if (progress) follow(progress);
if (reading?.querySelector("#trial")) tryAsTyped(reading);
if (reading && confirming) stopIfChanged(confirming, reading);

for (const input of document.querySelectorAll("[data-largest]")) {
  input.addEventListener("change", () => {
    const tooLarge = [...input.files].reduce((sum, file) => sum + file.size, 0) > Number(input.dataset.largest);
    input.setCustomValidity(tooLarge ? input.dataset.tooLarge : "");
    if (tooLarge) input.reportValidity();
  });
}

for (const form of document.querySelectorAll("form[data-busy]")) {
  const status = form.querySelector(".actions [role=status]");
  form.addEventListener("submit", () => (status.textContent = form.dataset.busy));
  addEventListener("pageshow", () => (status.textContent = ""));
}
