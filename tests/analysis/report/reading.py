"""What a reader does on the page, and what they see."""

_CELLS = """table => [...table.tBodies[0].rows].map(row => [
    row.querySelector("a").ariaLabel,
    [...row.cells].map((cell, at) => [
        table.rows[0].cells[at].textContent,
        [...cell.querySelectorAll(".mark")].map(mark => mark.ariaLabel),
    ]),
])"""


def matrix(page):
    rows = page.locator(".matrix").evaluate(_CELLS)
    return {label: {who: marks for who, marks in cells if marks} for label, cells in rows}


def listed_folders(page):
    return page.locator("#access a.folder").evaluate_all("links => links.map(link => link.ariaLabel)")


def search(page, text):
    page.get_by_label("Search folders, datasets and principals").fill(text)


def choose(page, **filters):
    for key, value in filters.items():
        page.locator("#access").get_by_label(key, exact=True).select_option(value)


def start_printing(page):
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
