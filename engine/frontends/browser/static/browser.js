// Every page works without this file. It adds results as you type, keys, and signs of waiting.

const TYPING_PAUSE_MS = 120;
const PATIENCE_MS = 400;
const busy = document.getElementById("busy");
const offline = document.getElementById("offline");
let patience;

function say(text, { visibly = false } = {}) {
  clearTimeout(patience);
  busy.textContent = text;
  busy.classList.toggle("shown", visibly);
}

function sayWorkingSoon() {
  clearTimeout(patience);
  patience = setTimeout(() => say("Working… A first search, or a forget, can take a while.", { visibly: true }), PATIENCE_MS);
}

// Submits a form in the background, and swaps in the part of the reply that its data-live names.
function makeLive(form) {
  const target = document.getElementById(form.dataset.live);
  let timer, latest;

  async function refresh(signal) {
    const address = new URL(form.action);
    address.search = new URLSearchParams(new FormData(form));
    history.replaceState(null, "", address);
    const reply = await fetch(address, { signal });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const part = page.getElementById(target.id)?.childNodes ?? [page.getElementById("error")];
    if (!part[0]) throw new Error("not a page of this engine's");
    const focused = document.activeElement.id;
    target.replaceChildren(...part);
    document.getElementById(focused)?.focus();
    say(target.querySelector("[data-announce]")?.textContent ?? "");
  }

  form.addEventListener("input", () => {
    clearTimeout(timer);
    latest?.abort();
    const { signal } = (latest = new AbortController());
    target.ariaBusy = "true";
    for (const stale of target.querySelectorAll("button")) stale.disabled = true;
    sayWorkingSoon();
    timer = setTimeout(async () => {
      const failed = await refresh(signal).then(() => false, () => true);
      if (signal.aborted) return;
      if (failed) say("");
      offline.hidden = !failed;
      target.ariaBusy = null;
    }, TYPING_PAUSE_MS);
  });
}

function onKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
  const search = document.getElementById("search");
  if (event.key === "/" && !event.target.matches("input, textarea, select")) {
    event.preventDefault();
    search ? search.select() : document.querySelector(".brand").click();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const stops = [...document.querySelectorAll("#search, [data-step]")].filter((stop) => stop.checkVisibility());
  if (step && stops.includes(event.target)) {
    event.preventDefault();
    stops[stops.indexOf(event.target) + step]?.focus();
  }
}

document.querySelectorAll("form[data-live]").forEach(makeLive);
addEventListener("keydown", onKey);
addEventListener("submit", sayWorkingSoon);
addEventListener("pageshow", () => say(""));
// A line may be longer than the screen, so the words themselves are brought into view.
addEventListener("load", () => document.querySelector("#here mark")?.scrollIntoView({ block: "center" }));

for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = false;
  button.onclick = () => history.back();
}
for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = false;
  button.onclick = () => navigator.clipboard.writeText(button.dataset.copy).then(() => (button.textContent = "Copied"));
}
