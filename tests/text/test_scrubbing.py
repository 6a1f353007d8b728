"""Text that is passed on to be used loses its secrets, and nothing else."""

import pytest

from fence.text.redaction import scrub, scrub_value

TOKEN = "ghp_" + "a1" * 18
KEY = (
    "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\n\n"
    + "MIIE+/" * 10
    + "\nabc=\n-----END RSA PRIVATE KEY-----"
)


@pytest.mark.parametrize(("form", "secret"), [
    *((form, "hunter2") for form in [
        "postgres://app:%s@db/x", '{"api_key": "%s", "n": 1}', '{"password" : "%s"}', '"{\\"password\\": \\"%s\\"}"', "API_KEY = '%s'", 'password := "%s"',
        "'password' => '%s'", 'password: str = "%s"', "<password>%s</password>", '{"name":"DB_PASSWORD", "value":"%s"}', "- name: API_TOKEN\n  value: %s\n",
        "Server=a;AccountKey=%s;b", "the password: %s was used", "?access_token=%s&page=2", "tool --password %s x", "tool --token=%s x", 'env["API_KEY"] = "%s"',
    ]),
    ("DB_PASSWORD=%s\nPORT=1", "abc(x"), ("password=%s", "hunter"), ("db:\n  password: %s\n", "hunter"), ('"A=1\\nPGPASSWORD=%s\\nB=2"', "hunter"),
    ("aws_secret_access_key = %s\n", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"), ("    client-key-data: %s", "LS0tLS1CRUdJTiBSU0EgUFJJVkFURQ=="),
    ('{"out":"a\\n%s"}', TOKEN), ("-H 'Authorization: Bearer %s' x", "abcd1234efgh"), ("Authorization: Basic %s", "dXNlcjpwYXNz"), ("Cookie: %s\nA: b", "a=1; b=2"),
    ("before\n%s\nafter", KEY), ('{"k": "%s\\n"}', KEY.replace("\n", "\\n")),
])  # fmt: skip
def test_a_secret_goes(form, secret):
    assert scrub(form % secret) == form % "[REDACTED]"


@pytest.mark.parametrize("text", [
    "token = get_token()", "def login(password: str, token: Optional[str]):", "connect(password=password, token=self.token)", "c = f(token=tok)",
    "f(\n    token=token,\n    api_key=key_2,\n)", "token=get_token()", "if token==expected:", "max_tokens=100", "TOKEN=$GITHUB_TOKEN", "secret = other", '{"secret": true}',
    '{"next_page_token":"abc123def"}', 'if line.startswith("-----BEGIN PRIVATE KEY-----"):\n    return parse_the_whole_key(line)', '"jsonwebtoken": "^9.0.0"',
    "id-token: write", "  refresh_token: refreshToken\n", "secrets: inherit", "--- PASS: TestFoo", "if not token: return None", "std::token::Kind", "PWD=/home/a", "uses bearer authentication",
    "    token: Token\n", "token: ${{ secrets.GITHUB_TOKEN }}", 'print("password: " + typed + "!")', "password = sha256(raw)", "echo cookie: a; touch b",
    "postgres://app:${PASSWORD}@db", "primary_key=True", '{"key": "PROJ-123"}', "Reset your password: click the link.",
])  # fmt: skip
def test_harmless_text_stays(text):
    assert scrub(text) == text


def test_values_go_by_their_names():
    def value(secret):
        return {
            "secret": {"value": secret},
            "env": [{"name": "API_KEY", "value": secret}, {"name": "PORT", "value": "1"}],
            "token": [secret],
            "author": "a",
            "nextPageToken": "p",
            "password": 1,
        }

    assert scrub_value(value("x")) == value("[REDACTED]")
