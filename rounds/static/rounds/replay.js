// Steps through a round. The page holds the whole round already; this only chooses how much of it shows.
(() => {
  const AUTOPLAY_MS = 2200;
  const replay = document.getElementById("replay");
  const steps = [...replay.querySelectorAll(".steps li")];
  const seats = [...replay.querySelectorAll(".seat")];
  const stage = replay.querySelector(".stage");
  const playButton = replay.querySelector("[data-play]");
  const numberOf = (kind) => steps.findIndex((step) => step.dataset.kind === kind) + 1;
  const targets = { first: () => 1, back: () => current - 1, forward: () => current + 1, last: () => steps.length };
  const keys = { ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last" };
  let current = 1;
  let timer = null;

  const clamp = (number) => Math.min(Math.max(number, 1), steps.length);

  function show(number) {
    current = clamp(number);
    const step = steps[current - 1];
    for (const seat of seats) {
      const turnedAt = Number(seat.dataset.turned);
      const comparedAt = Number(seat.dataset.compared);
      const inDuel = step.dataset.kind === "compare" && (comparedAt === current || comparedAt === 0);
      seat.classList.toggle("dealt", current >= numberOf("deal"));
      seat.classList.toggle("turned", current >= turnedAt);
      seat.classList.toggle("turning", current === turnedAt);
      seat.classList.toggle("compared", current >= comparedAt);
      seat.classList.toggle("paid", current >= numberOf("payout"));
      seat.classList.toggle("active", current === turnedAt || inDuel);
    }
    replay.querySelector(".steps [aria-current]")?.removeAttribute("aria-current");
    step.querySelector("a").setAttribute("aria-current", "step");
    replay.querySelector(".narration strong").textContent = step.querySelector("a").textContent;
    replay.querySelector(".narration span").textContent = step.querySelector("span").textContent;
    replay.querySelector(".counter").textContent = `${current} / ${steps.length}`;
    // Not `disabled`: that would take the focus from someone who reached the end by keyboard.
    for (const button of replay.querySelectorAll("[data-go]")) {
      button.setAttribute("aria-disabled", clamp(targets[button.dataset.go]()) === current);
    }
  }

  function move(number) {
    show(number);
    history.replaceState(null, "", `?step=${current}`);
  }

  function bringIntoView() {
    // The whole table where it fits the screen, and otherwise the hand that this step is about.
    const seat = seats.findLast((candidate) => candidate.classList.contains("active"));
    (stage.offsetHeight > innerHeight && seat ? seat : stage).scrollIntoView({ block: "nearest" });
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    playButton.textContent = playButton.dataset.play;
  }

  function play() {
    move(current === steps.length ? 1 : current + 1);
    bringIntoView();
    let leftAt = scrollY;
    playButton.textContent = playButton.dataset.pause;
    timer = setInterval(() => {
      move(current + 1);
      // Once the reader has scrolled, the page is theirs.
      if (scrollY === leftAt) {
        bringIntoView();
        leftAt = scrollY;
      }
      if (current === steps.length) pause();
    }, AUTOPLAY_MS);
  }

  function go(number) {
    pause();
    move(number);
    bringIntoView();
  }

  const modified = (event) => event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;

  playButton.addEventListener("click", () => (timer ? pause() : play()));
  for (const button of replay.querySelectorAll("[data-go]")) {
    button.addEventListener("click", () => go(targets[button.dataset.go]()));
  }
  steps.forEach((step, index) => {
    step.querySelector("a").addEventListener("click", (event) => {
      if (modified(event)) return;
      event.preventDefault();
      go(index + 1);
    });
  });
  document.addEventListener("keydown", (event) => {
    if (!keys[event.key] || modified(event) || event.target.closest("input, textarea, select, .scroll")) return;
    event.preventDefault();
    go(targets[keys[event.key]]());
  });

  replay.classList.add("live");
  replay.querySelector(".console").hidden = false;
  show(Number.parseInt(new URLSearchParams(location.search).get("step"), 10) || 1);
})();
