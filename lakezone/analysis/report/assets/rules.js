// Says what each rule checks, and links it to its findings and its controls.

const rulesById = new Map(data.rules.map((rule) => [rule.id, rule]));
const findingsByRule = grouped([...data.findings, ...data.excused], (finding) => finding.rule);

const findingsOfRule = (id) => findingsByRule.get(id) ?? [];
// A project's own rule need not say what it checks.
const whatItChecks = (rule) => rule.checks || rule.reason;

function ruleTone(id) {
  const findings = findingsOfRule(id);
  if (!findings.length) return "";
  return findings.some((finding) => !finding.exception) ? "bad" : "warn";
}

function ruleLink(id, tone = ruleTone(id)) {
  return el(`a.badge.${tone}`, { href: addressOf("findings", { rule: id }), "aria-haspopup": "dialog" }, id);
}

function rulesTable() {
  const row = (rule) => [
    ruleLink(rule.id),
    rule.checks,
    rule.reason,
    number(findingsOfRule(rule.id).length),
    number(controlsOfRule(rule.id).length),
  ];
  return table(["Rule", "What it checks", "Why", "Findings", "Controls"], data.rules.map(row));
}

function ruleDialog(id) {
  const rule = rulesById.get(id);
  if (!rule) return null;
  const fact = (term, text) => text && [el("dt", term), el("dd", text)];
  const findings = findingsOfRule(id);
  const byFramework = [...grouped(controlsOfRule(id), ({ framework }) => framework)];
  const row = ([framework, controls]) => [el("b", framework.title), joined(controls.map(controlLink))];
  const content = [
    el("dl", fact("Checks", rule.checks || null), fact("Why", rule.reason), fact("Fix", rule.fix)),
    el("h3", "Findings"),
    findings.length ? findingsInBrief(findings) : nothing("None."),
    el("h3", "Controls"),
    byFramework.length ? table(["Framework", "Controls"], byFramework.map(row)) : nothing("It maps to no control."),
  ];
  return { title: `Rule ${id}`, content };
}
