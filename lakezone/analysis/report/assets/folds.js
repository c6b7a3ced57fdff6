// Makes the parts of the page that fold away.

/** Creates a fold, which the address knows as `name`. `build` makes its content when it is first opened. */
function fold(name, summary, build, startsOpen = false) {
  const usual = startsOpen ? "open" : "closed";
  const toggle = (event) => {
    event.preventDefault();
    const chosen = details.open ? "closed" : "open";
    changeSettings(name, { [name]: chosen === usual ? "" : chosen });
  };
  const details = el("details", el("summary", { onclick: toggle }, summary));
  return followAddress(name, details, () => {
    details.open = printing || (setting(name) || usual) === "open";
    if (details.open && details.children.length === 1) details.append(fill(el("div"), build()));
  });
}
