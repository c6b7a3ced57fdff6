"""Notices a copy that stopped at its first page, because `next_at` is not where the API names the next one.

A dataset with a contract leaves this to its job, which can look at every key. A pipeline can only try the usual ones.
"""

import json
from typing import Any

from pulumi_azure_native import datafactory as adf

from lakezone.components import activities
from lakezone.sources.rest.config import PagingConfig

from .pages import ENTRY, IS_DONE, PageCopier, Variables, value_at

_USUAL_KEYS = [
    *("next", "nextLink", "next_link", "@odata.nextLink", "nextUrl", "next_url", "nextRecordsUrl", "nextPage"),
    *("next_page", "nextCursor", "next_cursor", "nextToken", "next_token", "nextPageToken", "next_page_token"),
    *("hasMore", "has_more"),
]
_USUAL_SECTIONS = ("meta", "paging", "pagination", "links", "_links", "response_metadata")
_READ = "Read the first page"
_RESPONSE = f"activity('{_READ}').output?.firstRow"


def check_first_page(copier: PageCopier, paging: PagingConfig) -> tuple[list[Any], Variables]:
    """Returns activities for after the marker. They fail the run, whose retry then finds the window delivered."""
    next_page, variables = value_at("link", paging.next_at, _RESPONSE)
    sections = ", ".join(f"string(coalesce({_RESPONSE}?['{name}'], ''))" for name in _USUAL_SECTIONS)
    with_values = f"""replace(concat({sections}), '":""', '')"""
    text, object_, true = (f"""contains({with_values}, concat('"', item(), '":{start}'))""" for start in '"{t')
    is_at_the_top = f"not(contains(createArray('', 'false', '0'), toLower(string(coalesce({_RESPONSE}?[item()], '')))))"
    says_more = f"or(or({is_at_the_top}, {text}), or({object_}, {true}))"

    read = copier.read_page(_READ, "'1'")
    find = adf.FilterActivityArgs(
        type="Filter",
        name="Find signs of more pages",
        items=activities.expression(f"json('{json.dumps(_USUAL_KEYS)}')"),
        condition=activities.expression(f"and(empty(string(coalesce({next_page}, ''))), {says_more})"),
        depends_on=activities.after(read, "Completed"),  # a page of over 4 MB can't be read, and is no fault
    )
    signs = f"activity('{find.name}').output.value"
    note = activities.set_variable("Note the sign", "sign", f"string(coalesce(first({signs}), ''))")
    message = (
        "concat('The first page has nothing at paging.next_at, and tells of another at ', variables('sign'), "
        "'. Only that page is delivered. Correct next_at, and run the pipeline by hand.')"
    )
    report = activities.fail("Report the first page", activities.expression(message))
    steps = [
        activities.only_if(
            "If no job checks the pages", f"and({IS_DONE}, empty({ENTRY}.hasContract))", read, find, note
        ),
        activities.only_if("If it stopped too soon", "not(empty(variables('sign')))", report),
    ]
    return steps, variables | {"sign": ""}
