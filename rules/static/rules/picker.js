// The deck that cards are tapped in from, for the calculator and for a host's table.
//
// A page gives it the hands' text inputs. It writes cards into the current one, greys out those that other
// hands hold, and moves on to the next hand that is short of cards.
class CardPicker {
  static HAND_SIZE = 5;

  // `inputs()` lists the hands in play and `deckSize()` is 40, 52 or 54. `onMove(input)` hears which hand is
  // current, or null, and `onPick(input)` that a hand has changed.
  constructor({ inputs, deckSize, onMove, onPick }) {
    Object.assign(this, { inputs, deckSize, onMove, onPick });
    this.element = document.getElementById("picker");
    this.buttons = new Map([...this.element.querySelectorAll("button")].map((button) => [button.dataset.card, button]));
    this.current = null;
    this.spellings = JSON.parse(document.getElementById("picker-spellings").textContent);
    for (const [card, button] of this.buttons) button.addEventListener("click", () => this.toggle(card));
    this.element.addEventListener("keydown", (event) => this.moveByKey(event));
  }

  // The cards in a field, and the rest of its text. The server leaves its own reading of a whole hand in
  // data-cards. A hand that is still being typed is read here, by the spellings that the server lists.
  read(input) {
    const { suits, ranks, jokers } = this.spellings;
    const text = (input.dataset.cards || input.value).normalize("NFKC").toUpperCase().replace(/[\uFE0E\uFE0F]/g, "");
    const [suit, joker] = [suits, jokers].map((names) => Object.keys(names).join("|"));
    const rankFirst = `(?<rank>\\d+|[AJQKT])(?<suit>${suit})`;
    const suitFirst = `(?<suit>${suit}) ?(?<rank>\\d+|[AJQKT])`;
    // The first card that is no joker sets the order. Where the suit comes first, SJ is the jack of spades.
    const order = RegExp(`^${suitFirst}`).test(text.replace(RegExp(`^(${joker}|[\\s,、])*`), "")) ? suitFirst : rankFirst;
    const cards = new Set();
    const rest = text.replace(RegExp(`${order}|${joker}`, "g"), (word, ...match) => {
      const { rank, suit } = match.at(-1);
      if (rank && !ranks[rank]) return word;
      cards.add(rank ? ranks[rank] + suits[suit] : jokers[word]);
      return " ";
    });
    return { cards: [...cards], rest: rest.replace(/[\s,、]+/g, " ").trim() };
  }

  cardsIn(input) {
    return this.read(input).cards;
  }

  isFull(input) {
    return this.cardsIn(input).length === CardPicker.HAND_SIZE;
  }

  // The first hand that is short of cards, looking from the current one round the table.
  nextShort() {
    const inputs = this.inputs();
    const start = Math.max(inputs.indexOf(this.current), 0);
    return [...inputs.slice(start), ...inputs.slice(0, start)].find((input) => !this.isFull(input)) ?? null;
  }

  pickFor(input) {
    this.current = input;
    this.element.hidden = !input;
    this.refresh();
    this.onMove(input);
  }

  toggle(card) {
    const input = this.current;
    const { cards: held, rest } = this.read(input);
    const cards = held.includes(card) ? held.filter((other) => other !== card) : [...held.slice(0, CardPicker.HAND_SIZE - 1), card];
    // What could not be read stays, for its writer to mend.
    input.value = input.dataset.cards = [...cards, rest].join(" ").trim();
    if (this.isFull(input)) {
      this.pickFor(this.nextShort());
      this.focus();
    } else {
      this.refresh();
    }
    this.onPick(input);
  }

  refresh() {
    const held = this.current ? this.cardsIn(this.current) : [];
    const taken = this.inputs().filter((input) => input !== this.current).flatMap((input) => this.cardsIn(input));
    const size = this.deckSize();
    this.element.classList.toggle("with-jokers", size > 52);
    for (const [card, button] of this.buttons) {
      const index = Number(button.dataset.index);
      button.setAttribute("aria-pressed", held.includes(card));
      button.disabled = !held.includes(card) && (index >= size || taken.includes(card));
      button.hidden = button.disabled && index >= 52 && size <= 52;
    }
    // One tab stop for the whole deck. The arrow keys move within it.
    const usable = this.usable();
    const stop = usable.includes(document.activeElement) ? document.activeElement : usable[0];
    for (const button of this.buttons.values()) button.tabIndex = button === stop ? 0 : -1;
  }

  usable() {
    return [...this.buttons.values()].filter((button) => !button.disabled);
  }

  focus() {
    if (this.current) this.usable()[0]?.focus({ preventScroll: true });
  }

  moveByKey(event) {
    if (event.key === "Escape") return this.pickFor(null);
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const rank = [...event.target.parentElement.children].indexOf(event.target);
    const line = ["ArrowUp", "ArrowDown"].includes(event.key)
      ? [...this.element.children].map((suit) => suit.children[rank]).filter(Boolean)
      : [...this.buttons.values()];
    let place = line.indexOf(event.target) + step;
    while (line[place]?.disabled) place += step;
    line[place]?.focus();
    this.refresh();
  }
}
