"""Replies that come late, or never."""

from playwright.sync_api import expect

import wait
from tab import signed_in


def hold(tab, pattern):
    """Keeps back the next such request. Returns a function that waits for it."""
    held = []
    tab.page.route(pattern, lambda route: held.append(route), times=1)
    return lambda: wait.until(lambda: tab.page.title() and held, "the request")[0]


def release(tab, route):
    """Returns once the page has had the reply, and a later one too."""
    with tab.page.expect_event("requestfinished", lambda request: request == route.request):
        route.continue_()
    tab.page.evaluate("fetch('.').then((reply) => reply.text())")


def test_a_late_search_does_not_take_the_reader_away(serve, memory_queue, open_tab):
    api = serve(memory_queue).api
    api.app(name="Aurora")
    tab = open_tab(signed_in(api))

    search = hold(tab, "**/app?search=*")
    tab.page.get_by_role("searchbox").fill("Aurora")
    tab.page.keyboard.press("Enter")
    route = search()
    tab.visit("#/plugins")
    release(tab, route)
    assert tab.page.url.endswith("#/plugins")


def test_a_late_refusal_of_the_old_link_does_not_end_the_new_one(serve, memory_queue, open_tab):
    api = serve(memory_queue).api
    old, new = api.app(name="Old"), api.app(name="New")
    tab = open_tab(signed_in(old.portal()))
    tab.expected_refusals = {"401"}

    route = hold(tab, "**/endpoint?*")()
    api.call("POST", f"/auth/app/{old.id}/expire-all", {}, expect=204)
    tab.visit(f"#key={new.portal().token}")
    release(tab, route)
    tab.follow("Deliveries", "aside")
    tab.shows("New", "aside")


def test_a_silent_gateway_shows_and_does_not_keep_anybody_signed_in(serve, memory_queue, open_tab):
    tab = open_tab(signed_in(serve(memory_queue).api.app().portal()))

    tab.page.route("**/api/**", lambda route: None)
    tab.page.evaluate("() => { AbortSignal.timeout = AbortSignal.timeout.bind(null, 100); }")
    tab.shows("This may be out of date")
    tab.press("Sign out")
    expect(tab.field("API token")).to_be_visible()
    tab.says("The gateway cannot be reached: Check your connection, and try again.")
    assert tab.page.evaluate("sessionStorage.length") == 0
