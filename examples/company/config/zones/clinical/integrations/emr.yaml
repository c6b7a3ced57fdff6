owner: emr-team@example.com
volume: {monthly: 20 GB, logs: 1 GB}
source: {type: blob, url: https://fhirexports.blob.core.windows.net, container: lake}
defaults:
  class: sensitive
  path: /
  schedule: {every: 1d, start: 2027-01-01}
datasets:
  consent: {view: consent.view.json, contract: consent.odcs.yaml}
  patient:
    view: patient.view.json
    contract: patient.odcs.yaml
    erase: {list: privacy/erasures, key: patient_id, list_key: member_id}
    general_copy:
      approved_by: privacy@example.com
      columns: {patient_id: pseudonym, birth_date: year, gender: keep}
      suppress:
        - {list: privacy/opt-outs, key: patient_id, list_key: member_id}
        - {list: emr/consent, key: patient_id, unless_between: [permitted_from, permitted_until]}
raw: {delete_after_days: 30}
enriched:
  general: {readers: [analysts, bi, product:finance/reserves]}
  sensitive: {readers: [privacy-officers, integration:claims]}
