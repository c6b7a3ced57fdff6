"""Gives the named formats of a string, such as `email`, as regular expressions that Python and DuckDB read alike."""

_BYTE = r"(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])"
_IPV4 = rf"{_BYTE}(\.{_BYTE}){{3}}"
_DNS_LABEL = r"[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?"

_LEAP_YEAR = "([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)"
_DAY_OF_ANY_YEAR = "((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31)"
_DATE = f"([0-9]{{4}}-{_DAY_OF_ANY_YEAR}|{_LEAP_YEAR}-02-29)"
# RFC 3339 requires the offset. Many producers leave it out, and the value is kept as text, so nothing is guessed.
_TIME = r"([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\.[0-9]+)?([Zz]|[+-]([01][0-9]|2[0-3])(:?[0-5][0-9])?)?"


def _some_of(units: str) -> str:
    """Matches one or more of an ISO 8601 duration's parts, in their order, such as 1Y3D for the units YMD."""
    parts = [f"([0-9]+([.,][0-9]+)?{unit})" for unit in units]
    return "(" + "|".join(part + "".join(f"{later}?" for later in parts[n + 1 :]) for n, part in enumerate(parts)) + ")"


def _ipv6() -> str:
    """Matches eight groups, or fewer around one `::`. An IPv4 address may stand for the last two."""
    group = "[0-9A-Fa-f]{1,4}"
    forms = [f"({group}:){{7}}{group}", f"({group}:){{6}}{_IPV4}"]
    for before in range(8):
        start = f"({group}:){{{before}}}:" if before else "::"
        forms.append(start + (f"(({group}:){{0,{6 - before}}}{group})?" if before < 7 else ""))
        if before < 6:
            forms.append(f"{start}({group}:){{0,{5 - before}}}{_IPV4}")
    return "|".join(forms)


_EMAIL = r"[^@\s]+@[^@\s.]+(\.[^@\s.]+)+"
_UUID = r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_URI = r"[A-Za-z][A-Za-z0-9+.-]*:\S+"
_BASE64 = "([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"

STRING_FORMATS = {
    **dict.fromkeys(("email", "idn-email"), _EMAIL),
    **dict.fromkeys(("uuid", "guid"), _UUID),
    **dict.fromkeys(("uri", "iri", "url"), _URI),
    **dict.fromkeys(("uri-reference", "iri-reference"), r"\S*"),
    "hostname": rf"{_DNS_LABEL}(\.{_DNS_LABEL})*",
    "ipv4": _IPV4,
    "ipv6": _ipv6(),
    "date": _DATE,
    "time": _TIME,
    **dict.fromkeys(("date-time", "datetime"), f"{_DATE}[Tt ]{_TIME}"),
    "duration": f"-?P({_some_of('YMWD')}(T{_some_of('HMS')})?|T{_some_of('HMS')})",
    **dict.fromkeys(("byte", "base64"), _BASE64),
    "json-pointer": "(/([^/~]|~[01])*)*",
}
# These say how to show or to handle a value, and allow any text.
FORMATS_OF_ANY_TEXT = ("password", "binary", "text", "string")
