"""A toy source with a resource, a group, a rule and an access route of its own.

Its uploaders put messages on a storage queue, and something outside the plan writes them to raw.
"""

# ruff: noqa: RUF012

from typing import Annotated

from lakezone.analysis.access.roles import RoleDefinition
from lakezone.analysis.access.routes import AccessRoute
from lakezone.analysis.diff.settings.meaning import GRANT, WORTH_TELLING
from lakezone.analysis.extension import Analysis
from lakezone.analysis.rules.rule import resource_rule
from lakezone.config.sources import SourceConfig
from lakezone.config.validators import whole_number
from lakezone.config.values import Members
from lakezone.core.facts import SourceFacts
from lakezone.core.problems import Fault
from lakezone.features import Source
from lakezone.model.needs import Needs
from lakezone.model.roles import Role
from lakezone.resource_types.record import PROVIDERS, ResourceType

SEND = "Microsoft.Storage/storageAccounts/queueServices/queues/messages/add/action"
SENDER = Role("queue-sender", "c6a89b2d-59bc-44d0-9896-0f6e12d7b80a")
QUEUE = ResourceType(
    kind="storage:Queue",
    title="queue",
    id_template=PROVIDERS + "/Microsoft.Storage/storageAccounts/{accountName}/queueServices/default/queues/{queueName}",
    counted_as="drop box",
)


class DropBoxConfig(SourceConfig):
    uploaders: Members = []
    """Who may upload."""
    max_megabytes: Annotated[int, whole_number(1, 1000)] = 10
    """The largest upload."""


@resource_rule("drop-box-size", QUEUE.kind, reason="Large uploads are slow.", fix="Lower max_megabytes.")
def drop_box_size(queue):
    if int(queue.value("metadata.megabytes")) > 100:
        yield "it takes uploads of over 100 MB"


class ThroughDropBox(AccessRoute):
    id, title, phrase = "drop-box", "Drop box", "through its drop box"

    def _assignments(self):
        return self.access.assignments_where(lambda role: role.allows_data(SEND))

    def principals(self):
        return [assignment.holder for assignment in self._assignments()]

    def exposures(self, who, operation, folder):
        for assignment in self.access.held_by(who, self._assignments()):
            for queue in self.access.covered_by(assignment, QUEUE.kind):
                is_its_owners = self.access.graph.owner_of(queue) == folder.owner
                if operation == "write" and folder.layer == "raw" and folder.data_class and is_its_owners:
                    yield f"uploads to drop box {queue.name}"


def uploaders_key(zone, integration):
    return f"{zone}/drop-box/{integration}/uploaders"


class DropBoxSource(Source):
    type = "drop_box"
    title = "Drop box"
    config = DropBoxConfig
    resource_types = (QUEUE,)

    def check(self, config, location):
        if len(location.integration_name) < 3:
            yield Fault(location.path("source"), "a queue's name needs three characters", "rename the integration")

    def needs(self, config, integration):
        key, name = uploaders_key(integration.zone, integration.name), integration.names.group(integration.name, "up")
        return Needs(
            groups=(integration.group(key, name, "Uploads.", config.uploaders),),
            role_assignments=("uploading",),
            manual_steps=(f"Tell the uploaders of {integration.name} where its drop box is.",),
        )

    def build(self, zone, integrations):
        from pulumi_azure_native import storage

        from lakezone.components import PrincipalRef, assign_role

        account = zone.accounts["raw"]
        for config, owner in integrations:
            queue = storage.Queue(
                owner.model.key,
                queue_name=owner.model.name,
                account_name=account.name,
                resource_group_name=account.resource_group_name,
                metadata={"megabytes": str(config.max_megabytes)},
                opts=owner.component.child(),
            )
            group = owner.groups[uploaders_key(zone.name, owner.model.name)]
            uploaders = PrincipalRef("uploaders", group.object_id, "Group")
            assign_role(owner.model.key, zone.resource_group, queue, SENDER, uploaders, owner.component.child())
        return {"drop_boxes": [owner.model.name for _, owner in integrations]}

    def meanings(self):
        return {DropBoxConfig: {"uploaders": GRANT, "max_megabytes": WORTH_TELLING}}

    def analysis(self):
        return Analysis(
            rules=(drop_box_size,),
            access_routes=(ThroughDropBox,),
            built_in_roles={SENDER.guid: RoleDefinition.of("Storage Queue Data Message Sender", data_actions=[SEND])},
            sources=lambda graph: [(queue, SourceFacts(type=self.type)) for queue in graph.of(QUEUE.kind)],
        )


FEATURE = DropBoxSource()
