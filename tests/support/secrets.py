"""Secrets that look issued and are not. None is spelled out here, so that no scanner takes the tests for a leak."""

import random
import string

LETTERS_AND_DIGITS = string.ascii_letters + string.digits


def issued(length, seed=0, alphabet=LETTERS_AND_DIGITS):
    return "".join(random.Random(f"{seed} {length}").choices(alphabet, k=length))


TOKEN = "ghp_" + issued(36)
HEX = issued(32, alphabet="0123456789abcdef")
SHAPELESS = issued(14, seed=1)
KEY_LINES = [issued(64, seed, LETTERS_AND_DIGITS + "+/") for seed in range(3)] + [issued(10) + "=="]
PRIVATE_KEY = "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----"])
