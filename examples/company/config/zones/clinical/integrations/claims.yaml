owner: claims-team@example.com
volume: {monthly: 40 GB, stored: 1 TB, logs: 2 GB}
source: {type: sql_server, host: sql01.corp.example.com, database: Claims, user: lake, runtime: self_hosted}
defaults:
  class: sensitive
  contract: claims.odcs.yaml
  schedule: {every: 1d, start: 2027-01-01}
  erase: {list: privacy/erasures, key: member_id}
datasets:
  claim:
    table: dbo.Claim
    watermark: modified
    watermark_timezone: UTC
    general_copy:
      approved_by: privacy@example.com
      columns: {claim_id: pseudonym, member_id: pseudonym, service_date: year, paid: keep}
      suppress:
        - {list: privacy/opt-outs, key: member_id}
        - {list: emr/consent, key: member_id, list_key: patient_id, unless_between: [permitted_from, permitted_until]}
  member:
    table: dbo.Member
    kind: master
    general_copy:
      approved_by: privacy@example.com
      columns: {birth_date: age, zip: zip3, plan_code: keep}
      suppress:
        - {list: privacy/opt-outs, key: member_id}
        - {list: emr/consent, key: member_id, list_key: patient_id, unless_between: [permitted_from, permitted_until]}
raw: {immutable_days: 2557, delete_after_days: 2557}   # write-once for seven years, and then deleted
enriched:
  general: {readers: [analysts, bi, product:finance/reserves]}
  sensitive: {readers: [privacy-officers, product:finance/reserves]}
