apiVersion: v3.1.0
kind: DataContract
id: consent
version: 1.0.0
status: active
customProperties:
  - {property: subMicroseconds, value: truncate}
schema:
  - name: opt_outs
    properties:
      - {name: consent_id, logicalType: string, required: true}
      - {name: patient_id, logicalType: string, required: true, classification: pii}
      - {name: permitted_from, logicalType: timestamp}
      - {name: permitted_until, logicalType: timestamp}
