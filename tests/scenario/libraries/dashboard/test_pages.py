"""What the pages say: causes, sample code and states; in both languages, and on a phone."""

import json
import subprocess

from playwright.sync_api import expect

import wait
from gateway import delays
from receiver import hang, hang_up, reply
from tab import MARKUP, signed_in

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True}

RUN_SAMPLE = """
const [sample, secret, headers, body] = process.argv.slice(1);
const { verify } = await import(`data:text/javascript,${encodeURIComponent(sample)}`);
const accepts = (text) => verify(secret, JSON.parse(headers), Buffer.from(text));
console.log(JSON.stringify([body, `${body} `].map(accepts)));
"""


def test_each_cause_of_failure_is_put_in_plain_words_in_both_languages(
    serve, memory_queue, open_tab, receive, authority
):
    patience = {"plugin": "schedule", "delays": []}
    hasty = {"signer": {"plugin": "standard-webhooks"}, "retry": patience, "timeout": "1500ms"}
    api = serve(memory_queue, settings={**delays(), "profiles.hasty": hasty}).api
    app = api.app()
    causes = {
        receive(identity=authority.issue(days=-1)).url: (
            "Certificate expired",
            "Certificado expirado",
        ),
        receive(identity=authority.issue(["other.test"])).url: (
            "Certificate is not for 127.0.0.1",
            "O certificado não é de 127.0.0.1",
        ),
        receive(listening=False).url: ("Connection refused", "Conexão recusada"),
        receive().at("nowhere.test"): ("Host not found: nowhere.test", "Host não encontrado"),
        receive(hang_up).url: ("Connection closed before", "Conexão fechada antes"),
        receive(b"hello\r\n\r\n").url: ("The reply was not valid HTTP", "não era HTTP válido"),
        receive(reply(301, headers={"Location": "/new"})).url: (
            "Redirects are not followed",
            "Redirecionamentos não são seguidos",
        ),
    }
    for url in causes:
        app.endpoint(url)
    silent = receive(hang).url
    app.endpoint(silent, profile="hasty")
    causes[silent] = "Timed out after 1.5 s", "Tempo esgotado após 1,5 s"
    message = app.publish()
    app.settled(message)
    tab = open_tab(signed_in(api), locale="pt-BR")
    tab.visit(f"#{app.path}/msg/{message}")

    def check(language):
        for url, words in causes.items():
            expect(tab.page.locator(".destination", has_text=url)).to_contain_text(words[language])

    check(1)
    expect(tab.page.locator("html")).to_have_attribute("lang", "pt-BR")
    tab.field("Idioma").select_option("English")
    check(0)


def test_the_sample_code_verifies_what_each_profile_sends(serve, memory_queue, open_tab, receive):
    files = ["hookgate", "a55", "schemes/stripe", "schemes/slack", "schemes/shopify"]
    api = serve(memory_queue, *files).api
    tab = open_tab(signed_in(api))

    for profile in api.list("/profile"):
        receiver = receive()
        app = api.app(profile=profile["name"], webhookUrl=receiver.url)
        rotation = {"gracePeriodSeconds": 3600}
        api.call("POST", f"{app.path}/endpoint/default/secret/rotate", rotation, expect=200)
        keys = api.get(f"{app.path}/endpoint/default/secret")["keys"]
        secret = [key["key"] for key in keys if key["signs"]][-1]
        app.publish('{"city": "São Paulo"}'.encode())
        [request] = receiver.received()
        headers = {name.lower(): value for name, value in request.headers}

        tab.visit(f"#{app.path}/endpoint/default/signing")
        sample = tab.page.get_by_role("region", name="verify.mjs").text_content()
        arguments = [sample, secret, json.dumps(headers), request.body]
        command = ["node", "--input-type=module", "--eval", RUN_SAMPLE, *arguments]
        assert json.loads(subprocess.check_output(command)) == [True, False], sample

        tab.press("Python")
        sample, module = tab.page.get_by_role("region", name="verify.py").text_content(), {}
        exec(sample, module)
        assert module["verify"](secret, headers, request.body), sample
        assert not module["verify"](secret, headers, request.body + b" "), sample
        assert not module["verify"](secret, {}, request.body), sample


