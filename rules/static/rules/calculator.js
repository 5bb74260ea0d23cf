// Adds a deck to pick from, and answers as you type. The form works without it, and the server does all judging.
const HAND_SIZE = 5;
const TYPING_PAUSE = 500;
const ROW_STEP = 13;

const form = document.getElementById("table");
const result = document.getElementById("result");
const picker = document.getElementById("picker");
const rules = document.getElementById("id_rules");
const addButton = form.querySelector("[name=add]");
const rows = [...form.querySelectorAll(".calculator-hand")];
const deck = [...picker.querySelectorAll("button")];

let picking = null;
let pendingAnswer = null;
let typingTimer = 0;

const inputOf = (row) => row.querySelector(".cards input");
const shownRows = () => rows.filter((row) => !row.hidden);
const deckSize = () => Number(rules.selectedOptions[0].dataset.deck);

// The server reads every notation and leaves its reading in data-cards; until then, only our own is known.
function cardsOf(row) {
  const text = row.dataset.cards || inputOf(row).value.toUpperCase();
  return text.split(/[\s,]+/).filter((word) => deck.some((button) => button.dataset.card === word));
}

function showDeck() {
  const held = picking ? cardsOf(picking) : [];
  const taken = shownRows().filter((row) => row !== picking).flatMap(cardsOf);
  for (const button of deck) {
    const mine = held.includes(button.dataset.card);
    const missing = Number(button.dataset.index) >= deckSize();
    button.setAttribute("aria-pressed", mine);
    button.disabled = !mine && (missing || taken.includes(button.dataset.card));
  }
  // One tab stop for the whole deck; the arrow keys move within it.
  const usable = deck.filter((button) => !button.disabled);
  const stop = usable.includes(document.activeElement) ? document.activeElement : usable[0];
  for (const button of deck) button.tabIndex = button === stop ? 0 : -1;
}

function pickFor(row) {
  picking = row;
  for (const each of rows) each.querySelector(".pick").setAttribute("aria-expanded", each === row);
  picker.hidden = !row;
  row?.append(picker);
  showDeck();
}

function toggleCard(card) {
  const row = picking;
  const held = cardsOf(row);
  const cards = held.includes(card) ? held.filter((each) => each !== card) : [...held.slice(0, HAND_SIZE - 1), card];
  inputOf(row).value = row.dataset.cards = cards.join(" ");
  if (cards.length < HAND_SIZE) return showDeck();
  const next = shownRows().find((each) => cardsOf(each).length < HAND_SIZE) ?? null;
  pickFor(next);
  (next ? deck.find((button) => !button.disabled) : row.querySelector(".pick")).focus();
  answer();
}

function moveInDeck(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -ROW_STEP, ArrowDown: ROW_STEP }[event.key];
  if (event.key === "Escape") {
    picking.querySelector(".pick").focus();
    pickFor(null);
  } else if (step) {
    event.preventDefault();
    let place = deck.indexOf(event.target) + step;
    while (deck[place]?.disabled) place += step;
    deck[place]?.focus();
    showDeck();
  }
}

function showFields() {
  const has = rules.selectedOptions[0].dataset.has.split(" ");
  for (const part of form.querySelectorAll("[data-needs]")) part.hidden = !has.includes(part.dataset.needs);
  addButton.hidden = shownRows().length >= Math.floor(deckSize() / HAND_SIZE);
  showDeck();
}

async function answer() {
  clearTimeout(typingTimer);
  pendingAnswer?.abort();
  pendingAnswer = new AbortController();
  const fields = [...form.elements].filter((field) => field.matches("input, select") && !field.closest("[hidden]"));
  // An empty bet is kept: left out, it would be given the usual one.
  const given = fields.filter((field) => field.value.trim() || field.name.startsWith("bet"));
  const address = `${location.pathname}?${new URLSearchParams(given.map((field) => [field.name, field.value]))}`;
  try {
    const response = await fetch(address, { signal: pendingAnswer.signal });
    show(new DOMParser().parseFromString(await response.text(), "text/html"), fields);
    history.replaceState(null, "", address);
  } catch (error) {
    // The plain form shows whatever went wrong; a stale answer must not stay beside new cards.
    if (error.name !== "AbortError") form.submit();
  }
}

function show(page, fields) {
  result.replaceChildren(...page.getElementById("result").childNodes);
  page.querySelectorAll(".calculator-hand").forEach((row, place) => (rows[place].dataset.cards = row.dataset.cards));
  for (const field of fields) {
    for (const name of ["aria-invalid", "aria-describedby"]) {
      const value = page.getElementById(field.id).getAttribute(name);
      if (value) field.setAttribute(name, value);
      else field.removeAttribute(name);
    }
  }
  showDeck();
}

for (const row of rows) {
  const button = row.querySelector(".pick");
  button.hidden = false;
  button.addEventListener("click", () => {
    pickFor(picking === row ? null : row);
    if (picking) deck.find((card) => !card.disabled).focus();
  });
}
for (const button of deck) button.addEventListener("click", () => toggleCard(button.dataset.card));
picker.addEventListener("keydown", moveInDeck);
addButton.addEventListener("click", (event) => {
  event.preventDefault();
  const row = rows.find((each) => each.hidden);
  row.hidden = row.disabled = false;
  showFields();
  inputOf(row).focus();
});
form.addEventListener("input", (event) => {
  const row = event.target.closest(".cards")?.closest(".calculator-hand");
  pendingAnswer?.abort();
  clearTimeout(typingTimer);
  if (row) row.dataset.cards = "";
  showFields();
  // A half-typed hand is not yet an error: it is judged once the field is left.
  if (!row || cardsOf(row).length === HAND_SIZE) typingTimer = setTimeout(answer, TYPING_PAUSE);
});
form.addEventListener("change", answer);
form.addEventListener("submit", () => pendingAnswer?.abort());
showFields();
