"use strict";

for (const button of document.querySelectorAll("button[data-copy]")) {
  button.hidden = false;
  button.addEventListener("click", () => {
    document.getElementById(button.dataset.copy).select();
    // Unlike navigator.clipboard, this also works over plain HTTP and in chat apps' browsers.
    if (document.execCommand("copy")) button.textContent = button.dataset.copied;
  });
}
