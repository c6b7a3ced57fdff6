zones:
  clinical:
    # The cloud team hands out a resource group, two subnets and the raw account's name for each stack.
    resource_group_id: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/rg-clinical-dev
    accounts:
      raw: {name: stacmeclinrawdev01}
    network:
      existing:
        endpoints_subnet_id: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/network/providers/Microsoft.Network/virtualNetworks/spoke-dev/subnets/endpoints
        jobs_subnet_id: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/network/providers/Microsoft.Network/virtualNetworks/spoke-dev/subnets/jobs
    integrations:   # dev gets made-up data, from sources of its own
      claims: {source: {host: sql01-test.corp.example.com}}
      emr: {source: {container: lake-test}}
  finance:
    network: {address_space: 10.10.0.0/22}
