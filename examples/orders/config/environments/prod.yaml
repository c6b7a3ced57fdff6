zones:
  sales:
    network: {address_space: 10.20.0.0/22}
    integrations:
      crm:
        source: {bucket: crm-exports-prod}   # so that real orders stay out of dev
