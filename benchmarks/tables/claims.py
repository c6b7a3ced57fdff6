"""Makes up files of health insurance claims. By default, each member has about ten."""

from lakezone.contracts.contract import Contract, Property

_MEMBER = "{member}"
_COLUMNS = {
    "claim_id": ("integer", "i"),
    "member_id": ("string", f"'M' || lpad(({_MEMBER})::VARCHAR, 9, '0')"),
    "first_name": ("string", f"'First' || hash({_MEMBER}, 1) % 3000"),
    "last_name": ("string", f"'Last' || hash({_MEMBER}, 2) % 40000"),
    "birth_date": ("date", f"DATE '1925-01-01' + (hash({_MEMBER}, 3) % 36500)::INT"),
    "street": ("string", f"hash({_MEMBER}, 4) % 9000 || ' Street ' || hash({_MEMBER}, 5) % 5000"),
    "zip": ("string", f"lpad((hash({_MEMBER}, 6) % 33000 * 3)::VARCHAR, 5, '0')"),
    "phone": ("string", f"'555-' || lpad((hash({_MEMBER}, 7) % 10000000)::VARCHAR, 7, '0')"),
    "provider_id": ("string", "(1000000000 + hash(i, 8) % 20000)::VARCHAR"),
    "diagnosis": ("string", "'D' || hash(i, 9) % 2000"),
    "procedure": ("string", "(90000 + hash(i, 10) % 3000)::VARCHAR"),
    "service_date": ("date", "DATE '2026-01-01' + (hash(i, 11) % 365)::INT"),
    "billed": ("decimal", "(hash(i, 12) % 1000000 / 100)::DECIMAL(12,2)"),
    "paid": ("decimal", "(hash(i, 13, {seed}) % 500000 / 100)::DECIMAL(12,2)"),
    "status": ("string", "['open', 'paid', 'denied'][1 + (hash(i, 14, {seed}) % 3)::INT]"),
    "modified": ("timestamp", "TIMESTAMP '2026-01-01' + to_seconds((hash(i, 15, {seed}) % 30000000)::INT)"),
}


def _property(name: str, kind: str) -> Property:
    if kind == "decimal":
        return Property(name, name, kind, precision=12, scale=2)
    return Property(name, name, kind, required=name == "claim_id")


CLAIMS_CONTRACT = Contract(
    "claims",
    "1",
    tuple(_property(name, kind) for name, (kind, _) in _COLUMNS.items()),
    keys=(("claim_id",),),
    primary_key=("claim_id",),
)


def claims(keys: str, seed: int = 0, member: str = "hash(i) % 100000") -> str:
    """Returns a query for a claim for each number of the query `keys`. Another seed gives changes to them."""
    values = ", ".join(f"{value} AS {name}" for name, (_, value) in _COLUMNS.items())
    return f"SELECT {values.format(seed=seed, member=member)} FROM ({keys}) AS keys(i)"
