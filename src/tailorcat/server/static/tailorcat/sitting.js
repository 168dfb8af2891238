// Sends answers without leaving the page, and keeps sending until the server has them. Every page works without it.

import { Clock } from "./clock.js";

const PATIENCE_MS = 15000;
const DRAFT_AFTER_MS = 400;
const DOUBLE_CLICK_MS = 600;

const find = (id) => document.getElementById(id);
const page = find("page");
const words = find("words").dataset;
const clock = new Clock((seconds) => (find("spoken").textContent = words[`left${seconds}`]), timeUp);

let busy = false;
let wake = () => {};
let shownAt = -Infinity;
let draft = { edits: 0, saved: 0 };
let draftTimer;

// Read afresh each time, because signing in as an author in another tab changes it.
const token = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
const fields = (form) => new URLSearchParams(form ? new FormData(form) : "");

async function ask(path, body) {
  body?.set("csrfmiddlewaretoken", token());
  const limit = new AbortController();
  setTimeout(() => limit.abort(), PATIENCE_MS);
  const headers = { "X-Requested-With": "fetch" };
  const keepalive = path === "clock" && document.hidden; // A last draft, from a tab that may be closing.
  const method = body ? "POST" : "GET";
  const reply = await fetch(words.here + path, { method, body, headers, keepalive, signal: limit.signal });
  return { status: reply.status, redirected: reply.redirected, text: await reply.text() };
}

function pause(ms) {
  return new Promise((resolve) => {
    wake = resolve;
    setTimeout(resolve, ms * (0.75 + Math.random() / 2)); // Spread out, or a whole class would come back at once.
  });
}

// The next page. Asking twice is safe: the server keeps only the first answer to a step.
async function obtain(path, body) {
  for (let wait = 500; ; wait = Math.min(wait * 2, 4000)) {
    const reply = await ask(path, body).catch(() => null);
    if (reply && (reply.redirected || [400, 403, 404].includes(reply.status))) {
      location.assign(words.here); // They are signed out, or someone else is signed in.
      return new Promise(() => {});
    }
    const fresh = reply?.status === 200 && new DOMParser().parseFromString(reply.text, "text/html");
    if (fresh && fresh.getElementById("page")) return fresh;
    explain(reply ? words.unsaved : body?.has("step") ? words.unsent : words.unreached);
    await pause(wait);
  }
}

function explain(message) {
  // The answer may have arrived although its reply did not, so it can no longer be changed.
  const controls = page.querySelector("#answer fieldset");
  if (controls?.contains(document.activeElement)) page.querySelector("#answer > button").focus();
  if (controls) controls.disabled = true;
  if (find("trouble").textContent === message) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice warning", textContent: message });
  find("trouble").replaceChildren(notice);
}

async function go(path, body) {
  if (busy) return wake();
  busy = true;
  clearTimeout(draftTimer);
  find("answer")?.setAttribute("aria-busy", "true");
  show(await obtain(path, body));
  busy = false;
}

function show(fresh) {
  find("trouble").replaceChildren();
  page.innerHTML = fresh.getElementById("page").innerHTML;
  document.title = fresh.title;
  history.replaceState(null, "", page.querySelector("[data-address]")?.dataset.address ?? words.here);
  shownAt = performance.now();
  if (!find("problem")) scrollTo(0, 0);
  (find("problem") ?? find("verdict") ?? page.querySelector("h1")).focus();
  settle();
}

function settle() {
  draft = { edits: find("problem") ? 1 : 0, saved: 0 };
  clock.attach(find("clock"));
  for (const time of page.querySelectorAll("time")) {
    const format = { dateStyle: "full", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, format);
  }
  // Asking for the finished page is also what signs them out.
  if (find("waiting") || find("leaving")) awaitResult();
}

// The page is left alone until the result is ready, so that a screen reader is not made to start again.
async function awaitResult() {
  for (let wait = 1000; ; wait = Math.min(wait * 1.5, 10000)) {
    const fresh = await obtain("");
    if (!fresh.getElementById("waiting")) return show(fresh);
    find("trouble").replaceChildren();
    await pause(wait);
  }
}

// Only a selection that the server lacks is sent: a tab left open must not overwrite one made elsewhere since.
const unsaved = () => (draft.edits > draft.saved ? fields(find("answer")) : undefined);

function timeUp() {
  if (!busy) go("time-up", unsaved() ?? fields());
}

// Saves the draft, and sets the clock, which stands still while a device sleeps.
async function checkIn() {
  clearTimeout(draftTimer);
  if (busy || !find("clock") || draft.saving) return;
  const own = draft;
  const edits = own.edits;
  own.saving = true;
  try {
    const { seconds } = JSON.parse((await ask("clock", unsaved())).text);
    own.saved = edits;
    if (own === draft) clock.set(seconds);
  } catch {
    // Tried again below. The selection is also sent at zero.
  }
  own.saving = false;
  if (own === draft && own.edits > own.saved) draftTimer = setTimeout(checkIn, own.saved < edits ? 3000 : 0);
}

page.addEventListener("submit", (event) => {
  if (event.target.id !== "answer") {
    // Content that came by fetch carries no token.
    if (event.target.elements.csrfmiddlewaretoken) return;
    const hidden = { type: "hidden", name: "csrfmiddlewaretoken", value: token() };
    return event.target.append(Object.assign(document.createElement("input"), hidden));
  }
  event.preventDefault();
  go("answer", fields(event.target));
});

page.addEventListener("click", (event) => {
  // The second half of a double click must not land on the page that the first half brought.
  if (event.detail > 1 && performance.now() - shownAt < DOUBLE_CLICK_MS) return event.preventDefault();
  if (event.target.id !== "next") return;
  event.preventDefault();
  go("");
});

page.addEventListener("input", () => {
  draft.edits += 1;
  clearTimeout(draftTimer);
  draftTimer = setTimeout(checkIn, DRAFT_AFTER_MS);
});

document.addEventListener("visibilitychange", checkIn);
// A page that the browser kept for Back may be the last person's.
addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("online", () => wake());
settle();
