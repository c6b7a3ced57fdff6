apiVersion: v3.1.0
kind: DataContract
id: privacy
version: 1.0.0
status: active
schema:
  - name: opt-outs
    properties:
      - {name: member_id, logicalType: string, primaryKey: true, classification: pii}
      - {name: requested, logicalType: date, required: true}
  - name: erasures
    properties:
      - {name: member_id, logicalType: string, primaryKey: true, classification: pii}
      - {name: requested, logicalType: date, required: true}
