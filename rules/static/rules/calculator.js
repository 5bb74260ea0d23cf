// Adds a deck to pick from, and answers as you type. The form works without it, and the server does all judging.
const TYPING_PAUSE = 500;

const form = document.getElementById("table");
const result = document.getElementById("result");
const rules = document.getElementById("id_rules");
const game = document.getElementById("id_game");
const addButton = form.querySelector("[name=add]");
const rows = [...form.querySelectorAll(".calculator-hand")];

let pendingAnswer = null;
let typingTimer = 0;
let picked = null;

const inputOf = (row) => row.querySelector(".cards input");
const rowOf = (input) => input.closest(".calculator-hand");
const shownRows = () => rows.filter((row) => !row.hidden);
const chosenRules = () => rules.selectedOptions[0].dataset;
const shownFields = () => [...form.elements].filter((field) => field.matches("input, select") && !field.closest("[hidden]"));

const picker = new CardPicker({
  inputs: () => shownRows().map(inputOf),
  deckSize: () => Number(chosenRules().deck),
  onMove(input) {
    for (const row of rows) row.querySelector(".pick").setAttribute("aria-expanded", inputOf(row) === input);
    if (input) rowOf(input).append(picker.element);
    else if (picked) rowOf(picked).querySelector(".pick").focus();
    picked = input;
  },
  onPick(input) {
    changed();
    if (picker.isFull(input) || !input.value) answer();
    else showNote("unfinished");
  },
});

function showFields() {
  const has = chosenRules().has.split(" ");
  const shared = has.includes("banker") && game.value === "shared";
  const kinds = JSON.parse(chosenRules().kinds);
  const facts = shared ? ["banker", "shared", ...(kinds.length > 1 ? ["kinds"] : [])] : [...has, "seated"];
  for (const part of form.querySelectorAll("[data-needs]")) {
    part.hidden = !part.dataset.needs.split(" ").every((need) => facts.includes(need));
  }
  for (const select of form.querySelectorAll(".kind select")) {
    select.replaceChildren(...kinds.map(([kind, label]) => new Option(label, kind, false, kind === select.value)));
  }
  addButton.hidden = shownRows().length >= Math.floor(chosenRules().deck / CardPicker.HAND_SIZE);
  picker.refresh();
}

// Empty hands keep their rows, and an empty bet that was left out would be given the usual one.
function query() {
  const given = shownFields().filter((field) => field.value.trim() || /^(bet|hand)/.test(field.name));
  return new URLSearchParams(given.map((field) => [field.name, field.value]));
}

// The address holds the whole form, so that reloading, sharing and switching language all keep it.
function keepAddress(fragment = "") {
  history.replaceState(null, "", `${location.pathname}?${query()}${fragment}`);
}

function changed() {
  clearTimeout(typingTimer);
  pendingAnswer?.abort();
  result.setAttribute("aria-busy", "true");
  keepAddress();
}

function showNote(name) {
  result.replaceChildren(document.getElementById(`note-${name}`).content.cloneNode(true));
  result.removeAttribute("aria-busy");
}

async function answer({ deal = false } = {}) {
  changed();
  pendingAnswer = new AbortController();
  try {
    const response = await fetch(`${location.pathname}?${query()}${deal ? "&deal=1" : ""}`, { signal: pendingAnswer.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (response.ok) show(page, deal);
    else showNote("failed");
  } catch (error) {
    if (error.name !== "AbortError") showNote("offline");
  }
}

function show(page, dealt) {
  result.replaceChildren(...page.getElementById("result").childNodes);
  result.removeAttribute("aria-busy");
  for (const field of shownFields()) {
    const theirs = page.getElementById(field.id);
    if (dealt && field.name.startsWith("hand")) field.value = theirs.value;
    for (const name of ["aria-invalid", "aria-describedby", "data-cards"]) {
      if (theirs.hasAttribute(name)) field.setAttribute(name, theirs.getAttribute(name));
      else field.removeAttribute(name);
    }
  }
  offerCopying();
  picker.refresh();
}

function offerCopying() {
  const button = result.querySelector(".share");
  if (!button) return;
  keepAddress("#result");
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(location.href);
    button.textContent = button.dataset.done;
  });
}

for (const row of rows) {
  const button = row.querySelector(".pick");
  button.hidden = false;
  button.addEventListener("click", () => {
    picker.pickFor(picker.current === inputOf(row) ? null : inputOf(row));
    picker.focus();
  });
}
addButton.addEventListener("click", (event) => {
  event.preventDefault();
  const row = rows.find((other) => other.hidden);
  row.hidden = row.disabled = false;
  showFields();
  inputOf(row).focus();
});
form.addEventListener("input", ({ target }) => {
  const isHand = target.name.startsWith("hand");
  if (isHand) target.dataset.cards = "";
  if (target === rules) game.value = chosenRules().game;
  if (!target.closest(".kind")) showFields();
  changed();
  // A half-typed hand is not yet an error: it is judged once the field is left.
  if (!isHand || picker.isFull(target)) typingTimer = setTimeout(answer, TYPING_PAUSE);
  else showNote("unfinished");
});
form.addEventListener("change", () => answer());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  picker.pickFor(null);
  await answer({ deal: event.submitter?.name === "deal" });
  result.scrollIntoView({ block: "nearest" });
});
addEventListener("online", () => answer());
showFields();
offerCopying();
