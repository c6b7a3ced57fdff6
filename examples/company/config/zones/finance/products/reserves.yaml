owner: actuarial-team@example.com
volume: {stored: 1 GB, logs: 1 GB}
datasets:
  by_plan:
    class: general
    deidentified: {reason: totals for each plan only, approved_by: privacy@example.com}
    inputs: {claim: clinical/claims/claim}
    sql: by_plan.sql
    warehouse: true
  by_gender:
    class: general
    inputs: {claim: "clinical/claims/claim:general", patient: "clinical/emr/patient:general"}
    sql: by_gender.sql
curated:
  general: {readers: [actuaries, analysts]}
