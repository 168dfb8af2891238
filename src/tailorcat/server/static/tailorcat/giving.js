// Conveniences for the pages of a test. Each page works without them.
"use strict";

const byId = (id) => document.getElementById(id);

function offerOwnZone(select) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
}

// Another method's settings are disabled as well as hidden, so that they are not sent.
function followMethod(select) {
  const show = () => {
    for (const group of document.querySelectorAll("[data-methods]")) {
      group.hidden = group.disabled = !group.dataset.methods.split(" ").includes(select.value || select.dataset.default);
    }
  };
  select.addEventListener("change", show);
  show();
}

function watch(live, follow) {
  let last = "";
  follow.parentElement.hidden = false;
  async function refresh() {
    if (follow.checked && !document.hidden) {
      const options = { redirect: "error", signal: AbortSignal.timeout(15000) };
      const html = await fetch(live.dataset.from + location.search, options)
        .then((response) => (response.ok ? response.text() : null))
        .catch(() => null);
      byId("lost").hidden = html !== null;
      if (html !== null && html !== last) {
        const focused = live.contains(document.activeElement) && document.activeElement.href;
        live.innerHTML = last = html;
        [...live.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
      }
    }
    setTimeout(refresh, 3000);
  }
  setTimeout(refresh, 3000);
}

document.querySelectorAll("select[data-preset]").forEach(offerOwnZone);
document.querySelectorAll("#id_set_method").forEach(followMethod);
document.querySelector("[name=access][value=roster]")?.addEventListener("change", () => (byId("roster").open = true));
if (byId("follow")) watch(byId("live"), byId("follow"));

for (const button of document.querySelectorAll("[data-print]")) {
  button.hidden = false;
  button.addEventListener("click", () => print());
}

// Browsers offer the clipboard only over https or on this computer.
for (const button of navigator.clipboard ? document.querySelectorAll("[data-copy]") : []) {
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(byId(button.dataset.copy).href);
    button.textContent = button.dataset.done;
  });
}
