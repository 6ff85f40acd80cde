import pytest

from bot.settings import load_settings
from bot.web.setup.form_to_manifest import AnswerError, read_answers

PUBLIC = "https://ci.example.com"
ENTERPRISE = "https://git.example.com/api/v3"


def plan(fixed_api_url=None, origin="http://localhost:8080", **form):
    return read_answers({"public_url": PUBLIC} | form, fixed_api_url=fixed_api_url, origin=origin)


@pytest.mark.parametrize(
    ("typed", "base"),
    [
        (PUBLIC, PUBLIC),
        (" HTTPS://CI.Example.com/ ", PUBLIC),
        ("ci.example.com", PUBLIC),
        ("ci.example.com:8443", f"{PUBLIC}:8443"),
        ("ci.example.com/setup", PUBLIC),
        (f"{PUBLIC}/setup?token=5fad", PUBLIC),
        (f"{PUBLIC}/healthz", PUBLIC),
        (f"{PUBLIC}:443/webhook/", PUBLIC),
        ("https://localhost.example.com", "https://localhost.example.com"),
        ("https://bücher.example", "https://xn--bcher-kva.example"),
        ("http://100.200.0.1:8080", "http://100.200.0.1:8080"),
    ],
)
def test_an_address_is_taken_as_people_type_it(typed, base):
    assert plan(public_url=typed).webhook_url == f"{base}/webhook"


@pytest.mark.parametrize(
    "host",
    [
        "localhost",
        "LOCALHOST.",
        "a.localhost",
        "127.0.0.1",
        "127.9",
        "2130706433",
        "0.0.0.0",
        "[::1]",
        "[::ffff:7f00:1]",
    ],
)
@pytest.mark.parametrize("api_url", [None, ENTERPRISE])
def test_a_loopback_address_is_refused_in_any_spelling(host, api_url):
    with pytest.raises(AnswerError, match="loopback"):
        plan(api_url, public_url=f"http://{host}:8080")


@pytest.mark.parametrize("address", ["http://192.168.1.20", "http://laptop", "http://laptop.local"])
def test_a_private_address_serves_only_an_enterprise_server(address):
    assert plan(ENTERPRISE, public_url=address).public_url == address
    with pytest.raises(AnswerError, match="private network"):
        plan(public_url=address)


@pytest.mark.parametrize(
    ("field", "typed", "reason"),
    [
        ("public_url", "", "Give the address"),
        ("public_url", "ftp://ci.example.com", "must start with"),
        ("public_url", "https:/ci.example.com", "must start with"),
        ("public_url", "https://", "must start with"),
        ("public_url", "javascript:alert(1)", "must start with"),
        ("public_url", f"{PUBLIC}:99999", "port"),
        ("public_url", "https://ci example.com", "spaces"),
        ("public_url", "https://me:secret@ci.example.com", "password"),
        ("public_url", f"{PUBLIC}/?a=1", r"no \?"),
        ("public_url", "https://ci..example.com", "host name"),
        ("public_url", 'https://"><b>.example.com', "host name"),
        ("public_url", f"{PUBLIC}/{'a' * 500}", "at most 500"),
        ("public_url", f"{PUBLIC}/bot", "confirm the path"),
        ("organisation", "Acme Inc", "letters, digits"),
        ("organisation", "../acme", "letters, digits"),
        ("enterprise_host", "git.example.com;script-src", "host name"),
    ],
)
def test_a_malformed_answer_is_refused_with_its_reason(field, typed, reason):
    with pytest.raises(AnswerError, match=reason) as raised:
        plan(**{field: typed})
    assert raised.value.field == field


@pytest.mark.parametrize(
    "typed", ["acme", " @acme ", "https://github.com/acme/", "https://github.com/orgs/acme"]
)
def test_an_organisation_has_its_own_form(typed):
    assert plan(organisation=typed).apps_url == "https://github.com/organizations/acme/settings/apps"


@pytest.mark.parametrize(
    ("fixed", "typed", "api_url", "site"),
    [
        (None, "", "https://api.github.com", "https://github.com"),
        (None, "https://github.com/", "https://api.github.com", "https://github.com"),
        (None, "git.example.com", ENTERPRISE, "https://git.example.com"),
        (None, ENTERPRISE, ENTERPRISE, "https://git.example.com"),
        (None, "acme.ghe.com", "https://api.acme.ghe.com", "https://acme.ghe.com"),
        (ENTERPRISE, "other.example.com", ENTERPRISE, "https://git.example.com"),
        ("https://api.example.com/api/v3", "", "https://api.example.com/api/v3", "https://api.example.com"),
        ("http://127.0.0.1:9000", "", "http://127.0.0.1:9000", "http://127.0.0.1:9000"),
    ],
)
def test_the_site_follows_from_the_api_address(fixed, typed, api_url, site):
    chosen = plan(fixed, enterprise_host=typed)
    assert (chosen.api_url, chosen.apps_url) == (api_url, f"{site}/settings/apps")


@pytest.mark.parametrize(
    ("origin", "base"), [("http://localhost:8080", "http://localhost:8080"), (PUBLIC, f"{PUBLIC}/bot")]
)
def test_the_browser_returns_to_where_it_was_and_webhooks_go_to_the_public_address(origin, base):
    manifest = plan(origin=origin, public_url=f"{PUBLIC}/bot/setup", behind_proxy="on").manifest({})
    assert manifest["redirect_url"] == f"{base}/setup/done"
    assert manifest["hook_attributes"] == {"url": f"{PUBLIC}/bot/webhook", "active": True}


def test_a_path_that_the_settings_give_needs_no_confirming():
    address = load_settings(
        {"LOGSCAN_PUBLIC_URL": f"{PUBLIC}/bot/setup/", "LOGSCAN_DATA_DIR": __file__}
    ).public_url
    chosen = read_answers({"public_url": address}, fixed_api_url=None, origin=PUBLIC, set_url=address)
    assert chosen.webhook_url == f"{PUBLIC}/bot/webhook"
