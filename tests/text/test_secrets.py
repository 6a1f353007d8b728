"""What counts as a secret. A mask, the log and a rule's redaction all agree on it."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fence.text.redaction import redact, scrub
from fence.text.secrets import finding, masks
from support.secrets import HEX, KEY_LINES, LETTERS_AND_DIGITS, PRIVATE_KEY, TOKEN, issued

UUID = f"{HEX[:8]}-{HEX[8:12]}-{HEX[12:16]}-{HEX[16:20]}-{HEX[20:]}"
UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"


def masked(text):
    return masks.replaced(text, finding.find(text))


@pytest.mark.parametrize(
    ("form", "secret", "name"),
    [
        ("token is %s.", TOKEN, "github-token"),
        ("-%s", TOKEN, "github-token"),
        ('{"out":"a\\n%s"}', TOKEN, "github-token"),
        ("\x1b[31m%s\x1b[0m", TOKEN, "github-token"),
        ("İstanbul é %s", TOKEN, "github-token"),
        ("%s", "sk-ant-api03-" + issued(90), "anthropic-key"),
        ("%s", "sk-proj-" + issued(100), "openai-key"),
        ("%s", "sk_live_" + issued(24), "stripe-key"),
        ("%s", "AKIA" + issued(16, alphabet=UPPER), "aws-key-id"),
        ("%s", "AIza" + issued(35), "google-key"),
        ("%s", f"xoxb-2840173-9183746-{issued(24)}", "slack-token"),
        ("https://%s", f"hooks.slack.com/services/T04K/B07Q/{issued(24)}", "slack-webhook"),
        ("%s", f"eyJ{issued(30)}.eyJ{issued(60)}.{issued(43)}", "jwt"),
        ("postgres://app:%s@db.acme.io/shop", issued(16), "url-password"),
        ("İ AZURE_OPENAI_KEY=%s\nPORT=1", HEX, "AZURE_OPENAI_KEY"),
        ("HEROKU_API_KEY=%s", UUID, "HEROKU_API_KEY"),
        ("aws_secret_access_key = %s\n", issued(40, alphabet=LETTERS_AND_DIGITS + "/+"), "aws_secret_access_key"),
        ('{"clientSecret": "%s", "n": 1}', issued(32), "clientSecret"),
        ("db:\n  password: %s\n", "Tr0ub4dor-3xyz", "password"),
        ("12: DB_PASSWORD='%s'", "k9#Lm2$vQx", "DB_PASSWORD"),
        ("- name: API_TOKEN\n  value: %s\n", issued(24), "API_TOKEN"),
        ("<apiKey>%s</apiKey>", issued(24), "apiKey"),
        ("tool --token %s --verbose", issued(24), "token"),
        ("Authorization: Bearer %s", issued(40), "bearer-token"),
    ],
)
def test_a_secret_is_masked_by_name_and_is_in_no_record(form, secret, name):
    text = form % secret
    assert masked(text) == form % f"[FENCE-MASKED:{name}]"
    assert secret[-8:] not in redact(text) + scrub(text)


@pytest.mark.parametrize(
    "text",
    [
        f"commit {HEX}{HEX[:8]}",
        f'"integrity": "sha512-{issued(86)}=="',
        f"cache_key: {HEX}",
        f'{{"id": "{UUID}", "key": "{HEX}", "token": "{UUID}"}}',
        f"NEXT_PUBLIC_SUPABASE_ANON_KEY={issued(40)}",
        f'"nextPageToken": "{issued(40)}"',
        f"SECRET_ID={issued(20)}",
        "API_KEY=your-key-here",
        "OPENAI_API_KEY=sk-" + "x" * 48,
        "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
        "AKIAIOSFODNN7" + "EXAMPLE",
        "password: ${{ secrets.DB_PASSWORD_2024 }}",
        "token = os.environ['GITHUB_TOKEN_V2']",
        "const apiKey = base64EncodedCredentials2;",
        'password = "hunter2"',
        'token: "test-token-1234-value"',
        "api_key_file = /etc/app/key1.pem",
        "postgres://postgres:postgres@localhost/app",
        "postgres://user:password123@host/app",
        "DATABASE_URL=sqlite:///data/dev1.db",
        "task-management-system-for-teams-and-projects-2024",
        'if line.startswith("-----BEGIN PRIVATE KEY-----"):\n    return parse_the_whole_key(line)',
    ],
)
def test_what_only_resembles_one_is_left_alone(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    "shown",
    [
        lambda key: key,
        lambda key: key.replace("\n", "\r\n"),
        json.dumps,
        lambda key: "\n".join(f"{number}: {line}" for number, line in enumerate(key.splitlines())),
        lambda key: re.sub("(?m)^", "+", key),
    ],
)
def test_a_private_key_goes_and_its_lines_stay(shown):
    text = f"before\n{shown(PRIVATE_KEY)}\nafter {issued(50)}\n"
    result = masked(text)
    assert not any(line[1:] in result for line in KEY_LINES)
    assert result.count("\n") == text.count("\n") and issued(50) in result and "END RSA" in result


@pytest.mark.parametrize("form", ["ghp_%s", "SERVICE_API_KEY=%s"])
@pytest.mark.parametrize("alphabet", [LETTERS_AND_DIGITS, "0123456789abcdef"])
def test_hardly_any_random_value_passes_for_a_word(form, alphabet):
    missed = [seed for seed in range(2000) if not finding.find(form % issued(36, seed, alphabet))]
    assert len(missed) <= 6


PIECES = [TOKEN, PRIVATE_KEY, f"API_KEY={HEX}", "password", "://", "@", "\n", "=", '"', " ", "ß", "İ", "\ud800", "\\n"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_all_but_the_secrets_is_unchanged(text):
    kept = re.split(r"\[FENCE-MASKED:[\w.-]+\]", masked(text))
    assert re.fullmatch(".+?".join(map(re.escape, kept)), text, re.DOTALL)
