// Shows each framework's controls, and links each control to its rules and their findings.

const allControls = data.frameworks.flatMap((framework) => framework.controls.map((row) => ({ ...row, framework })));
const controlKey = ({ framework, control }) => `${framework.id}/${control}`;
const controlsOfRule = (id) => allControls.filter(({ rules }) => rules.includes(id));

function controlLink(row) {
  const href = addressOf("controls", { control: controlKey(row) });
  return el("a", { href, title: row.title, "aria-haspopup": "dialog" }, row.control);
}

/** A control is not green while its framework has open findings that none of its controls shows. */
function statusTone(status, framework) {
  if (status === "no findings") return framework.unmapped.length ? "" : ALL_CLEAR;
  return { findings: "bad", excused: "warn" }[status];
}

function controlResult(row) {
  const tone = statusTone(row.status, row.framework);
  return badge(row.findings ? count(row.findings, "finding") : row.status, tone);
}

function controlDialog(key) {
  const row = allControls.find((candidate) => controlKey(candidate) === key);
  if (!row) return null;
  const findings = row.rules.flatMap(findingsOfRule);
  const rule = (id) => [ruleLink(id), whatItChecks(rulesById.get(id))];
  const content = [
    el("p", row.title && [el("strong", row.title), " · "], `${row.framework.title} `, controlResult(row)),
    el("h3", "Rules"),
    table(["Rule", "What it checks"], row.rules.map(rule)),
    el("h3", "Findings"),
    findings.length ? findingsInBrief(findings) : nothing("None."),
    el("p.more", data.evidence_only),
  ];
  return { title: `Control ${row.control}`, content };
}

function frameworkFold(framework) {
  const { unmapped } = framework;
  const controls = allControls.filter((row) => row.framework === framework);
  const tally = [...grouped(controls, ({ status }) => status)].map(([status, rows]) =>
    badge(`${rows.length} ${status === "excused" ? status : `with ${status}`}`, statusTone(status, framework)),
  );
  const outside = unmapped.length > 0 && badge(`${count(unmapped.length, "finding")} outside its controls`, "bad");
  const row = (control) => [
    [el("b", controlLink(control)), control.title && el("small", control.title)],
    controlResult(control),
    control.rules.map((id) => el("div.rule", ruleLink(id), " ", el("span", whatItChecks(rulesById.get(id))))),
  ];
  const build = () => [
    unmapped.length > 0 && [
      el("h3", "Open findings that map to none of its controls"),
      findingsInBrief(unmapped),
      el("h3", "Its controls"),
    ],
    table(["Control", "Result", "Rules"], controls.map(row)),
  ];
  return fold(`framework:${framework.id}`, [el("b", framework.title), el("span.tally", outside, tally)], build);
}

function controlsSection() {
  const warnings = link("warnings", { warnings: "open" }, count(data.warnings.length, "warning"));
  return [
    el(
      "p",
      data.evidence_only,
      " Some links from rules to controls are model-labelled, and no auditor has reviewed them.",
    ),
    data.warnings.length > 0 && callout(["The plan has ", warnings, ", which no control below reflects."], []),
    el("div.card.frameworks", data.frameworks.map(frameworkFold)),
  ];
}
