// Drives an import from its progress page: each request does one short step on the server.
const RETRY_MILLISECONDS = 2000;

async function step(form) {
  const response = await fetch(location.pathname, {
    method: "POST",
    body: new FormData(form),
    headers: { Accept: "application/json" },
    redirect: "manual",
  });
  if (response.status >= 500) throw new Error(response.statusText);
  // Any other answer is a page to show, such as the result or the sign-in.
  return response.ok ? response.json() : { working: false };
}

async function advance(form) {
  const retrying = form.querySelector("#retrying");
  let leaving = false;
  form.addEventListener("submit", () => (leaving = true));
  while (!leaving) {
    try {
      const { working, label, percent } = await step(form);
      if (!working) return leaving || location.reload();
      const heading = form.querySelector("label");
      if (heading.textContent !== label) heading.textContent = label;
      form.querySelector("progress").value = percent;
      retrying.hidden = form.querySelector("#continue").hidden = true;
    } catch {
      // The button sends a plain request, whose answer says what is wrong.
      retrying.hidden = form.querySelector("#continue").hidden = false;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
}

const progress = document.querySelector("#advance");
if (progress) {
  progress.querySelector("#continue").hidden = true;
  advance(progress);
}

for (const input of document.querySelectorAll("[data-largest]")) {
  input.addEventListener("change", () => {
    const tooLarge = input.files[0]?.size > Number(input.dataset.largest);
    input.setCustomValidity(tooLarge ? input.dataset.tooLarge : "");
    if (tooLarge) input.reportValidity();
  });
}

for (const form of document.querySelectorAll("form[data-busy]")) {
  const status = form.querySelector(".actions [role=status]");
  form.addEventListener("submit", () => (status.textContent = form.dataset.busy));
  addEventListener("pageshow", () => (status.textContent = ""));
}
