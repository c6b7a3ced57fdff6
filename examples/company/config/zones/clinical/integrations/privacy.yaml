owner: privacy@example.com
volume: {monthly: 1 GB, logs: 1 GB}
inbox:
  sensitive: {writers: [privacy-officers]}
datasets:
  opt-outs: {class: sensitive, contract: privacy.odcs.yaml, kind: master}   # each file is the whole list
  erasures: {class: sensitive, contract: privacy.odcs.yaml}                 # each file has new requests
enriched:
  sensitive: {readers: [privacy-officers, integration:claims, integration:emr]}
