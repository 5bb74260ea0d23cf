// Tapping in a round's cards. The form works without this, with the cards typed.
const form = document.getElementById("round");
const dock = document.getElementById("dock");
const [dockName, dockCards, dockRecord, dockClose] = dock.querySelector("header").children;
const seats = [...form.querySelectorAll(".host-seat")];
const inputs = seats.map((seat) => seat.querySelector(".host-cards input"));
const button = (id) => document.getElementById(id);
const slotsOf = (input) => input.parentElement.querySelector(".host-slots");

let typing = false;

const picker = new CardPicker({
  inputs: () => inputs,
  deckSize: () => Number(form.dataset.deck),
  onMove(input) {
    // Once every card is in, the dock stays to offer the next step.
    dock.hidden = !input && picker.nextShort() !== null;
    show();
    document.body.style.setProperty("--dock", `${dock.offsetHeight + 8}px`);
    if (input) input.closest(".host-seat").scrollIntoView({ block: "nearest" });
    else (dock.hidden ? button("tap") : dockRecord).focus({ preventScroll: true });
  },
  onPick(input) {
    show();
    keepDraft(input);
  },
});

function chipsOf(input) {
  const cards = picker.cardsIn(input);
  return Array.from({ length: CardPicker.HAND_SIZE }, (_, place) => {
    const chip = document.createElement("span");
    const face = picker.buttons.get(cards[place]);
    chip.className = `small-card ${face?.className ?? ""}`;
    if (face) {
      chip.append(...face.cloneNode(true).childNodes);
      chip.setAttribute("role", "img");
      chip.setAttribute("aria-label", face.getAttribute("aria-label"));
    }
    return chip;
  });
}

function show() {
  for (const input of inputs) {
    const slots = slotsOf(input);
    slots.lastElementChild.replaceChildren(...chipsOf(input));
    slots.setAttribute("aria-expanded", input === picker.current);
    slots.hidden = typing;
    input.hidden = !typing;
  }
  const begun = inputs.some((input) => input.value);
  const complete = picker.nextShort() === null;
  button("record").hidden = !complete && !typing;
  button("tap").hidden = complete || typing;
  // Dealing would throw the tapped cards away.
  for (const id of ["deal", "commit"]) button(id)?.toggleAttribute("hidden", begun);
  button("clear").hidden = !begun;
  dockRecord.hidden = !complete;
  dockName.hidden = dockCards.hidden = !picker.current || complete;
  if (picker.current) {
    dockName.textContent = picker.current.closest(".host-seat").querySelector("legend").textContent;
    dockCards.replaceChildren(...chipsOf(picker.current));
  }
}

function closeDock() {
  picker.pickFor(null);
  dock.hidden = true;
}

// A reload, a lost connection or a change of language must cost nothing that was entered for this round.
// The draft holds the chosen banker, and each changed field with the value that the page first gave it.
const saved = JSON.parse(sessionStorage.getItem("table"));
const draft = saved?.round === form.dataset.draft && saved.fields ? saved : { round: form.dataset.draft, fields: {} };
const firstValue = (field) => field.defaultValue ?? "";

function keepDraft(...fields) {
  for (const field of fields) {
    if (field.type === "radio") draft.banker = field.id;
    else draft.fields[field.id] = { first: firstValue(field), ...draft.fields[field.id], value: field.value };
  }
  sessionStorage.setItem("table", JSON.stringify(draft));
}

function restoreDraft() {
  // A form that comes back from the server already holds what was sent.
  if ("sent" in form.dataset) return;
  for (const [id, { first, value }] of Object.entries(draft.fields)) {
    const field = document.getElementById(id);
    // Where the table has since changed a field, its value is the newer one.
    if (!field || firstValue(field) !== first) {
      delete draft.fields[id];
      continue;
    }
    field.value = value;
    delete field.dataset.cards;
    if (value) field.closest("details")?.setAttribute("open", "");
  }
  const banker = document.getElementById(draft.banker);
  if (banker) banker.checked = true;
}

for (const input of inputs) {
  slotsOf(input).addEventListener("click", () => (picker.current === input ? closeDock() : picker.pickFor(input)));
  input.addEventListener("input", () => {
    input.dataset.cards = "";
    show();
  });
}
form.addEventListener("input", ({ target }) => keepDraft(target));
button("tap").addEventListener("click", () => {
  picker.pickFor(picker.nextShort());
  picker.focus();
});
button("clear").addEventListener("click", () => {
  for (const input of inputs) input.value = input.dataset.cards = "";
  closeDock();
  keepDraft(...inputs);
});
button("type").hidden = false;
button("type").addEventListener("click", () => {
  typing = !typing;
  button("type").setAttribute("aria-pressed", typing);
  closeDock();
  if (typing) inputs[0].focus();
});
dockClose.addEventListener("click", closeDock);
// Enter in a bet would press Record while cards are still missing.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input") && button("record").hidden) event.preventDefault();
});

restoreDraft();
// Cards that the picker cannot show were typed, and are mended by typing.
typing = inputs.some((input) => picker.read(input).rest);
button("type").setAttribute("aria-pressed", typing);
show();
