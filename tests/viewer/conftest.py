import contextlib

import pytest
from viewing import build_toy

import korean_tok as kt


@pytest.fixture(scope="session")
def toy():
    return build_toy()


@pytest.fixture(scope="module")
def url(toy, small):
    """The address of a server with two tokenizers, and an analyser that cuts at spaces."""
    systems = {"toy": toy, "small": small, "words": str.split}
    with kt.view(systems, port=0, no_browser=True) as viewer:
        yield viewer.url


@pytest.fixture
def serve():
    """Start a server that ends with the test."""
    with contextlib.ExitStack() as stack:

        def start(systems, port=0, **options):
            return stack.enter_context(kt.view(systems, port=port, no_browser=True, **options))

        yield start


@pytest.fixture
def open_page(browser):
    """Open a page. The test fails if that throws, opens a dialog, or asks another host."""
    faults = []
    contexts = []

    def check_request(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(request.url)

    def open_one(address, width=1200, **settings):
        context = browser.new_context(viewport={"width": width, "height": 800}, **settings)
        contexts.append(context)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("request", check_request)
        page.goto(address)
        page.wait_for_selector("#systems dt")
        return page

    yield open_one
    for context in contexts:
        context.close()
    assert faults == []
