"""The keys of `pseudonym_keys`, which says which integrations make their pseudonyms with the same secret key."""

from typing import Annotated

from pydantic import Field

from .section import Section
from .validators import whole_number
from .values import Identities, Slug


class PseudonymKeyConfig(Section):
    """A secret key with which integrations make their pseudonyms, so that their general copies can be joined."""

    users: Identities = Field(examples=[["integration:clinical/claims"]])
    """The integrations that use the key, each written as `integration:<zone>/<name>`. Nothing else may read it."""
    zone: Slug | None = None
    """The zone whose vault holds the key. The default is the users' zone. It is required if they are in several."""
    version: Annotated[int, whole_number(1, 9999)] = 1
    """A new number rotates the key. Every pseudonym then changes, and the general copies are made again."""

    @property
    def integrations(self) -> list[tuple[str, str]]:
        """The zone and the name of each user. A user that is written in another form is a config error."""
        paths = (user.removeprefix("integration:") for user in self.users if user.startswith("integration:"))
        return [(zone, name) for zone, slash, name in (path.partition("/") for path in paths) if slash]

    @property
    def vault_zone(self) -> str | None:
        """The zone whose vault holds the key. It is None only in a config with errors."""
        return self.zone or next((zone for zone, _ in self.integrations), None)
