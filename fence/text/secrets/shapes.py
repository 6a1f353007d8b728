"""What is a secret by its shape alone: a provider's token, a private key, a password in a URL."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fence.system.regexes import compiled
from fence.text.secrets import values
from fence.text.secrets.found import PRIVATE_KEY, URL_PASSWORD, Found, Text


class Shape(NamedTuple):
    kind: str
    starts: tuple[str, ...]
    rest: str
    """A regex for what follows."""


_ALNUM = "[A-Za-z0-9]"
# Where two start alike, the narrower one comes first.
SHAPES = (
    Shape("github-token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _ALNUM + "{30,}"),
    Shape("github-token", ("github_pat_",), r"\w{40,}"),
    Shape("gitlab-token", ("glpat-", "gldt-", "glrt-"), r"[\w-]{20,}(?:\.\w{2}\.\w{9})?"),
    Shape("anthropic-key", ("sk-ant-",), r"[\w-]{32,}"),
    Shape("openrouter-key", ("sk-or-",), r"[\w-]{32,}"),
    Shape("openai-key", ("sk-proj-", "sk-svcacct-", "sk-admin-"), r"[\w-]{32,}"),
    Shape("api-key", ("sk-",), _ALNUM + "{32,}"),
    Shape("stripe-key", ("sk_live_", "sk_test_", "rk_live_", "rk_test_"), _ALNUM + "{20,}"),
    Shape("stripe-webhook-secret", ("whsec_",), "[A-Za-z0-9+/]{24,}={0,2}"),
    Shape("slack-token", ("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xapp-"), r"\d[\w-]{24,}"),
    Shape("slack-webhook", ("hooks.slack.com/services/",), r"T\w+/B\w+/\w{20,}"),
    Shape("discord-webhook", ("discord.com/api/webhooks/",), r"\d{15,22}/[\w-]{60,}"),
    Shape("aws-key-id", ("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    Shape("google-key", ("AIza",), r"[\w-]{35}"),
    Shape("google-token", ("ya29.",), r"[\w.-]{40,}"),
    Shape("google-client-secret", ("GOCSPX-",), r"[\w-]{28}"),
    Shape("npm-token", ("npm_",), _ALNUM + "{36,}"),
    Shape("pypi-token", ("pypi-",), r"Ag[\w-]{50,}"),
    Shape("huggingface-token", ("hf_",), _ALNUM + "{34,}"),
    Shape("sendgrid-key", ("SG.",), r"[\w-]{20,}\.[\w-]{36,}"),
    Shape("groq-key", ("gsk_",), _ALNUM + "{48,}"),
    Shape("xai-key", ("xai-",), _ALNUM + "{60,}"),
    Shape("digitalocean-token", ("dop_v1_", "doo_v1_"), "[0-9a-f]{64}"),
    Shape("docker-token", ("dckr_pat_",), r"[\w-]{24,}"),
    Shape("shopify-token", ("shpat_", "shpss_", "shpca_"), "[0-9a-fA-F]{32}"),
    Shape("supabase-key", ("sbp_", "sb_secret_"), r"[\w-]{30,}"),
    Shape("linear-key", ("lin_api_",), _ALNUM + "{40}"),
    Shape("notion-token", ("ntn_",), _ALNUM + "{40,}"),
    Shape("atlassian-token", ("ATATT3",), r"[\w=-]{100,}"),
    Shape("vault-token", ("hvs.",), r"[\w-]{24,}"),
    Shape("sentry-token", ("sntrys_", "sntryu_"), r"[\w+/=]{50,}"),
    Shape("doppler-token", ("dp.pt.", "dp.st."), r"[\w.]{40,}"),
    Shape("tailscale-key", ("tskey-",), r"[a-z]+-\w{10,}-\w{20,}"),
    Shape(PRIVATE_KEY, ("AGE-SECRET-KEY-1",), "[A-Z0-9]{58}"),
    Shape("jwt", ("eyJ",), r"[\w-]{10,2000}+\.eyJ[\w-]{10,20000}+\.[\w-]{40,}"),
)
# Where a secret must not stay even if it is cut short or garbled, this much after a known start will do.
_ANY_REST = compiled(r"(?=[\w./-]{0,40}\d)[\w./-]{14,}")
_STARTS = [(start, shape) for shape in SHAPES for start in shape.starts]
_ANY_START = "(?:" + "|".join(re.escape(start) for start, _ in _STARTS) + r")[\w./+-]{8}"

_KEY_HEADER = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_WHOLE_KEY = compiled(
    _KEY_HEADER + r"(?=[^\"'`]{0,200}?[A-Za-z0-9+/]{16}|[\s\w+/=\\]{1,200}-----END)"
    r"(?:[\w\s+/=:,]|\\[nr]|-(?!----))*+(?:-----END [A-Z ]{0,50}-----)?"
)
# A viewer may put a number or a file's name before each line, and JSON escapes the line breaks.
_LINE_OF_A_KEY = compiled(r"(?<!\\)[A-Za-z0-9+/]{40,}+={0,2}")
_BREAK = r"(?:\\r|\r)?(?:\\n|\n)"
_REST_OF_A_KEY = compiled(rf"{_BREAK}[^\n\\]{{0,200}}?([A-Za-z0-9+/]{{4,39}}={{0,2}}){_BREAK}[^\n]{{0,200}}?-----END")
_LONGEST_GAP_IN_A_KEY = 300
_URL = compiled(r"://([^\s/:@]{0,200}):([^\s/\"'`;|]{1,500})@([\w.-]*)")
_HOSTS_OF_EXAMPLES = compiled(r"localhost|127\.0\.0\.1|(?:.*\.)?(?:example(?:\.\w+)?|test|invalid)|host(?:name)?")
_SHORTEST_PASSWORD = 6
_CHARACTERS_OF_A_SAMPLE = 36


def tokens(text: Text, *, in_doubt: bool) -> Iterator[Found]:
    if text.is_short and not any(start in text.text for start, _ in _STARTS):
        return
    done = 0
    for at in text.places_of(_ANY_START):
        if at >= done and (found := _token_at(text.text, at, in_doubt=in_doubt)):
            done = found.end
            if in_doubt or _is_issued(text.text[found.start : found.end]):
                yield found


def _token_at(text: str, at: int, *, in_doubt: bool) -> Found | None:
    if not _starts_a_word(text, at):
        return None
    for start, shape in _STARTS:
        if text.startswith(start, at):
            rest = compiled(shape.rest).match(text, at + len(start))
            if rest is None and in_doubt:
                rest = _ANY_REST.match(text, at + len(start))
            if rest:
                return Found(at, rest.end(), shape.kind, shape.kind)
    return None


def _starts_a_word(text: str, at: int) -> bool:
    """It may follow an escaped line break, a colour, or an encoded character in a URL."""
    if at == 0 or not (text[at - 1].isalnum() or text[at - 1] in "_-"):
        return True
    before = text[max(at - 12, 0) : at]
    return compiled(r"(?:\\[nrt]|\[[\d;]*m|%[0-9A-F]{2}|(?:\A|\n)-)\Z").search(before) is not None


def _is_issued(token: str) -> bool:
    return not values.is_placeholder(token) and values.looks_random(token[-_CHARACTERS_OF_A_SAMPLE:])


def whole_private_keys(text: Text) -> Iterator[Found]:
    if "PRIVATE KEY" in text.text:
        for key in _WHOLE_KEY.finditer(text.text):
            yield Found(key.start(), key.end(), PRIVATE_KEY, PRIVATE_KEY)


def lines_of_private_keys(text: Text) -> Iterator[Found]:
    """Each line by itself, so that the lines around it keep their numbers."""
    if "PRIVATE KEY" not in text.text:
        return
    at = 0
    while header := compiled(_KEY_HEADER).search(text.text, at):
        at = header.end()
        while (line := _next_line_of_a_key(text.text, at)) and not values.is_placeholder(line[0][:8]):
            yield Found(line.start(), line.end(), PRIVATE_KEY, PRIVATE_KEY)
            at = line.end()
        last = _REST_OF_A_KEY.match(text.text, at)
        if last and at > header.end():
            yield Found(last.start(1), last.end(1), PRIVATE_KEY, PRIVATE_KEY)


def _next_line_of_a_key(text: str, at: int) -> re.Match[str] | None:
    near = _LINE_OF_A_KEY.search(text, at, at + _LONGEST_GAP_IN_A_KEY)
    if near is None or "-----" in text[at : near.start()]:
        return None
    return _LINE_OF_A_KEY.match(text, near.start())


def url_passwords(text: Text, *, in_doubt: bool) -> Iterator[Found]:
    if "@" not in text.text:
        return
    for url in _URL.finditer(text.text):
        user, password, host = url.groups()
        if password.startswith(("$", "<", "{", "%", "*", "[")):
            continue
        if in_doubt or _is_a_real_password(user, password, host):
            yield Found(url.start(2), url.end(2), URL_PASSWORD, URL_PASSWORD)


def _is_a_real_password(user: str, password: str, host: str) -> bool:
    if len(password) < _SHORTEST_PASSWORD or password == user or values.is_made_up(password):
        return False
    if not compiled(r"[\w.%+-]*").fullmatch(user) or "\\" in password:
        return False
    if not values.is_distinctive(password) or values.is_typed_by_hand(password):
        return False
    is_an_example = _HOSTS_OF_EXAMPLES.fullmatch(host) is not None
    return values.looks_random(password) or (values.has_letters_and_digits(password) and not is_an_example)
