from pathlib import Path

import pytest

import rulebridge.bridge.clients

COMMON = Path(rulebridge.bridge.clients.__file__).parent / "common"
LOAD = """async () => {
    for (const name of ["client", "commands", "diagnosis", "link"]) Object.assign(window, await import(`/${name}.js`));
}"""


@pytest.fixture
def open_page(browser):
    """A page with the shared client's exports as globals. Its files come from disk, whatever its origin."""
    context = browser.new_context()

    def open_at(origin="http://localhost:30000"):
        page = context.new_page()
        page.route(f"{origin}/", lambda route: route.fulfill(content_type="text/html", body="<title>page</title>"))
        page.route(f"{origin}/*.js", lambda route: route.fulfill(path=COMMON / route.request.url.rpartition("/")[2]))
        page.goto(origin)
        page.evaluate(LOAD)
        return page

    yield open_at
    context.close()


@pytest.fixture
def bridge(serve, tmp_path):
    (tmp_path / "tiny.rules").write_text("game tiny\ncharacter:\n    stat Luck\n")
    return serve("--rules", tmp_path / "tiny.rules")
