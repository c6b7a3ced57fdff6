// A printout has no pager and can't unfold anything, so it shows every item that the filters keep, and names them.

let printing = false;

addEventListener("beforeprint", () => {
  printing = true;
  updatePage();
  const filters = [...document.querySelectorAll("section .filtered")].map((line) => line.textContent);
  const notice = filters.length > 0 && callout("This printout leaves out some rows", filters);
  fill(document.getElementById("printed-filters"), notice);
});

addEventListener("afterprint", () => {
  printing = false;
  updatePage();
});
