"use strict";

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => window.print());
}

// Withdrawing an import takes one step a request. Without this script, a button takes each.
document.querySelector("form[data-go-on]")?.submit();

// The second click of a double click would post nothing, but its answer would hide the first one's.
for (const form of document.querySelectorAll(".case form")) {
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - form.dataset.sentAt < 2000) event.preventDefault();
    else form.dataset.sentAt = event.timeStamp;
  });
}
