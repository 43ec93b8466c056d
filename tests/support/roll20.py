"""Real Chromium with the exported extension. Every request for Roll20 is answered by the stand-in page."""

import json
import time
from email.utils import formatdate
from pathlib import Path
from urllib.parse import quote, urlsplit

from playwright.sync_api import expect

STANDIN = Path(__file__).parent.parent / "bridge/clients/roll20"
POLICY = "default-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'"
OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE = 20_000


class GmBrowser:
    def __init__(self, driver, options, extension, profile):
        arguments = [f"--disable-extensions-except={extension}", f"--load-extension={extension}", *OFFLINE]
        self.context = driver.chromium.launch_persistent_context(profile, args=arguments, **options)
        self.context.set_default_timeout(PATIENCE)
        self.context.route("https://**/*", self._serve)
        worker = (self.context.service_workers or [self.context.wait_for_event("serviceworker")])[0]
        self.popup = self.context.new_page()
        self.popup.goto(worker.url.replace("worker.js", "popup.html"))
        # How far Roll20's clock is ahead of this computer's, in milliseconds.
        self.skew, self.tells_time = 0, True
        self.seats, self.games = [], 0

    def _serve(self, route):
        path = urlsplit(route.request.url).path
        headers = {"Date": formatdate(time.time() + self.skew / 1000, usegmt=True)} if self.tells_time else {}
        if path == "/robots.txt":
            route.fulfill(body="", headers=headers)
        else:
            name = "standin.js" if path == "/standin.js" else "standin.html"
            route.fulfill(path=STANDIN / name, headers={"Content-Security-Policy": POLICY})

    def pair(self, link, expected="Playing"):
        self.popup.fill("#link", link)
        self.popup.click("text=Pair")
        expect(self.popup.locator("#bridge")).to_contain_text(expected, timeout=PATIENCE)

    def sit(self, user="Gem", path="/editor/", **options):
        """Gem is the GM. A player's page has a path that the extension does not match, as if it were not installed."""
        options = {"user": user, "game": f"Night Watch {self.games}", "skew": self.skew} | options
        seat = Seat(self.context.new_page())
        self.seats.append(seat)
        seat.page.goto(
            f"https://app.roll20.net{path if user == 'Gem' else '/player'}?options={quote(json.dumps(options))}"
        )
        seat.until("window.standin?.ready")
        if user == "Gem":
            expect(self.popup.locator("#game")).to_contain_text(options["game"], timeout=PATIENCE)
        return seat

    def leave(self):
        """Closes the game. Nothing in it may have come alive or thrown."""
        seats, self.seats, self.skew, self.tells_time = self.seats, [], 0, True
        self.games += 1
        faults = [each for seat in seats for each in seat.errors + seat.page.evaluate("standin.alive")]
        for seat in seats:
            seat.page.close()
        self.popup.evaluate("chrome.storage.local.clear()")
        assert not faults


class Seat:
    def __init__(self, page):
        self.page, self.errors = page, []
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def until(self, condition):
        # The page's policy forbids the eval that wait_for_function needs.
        deadline = time.monotonic() + PATIENCE / 1000
        while not self.page.evaluate(condition):
            assert time.monotonic() < deadline, f"{condition}\n{self.page.inner_text('body')}"
            self.page.wait_for_timeout(20)

    def macro(self, text, selected=None, target=None, answer=None):
        """Macro buttons do not go through the chat box."""
        self.page.evaluate(
            "([text, rest]) => Object.assign(standin, rest).say(text)",
            [text, {"selected": selected, "target": target, "answer": answer}],
        )

    def type(self, text):
        self.page.fill("textarea", text)
        self.page.press("textarea", "Enter")

    def card(self, text):
        """Waits for a card with this text, and gives the last."""
        return self._shown(".sheet-rolltemplate-default", text)

    def note(self, text):
        return self._shown(".rulebridge-note", text)

    def _shown(self, selector, text):
        found = self.page.locator(selector, has_text=text).last
        expect(found, f"{text!r} was not shown").to_be_attached(timeout=PATIENCE)
        return found

    @property
    def wire(self):
        return self.page.evaluate("standin.wire()")

    @property
    def cards_sent(self):
        return [each["content"] for each in self.wire if "&{template" in each["content"]]


def words(card):
    return " ".join(card.inner_text().replace("\u200b", "").split())


def press(card, label):
    card.get_by_text(label, exact=True).click()
