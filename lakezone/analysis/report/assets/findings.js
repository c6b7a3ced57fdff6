// Lists the open and the excused findings, and the plan's warnings and notes.

// Green says that all is well, and a plan with warnings is not.
const ALL_CLEAR = data.warnings.length ? "" : "good";
const FINDINGS_IN_BRIEF = 10;

/** Links to a finding in its list. */
function findingLink({ rule, scope, exception }) {
  const list = exception ? "excused" : "findings";
  return link(list, { [`${list}.rule`]: rule, [`${list}.search`]: scope }, breakable(scope));
}

/** Names the first few findings, for a rule, a control or a framework. Each links to its row and its rule. */
function findingsInBrief(findings) {
  const row = (finding) => [
    ruleLink(finding.rule, finding.exception ? "warn" : "bad"),
    el("b", findingLink(finding)),
    [finding.message, finding.exception && el("small", `Excused until ${finding.exception.expires}`)],
  ];
  const rest = grouped(findings.slice(FINDINGS_IN_BRIEF), ({ rule, exception }) => `${rule} ${Boolean(exception)}`);
  const more = [...rest.values()].map((others) => {
    const list = others[0].exception ? "excused" : "findings";
    return link(list, { [`${list}.rule`]: others[0].rule }, `${number(others.length)} more of ${others[0].rule}`);
  });
  return [
    table(["Rule", "Where", "What"], findings.slice(0, FINDINGS_IN_BRIEF).map(row)),
    more.length > 0 && el("p.more", joined(more)),
  ];
}

function findingsTable(name, findings, tone, { headings, row, ...list }) {
  const rules = distinct(findings.map(({ rule }) => rule));
  const controls = (rule) => {
    const amount = controlsOfRule(rule).length;
    return el("small", amount ? link("findings", { rule }, count(amount, "control")) : "no control");
  };
  return pagedTable({
    name,
    items: findings,
    filters: [valueFilter("rule", "All rules", rules, (finding, rule) => finding.rule === rule)],
    text: ({ rule, scope, message, file, exception }) => [rule, scope, message, file, exception?.reason].join(" "),
    headings: ["Rule", "Where", "What", ...headings],
    row: (finding) => [
      [ruleLink(finding.rule, tone), controls(finding.rule)],
      [
        el("b", breakable(finding.scope)),
        finding.file && el("small", breakable(finding.file), finding.line && `:${finding.line}`),
      ],
      finding.message,
      ...row(finding),
    ],
    ...list,
  });
}

function planMessages(noun, texts, startsOpen) {
  const name = plural(2, noun);
  const build = () =>
    pagedTable({
      name: `${name}-list`,
      items: texts,
      noun,
      size: 5,
      text: String,
      headings: [noun],
      row: (text) => [el("span.lines", text)],
    });
  return texts.length > 0 && fold(name, `${count(texts.length, noun)} from the plan`, build, startsOpen);
}

function findingsSection() {
  const butWarnings = data.warnings.length ? `, but the plan has ${count(data.warnings.length, "warning")}` : "";
  return [
    el("p", `${count(data.rules.length, "rule")}, with exceptions as they stood on ${data.judged_on} (UTC).`),
    findingsTable("findings", data.findings, "bad", {
      noun: "finding",
      empty: `No open findings${butWarnings}.`,
      headings: ["Fix"],
      row: (finding) => [finding.fix],
    }),
    data.excused.length > 0 && [
      el("h3", { id: "excused" }, "Excused"),
      findingsTable("excused", data.excused, "warn", {
        noun: "excused finding",
        headings: ["Excused because", "Until"],
        row: ({ exception }) => [exception.reason, el("time", exception.expires)],
      }),
    ],
    planMessages("warning", data.warnings, true),
    planMessages("note", data.notes, false),
    fold("rules", "The rules", rulesTable),
  ];
}
