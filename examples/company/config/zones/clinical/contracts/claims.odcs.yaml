apiVersion: v3.1.0
kind: DataContract
id: claims
version: 1.0.0
status: active
schema:
  - name: claim
    properties:
      - {name: claim_id, logicalType: integer, primaryKey: true}
      - {name: member_id, logicalType: string, required: true, classification: pii}
      - {name: plan_code, logicalType: string, required: true}
      - {name: service_date, logicalType: date, required: true, classification: phi}
      - {name: paid, logicalType: number, physicalType: "decimal(12,2)", required: true, logicalTypeOptions: {minimum: 0}}
      - {name: modified, logicalType: timestamp, required: true}
  - name: member
    properties:
      - {name: member_id, logicalType: string, primaryKey: true, classification: pii}
      - {name: name, logicalType: string, required: true, classification: pii}
      - {name: birth_date, logicalType: date, required: true, classification: pii}
      - {name: zip, logicalType: string, classification: pii}
      - {name: plan_code, logicalType: string, required: true, logicalTypeOptions: {maxLength: 8}}
