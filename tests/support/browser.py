"""A real browser, and what the tests do with its pages."""

import os
import shutil
from contextlib import contextmanager

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
DESKTOP = {"viewport": {"width": 1200, "height": 800}}
# A link that covers its row or cell has that as its target. One within a sentence is exempt.
_SMALL_TARGETS = """() => [...document.querySelectorAll("a, button, select, input, summary")]
  .filter((one) => one.checkVisibility({ visibilityProperty: true }) && !one.closest(".body"))
  .filter((one) => {
    const box = (one.matches(".title") ? one.offsetParent : one).getBoundingClientRect();
    return Math.min(box.width, box.height) < 43.5;
  }).map((one) => one.outerHTML)"""
expect.set_options(timeout=20_000)


@contextmanager
def chromium():
    names = os.environ.get("HACKLES_TEST_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, filter(None, names))), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("The console's tests need Chromium.")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


def problems_on(page, address):
    """A list that gets the page's errors, and its requests to any other host."""
    problems = []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Policy" in message.text and problems.append(message.text))
    page.on("request", lambda r: r.url.startswith(address) or problems.append(r.url))
    return problems


def poll(page):
    """Makes the page ask again now, as it does when its tab comes back."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def pause(page):
    """Long enough that the next press is not the second of a double one."""
    page.wait_for_timeout(700)


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def barriers(page):
    """What axe finds, targets under 44 pixels, and a page that is wider than its window."""
    found = Axe().run(page).response["violations"]
    found = [(one["id"], one["nodes"][0]["html"], one["nodes"][0]["any"]) for one in found]
    too_wide = page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]
    return found + page.evaluate(_SMALL_TARGETS) + ["too wide"] * too_wide
