apiVersion: v3.1.0
kind: DataContract
id: patient
version: 1.0.0
status: active
schema:
  - name: patient
    properties:
      - {name: patient_id, logicalType: string, primaryKey: true, classification: pii}
      - {name: family_name, logicalType: string, classification: pii}
      - {name: birth_date, logicalType: date, classification: pii}
      - {name: gender, logicalType: string, logicalTypeOptions: {maxLength: 7}}
