"""Keeps a delivery's rows when raw has lost it, and other files then come under its stamp.

That happens when an old window is run again after its delivery has expired. The source has only some of those files by
then, or newer ones. So unlike a delivery that is marked again while raw has it, this is no correction.
"""

from datetime import timedelta

from .publisher import DatasetIngestion

_REPORTED_FOR = timedelta(days=7)  # and no longer, since nobody can remove such files from a write-once container


def set_aside_reused_stamps(ingestion: DatasetIngestion) -> None:
    """Notes which published deliveries have left raw, and hides from this run what has since taken their place.

    Call it once the files that have merely been restored count as unchanged.
    """
    dataset, arrivals, context = ingestion.dataset, ingestion.arrivals, ingestion.context
    for name, entry in ingestion.table.state.deliveries.items():
        if dataset.stream or entry.status != "published":
            continue
        if not (raw := arrivals.raw.get(name)):
            entry.has_left_raw = True
        elif name in dataset.accept or name == arrivals.corrected or raw.listing == entry.listing:
            entry.has_left_raw = False
        elif entry.has_left_raw:
            del arrivals.raw[name]
            if context.now - raw.marked_at < _REPORTED_FOR:
                cause = (
                    f"{name} was marked again after raw had lost it, and the table keeps its earlier rows. Deliver the "
                    "new files under another stamp. Or list it in `accept`, and they take the place of those rows."
                )
                context.log.event("stray", layer="raw", cause=cause)
