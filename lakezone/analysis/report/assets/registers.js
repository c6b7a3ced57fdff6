// Lists the claims of de-identification, the general copies and the write-once policies.

function deidentifiedSection() {
  return data.copies.length ? el("div", claimsTable(), copiesRegister()) : claimsTable();
}

function copiesRegister() {
  const copies = pagedTable({
    name: "copies",
    items: data.copies,
    noun: "copy",
    empty: "No dataset has a general copy.",
    text: (judged) => [judged.copy, judged.claim, ...judged.reasons, judged.approved_by].join(" "),
    headings: ["Copy", "What can be said", "Why", "Approved by"],
    row: (judged) => [
      el("b", flowLink(judged.copy)),
      `It ${judged.claim}.`,
      judged.reasons.map((reason) => el("div", reason)),
      judged.approved_by,
    ],
  });
  return [el("h3", "General copies"), el("p", data.copies[0].basis), copies];
}

function claimsTable() {
  const approval = ([column, reason]) => el("div", el("code", column), `: ${reason}`);
  return pagedTable({
    name: "deidentified",
    items: data.deidentifications,
    noun: "claim",
    empty: "No dataset is claimed to be de-identified.",
    headings: ["Dataset", "Sensitive inputs", "Reason", "Approved columns", "Approved by"],
    row: (claim) => [
      el("b", flowLink(claim.dataset)),
      claim.sensitive_inputs.join(", ") || "None",
      claim.reason,
      Object.keys(claim.columns).length ? Object.entries(claim.columns).map(approval) : "None",
      claim.approved_by,
    ],
  });
}

function writeOnceSection() {
  return pagedTable({
    name: "write-once",
    items: data.write_once,
    noun: "policy",
    empty: "No container is write-once.",
    headings: ["Container", "Zone", "Account", "Files are kept for", "As planned"],
    row: (policy) => [
      el("b", policy.container),
      policy.zone,
      el("code", policy.account),
      count(policy.days ?? 0, "day"),
      badge("unlocked", "warn"),
    ],
  });
}
