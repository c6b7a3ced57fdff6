// Shows the folder, the rule or the control that the address names. Back closes it.

const DIALOG_KEYS = ["folder", "rule", "control"];
const dialog = document.querySelector("dialog");

/** `builders` has a function for each key. It gives the `title` and `content` for a value, or nothing if unknown. */
function setUpDialog(builders) {
  let shown;
  followAddress("dialog", dialog, () => {
    const key = DIALOG_KEYS.find(setting);
    const wanted = key && `${key}=${setting(key)}`;
    if (wanted === shown) return;
    shown = wanted;
    if (!key) return dialog.close();
    const unknown = { title: setting(key), content: nothing(`This report has no such ${key}.`) };
    showDialog(builders.get(key)(setting(key)) ?? unknown);
  });
  // Escape and Close leave the address behind, so it goes back to the step before the first dialog.
  dialog.addEventListener("close", () => {
    if (shown && !dialog.open) history.go(-history.state.dialogs);
  });
}

function showDialog({ title, content }) {
  const close = el("button", { onclick: () => dialog.close() }, "Close");
  fill(dialog, [
    el("header", el("h2", { id: "dialog-title" }, breakable(title)), close),
    el("p.on-paper", `From the plan of ${data.project} / ${data.stack}, on ${data.judged_on}. It is not a deployment.`),
    content,
  ]);
  if (!dialog.open) dialog.showModal();
  close.focus();
  dialog.scrollTop = 0;
}
