"""Text that is passed on to be used loses its secrets, and nothing else."""

import pytest

from fence.redaction import scrub


@pytest.mark.parametrize(("text", "expected"), [
    ("DB_PASSWORD=hunter2\nPORT=1", "DB_PASSWORD=[REDACTED]\nPORT=1"),
    ("password: hunter2", "password: [REDACTED]"),
    ("postgres://app:hunter2@db/x", "postgres://app:[REDACTED]@db/x"),
    ('{"api_key": "hunter2", "n": 1}', '{"api_key": "[REDACTED]", "n": 1}'),
    ("API_KEY = 'hunter2'", "API_KEY = '[REDACTED]'"),
    *((code, code) for code in [
        "token = get_token()", "def login(password: str, token: Optional[str]):", "connect(password=password, token=self.token)",
        "if token==expected:", "max_tokens=100", "TOKEN=$GITHUB_TOKEN", "secret = other",
    ]),
])  # fmt: skip
def test_scrub(text, expected):
    assert scrub(text) == expected
