// Each visit to Home counts a little further, so this visits it until the figures are whole, and then shows them.
"use strict";
const PAUSE_MS = 250;
const RETRY_MS = 5000;

async function countOn() {
  let page;
  try {
    const response = await fetch(location.pathname);
    if (response.status >= 500) throw new Error(response.statusText);
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    return setTimeout(countOn, RETRY_MS);
  }
  // They may have logged out, or changed shop in another tab.
  if (page.querySelector(".home")?.dataset.shop !== document.querySelector(".home").dataset.shop) return location.reload();
  if (page.querySelector(".counting")) return setTimeout(countOn, PAUSE_MS);
  for (const section of document.querySelectorAll("section:has(.counting)")) {
    section.replaceWith(page.querySelector(`section[aria-labelledby="${section.getAttribute("aria-labelledby")}"]`));
  }
}

setTimeout(countOn, PAUSE_MS);
