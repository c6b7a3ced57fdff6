"""What each control is about, in lakezone's own words. These are not the frameworks' own titles."""

# By HITRUST's control references. A requirement's id ends in the reference that it belongs to.
_HITRUST = {
    "01.c": "Privileges are managed",
    "01.l": "Management ports are protected",
    "01.m": "Networks are kept apart",
    "01.n": "Network connections are limited",
    "01.o": "Network routes are controlled",
    "01.q": "Users are identified when they sign in",
    "01.v": "Access to information is restricted",
    "05.i": "Risks from outside parties are known",
    "06.c": "Records are protected",
    "06.d": "Personal data is kept private",
    "09.aa": "Audit logs are kept",
    "09.ab": "Use of systems is monitored",
    "09.j": "Malicious code is kept out",
    "09.l": "Data is backed up",
    "09.m": "Networks are controlled",
    "09.w": "Links between systems are protected",
    "09.y": "Online transactions are protected",
    "10.c": "Processing does not corrupt data",
    "10.f": "Encryption follows a policy",
    "10.g": "Keys are managed",
    "10.k": "Changes are controlled",
    "10.m": "Vulnerabilities are dealt with",
    "12.b": "Interruptions are planned for",
    "0643.10k3Organizational.3-10.k": "Exceptions to settings are approved",
    "1143.01c1System.123-01.c": "Privileges are given only as needed",
    "1145.01c2System.1-01.c": "Access goes by role",
    "1148.01c2System.78-01.c": "Security information is restricted",
    "1153.01c3System.35-01.c": "Files are open only to those who need them",
}
_NIST = {
    "AC-3": "Access is enforced",
    "AC-4": "Data flows only where it may",
    "AC-17": "Remote access is limited",
    "AC-17(1)": "Remote access is watched and controlled",
    "AU-6(4)": "Logs are reviewed in one place",
    "AU-6(5)": "Logs are analysed with other signals",
    "AU-12": "Audit records are written",
    "AU-12(1)": "Audit records form one trail in time",
    "CP-9": "Data is backed up",
    "IA-5": "Credentials are managed",
    "SC-7": "Network boundaries are protected",
    "SC-7(3)": "There are few ways into the network",
    "SC-8": "Data is protected in transit",
    "SC-8(1)": "Data is encrypted in transit",
    "SC-12": "Keys are managed",
    "SC-28": "Data is protected at rest",
    "SC-28(1)": "Data is encrypted at rest",
}
_TITLES = {
    "hitrust": _HITRUST,
    "hitrust-v11": _HITRUST,
    "fedramp-high": _NIST,
    "nist-800-53": _NIST,
    "soc2": {
        "CC6.1": "Access to information is controlled",
        "CC6.6": "Threats from outside are kept out",
        "CC6.7": "Data is protected when it moves",
        "CC8.1": "Changes are controlled",
    },
    "iso27001": {
        "A.9.1.2": "Users reach only the services that they may",
        "A.10.1.1": "Encryption follows a policy",
        "A.12.4.1": "Events are logged",
        "A.12.4.3": "Administrators' actions are logged",
        "A.12.4.4": "Clocks agree",
        "A.13.1.1": "Networks are controlled",
        "A.13.2.1": "Transfers of data follow a policy",
    },
    "mcsb": {
        "DP-3": "Data is encrypted in transit",
        "DP-5": "Data is encrypted under your own keys",
        "DP-6": "Keys are managed",
        "DP-8": "Vaults are secured",
        "IM-1": "One directory signs everyone in",
        "LT-3": "Logs are kept for investigations",
        "NS-1": "Networks are segmented",
        "NS-2": "Services are behind network controls",
        "PA-7": "Privileges are given only as needed",
    },
}


def control_title(framework: str, control: str) -> str | None:
    """Returns what a control is about, or None if lakezone does not know. A project's own rule can name any id."""
    titles = _TITLES[framework]
    if framework == "hitrust" and control not in titles:
        control = control.rpartition("-")[2]
    return titles.get(control)
