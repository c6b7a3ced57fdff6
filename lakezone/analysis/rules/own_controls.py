"""The controls that lakezone itself chooses for a rule, by what the rule is about. Microsoft does not map these."""

from .rule import Controls


def _controls(
    *, hitrust: str, hitrust_v11: str, nist: str = "", soc2: str = "", iso: str = "", mcsb: str = ""
) -> Controls:
    """Takes each framework's ids, with spaces between them. FedRAMP uses the ids of NIST."""
    by_framework = {
        "hitrust": hitrust,
        "hitrust-v11": hitrust_v11,
        "fedramp-high": nist,
        "nist-800-53": nist,
        "soc2": soc2,
        "iso27001": iso,
        "mcsb": mcsb,
    }
    return {framework: tuple(ids.split()) for framework, ids in by_framework.items() if ids}


def together(first: Controls, second: Controls) -> Controls:
    """Returns the controls of a rule that is about two things."""
    return {framework: (*first.get(framework, ()), *second.get(framework, ())) for framework in {*first, *second}}


# It limits who has access.
LEAST_PRIVILEGE = _controls(
    hitrust="1143.01c1System.123-01.c 1153.01c3System.35-01.c",
    hitrust_v11="01.c 01.v",
    nist="AC-3",
    soc2="CC6.1",
    iso="A.9.1.2",
    mcsb="PA-7",
)
# It keeps access going by roles and groups.
ACCESS_BY_ROLE = _controls(hitrust="1145.01c2System.1-01.c", hitrust_v11="01.c", nist="AC-3")
# It closes a way in that names nobody.
NAMED_USERS = _controls(hitrust="11109.01q1Organizational.57-01.q", hitrust_v11="01.q", nist="AC-3", soc2="CC6.1")
# It keeps secrets from those who do not need them.
CREDENTIALS = _controls(hitrust="1148.01c2System.78-01.c", hitrust_v11="01.c", nist="IA-5", soc2="CC6.1")
# It keeps sensitive data out of general folders.
INFORMATION_FLOW = _controls(
    hitrust="1129.01v1System.12-01.v", hitrust_v11="01.v 06.d", nist="AC-4", soc2="CC6.1", iso="A.13.2.1"
)
# It keeps traffic on private networks.
PRIVATE_NETWORK = _controls(
    hitrust="0805.01m1Organizational.12-01.m",
    hitrust_v11="01.m",
    nist="SC-7",
    soc2="CC6.6",
    iso="A.13.1.1",
    mcsb="NS-2",
)
# It keeps data encrypted under keys that the organization controls.
KEY_MANAGEMENT = _controls(hitrust="0904.10f2Organizational.1-10.f", hitrust_v11="10.f", nist="SC-12", iso="A.10.1.1")
# It keeps data from being lost.
RECOVERY = _controls(hitrust="1635.12b1Organizational.2-12.b", hitrust_v11="06.c 09.l", nist="CP-9")
# It keeps a record of what was done to data.
AUDIT_LOGGING = _controls(hitrust="1208.09aa3System.1-09.aa", hitrust_v11="09.aa", nist="AU-12", iso="A.12.4.1")
# It keeps changes reviewed and traceable.
CHANGE_CONTROL = _controls(hitrust="0638.10k2Organizational.34569-10.k", hitrust_v11="10.k", soc2="CC8.1")
# It keeps the exceptions from the rules current.
REVIEWED_EXCEPTIONS = _controls(hitrust="0643.10k3Organizational.3-10.k", hitrust_v11="10.k", soc2="CC8.1")