def test_every_page_fits_a_phone_in_portuguese_and_names_its_controls(
    serve, memory_queue, open_tab, receive
):
    api = serve(memory_queue, "a55", "schemes/rfc9421", settings=delays("1s", profile="a55")).api
    long = "x" * 200
    app = api.app(name=MARKUP + long, profile="a55", metadata={MARKUP: long})
    url = receive(reply(500, long.encode())).at("127.0.0.1", f"/{long}")
    endpoint = f"{app.path}/endpoint/{app.endpoint(url, description=MARKUP + long)}"
    other = app.endpoint(url, profile="rfc9421", eventTypes=[long], paused=True)
    message = app.publish(eventType=long, eventId=long)
    wait.until(lambda: api.list("/overview/trouble"), "the endpoint to count as failing")
    pages = {
        "/app": MARKUP,
        "/": "Respondeu com HTTP 500",
        f"{app.path}/endpoints": "URL padrão",
        f"{app.path}/new-endpoint": "pix.received",
        f"{app.path}/deliveries?period=custom": "Falhou",
        f"{app.path}/messages": long,
        f"{app.path}/settings": "Metadados",
        f"{app.path}/msg/{message}": "Não haverá novas tentativas",
        f"{endpoint}/deliveries": "Entregues nos últimos 7 dias",
        f"{endpoint}/signing": "X-Webhook-Signature: sha256={signature}",
        f"{endpoint}/settings": "Cabeçalhos",
        f"{app.path}/endpoint/{other}/signing": "Verifique com Ed25519",
        "/event-type": "boleto.paid",
        "/event-type/boleto.paid": "Payload de exemplo",
        "/rejected": "Nada foi rejeitado",
        "/profiles": "Até 2 tentativas",
        "/plugins": "memory",
        "/search?q=<b>nobody": "Nada encontrado para “<b>nobody”",
    }
    tab = open_tab(signed_in(api), locale="pt-BR", color_scheme="dark", **PHONE)

    for address, text in pages.items():
        tab.visit(f"#{address}")
        tab.shows(text)
        assert tab.page.evaluate("document.documentElement.scrollWidth") == 360, address
        nameless = tab.page.evaluate(
            """[...document.querySelectorAll('a, button, input, select, textarea')]
                .filter((one) => !(one.ariaLabel || one.labels?.length || one.innerText))
                .filter((one) => one.checkVisibility())
                .map((one) => one.outerHTML)"""
        )
        assert nameless == [], address

    expect(tab.page.locator("aside nav")).to_be_hidden()
    tab.press("Menu")
    tab.follow("Visão geral", "aside")
    tab.page.get_by_role("group", name="Falhas").focus()
    tab.page.keyboard.press("ArrowLeft")
    expect(tab.page.locator(".tip:visible")).to_contain_text("Com falha")


def test_a_wrong_token_a_slow_reply_and_a_gateway_that_is_away_each_show(
    serve, memory_queue, open_tab
):
    api = serve(memory_queue).api
    app = api.app()
    tab = open_tab(f"{api.url}/#/app")
    tab.expected_refusals = {"401", "ERR_CONNECTION_REFUSED"}

    tab.fill({"API token": "wrong"})
    tab.press("Continue")
    tab.shows("This token is wrong")
    tab.fill({"API token": api.token})
    tab.press("Continue")
    tab.has_rows("Merchant")

    held = []
    tab.page.route("**/delivery?*", lambda route: held.append(route), times=1)
    tab.page.evaluate("(address) => location.hash = address", f"#{app.path}/deliveries")
    expect(tab.page.get_by_role("progressbar", name="Loading")).to_be_visible()
    wait.until(lambda: tab.page.title() and held, "the request")
    held[0].continue_()
    tab.shows("No deliveries yet")

    tab.page.route("**/api/**", lambda route: route.abort("connectionrefused"))
    tab.shows("This may be out of date")
    tab.visit("#/plugins")
    tab.shows("The gateway cannot be reached")
    tab.page.unroute("**/api/**")
    tab.press("Try again")
    tab.shows("standard-webhooks")
