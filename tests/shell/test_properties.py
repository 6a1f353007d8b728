import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fence.programs import catalogue

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

# program, flags, operands
HARMFUL = st.sampled_from(
    [
        ("rm", ["-r", "-f", "-v"], ["/etc"]),
        ("rm", ["--recursive", "--force"], ["src", "build"]),
        ("git reset", ["--hard", "-q"], ["HEAD"]),
        ("git clean", ["-f", "-d", "-x"], []),
        ("git push", ["--force", "-u"], ["origin", "main"]),
        ("chmod", ["-R", "-v"], ["777", "/usr"]),
        ("dd", [], ["if=/dev/zero", "of=/dev/sda"]),
        ("cat", ["-n"], [".env"]),
        ("docker compose down", ["-v", "--remove-orphans"], []),
        ("terraform destroy", ["-auto-approve", "-no-color"], []),
    ]
)
WRAPPERS = [
    *(
        lambda c, w=w: f"{w} sh -c {shlex.quote(c)}"
        for w in (
            "",
            "sudo -u root",
            "env A=1",
            "nohup",
            "nice -n 5",
            "timeout 5",
            "command",
            "exec",
            "time",
            "busybox",
            "xargs",
            "uv run",
            "poetry run",
        )
    ),
    lambda c: f"eval {shlex.quote(c)}",
    lambda c: f"echo {shlex.quote(c)} | bash",
    lambda c: f"bash <<< {shlex.quote(c)}",
    lambda c: f"( {c} )",
    lambda c: f"{{ {c}; }}",
    lambda c: f"x=$( {c} ); echo $x",
    lambda c: f"if foo; then {c}; fi",
    lambda c: f"for i in 1; do {c}; done",
    lambda c: f"foo && {c}",
    lambda c: f"watch {shlex.quote(c)}",
    lambda c: f"python3 -c {shlex.quote(f'import os; os.system({c!r})')}",
]
QUOTINGS = [
    str,
    "'{}'".format,
    '"{}"'.format,
    "$'{}'".format,
    lambda word: f"{word[0]}''{word[1:]}",
    lambda word: f"\\{word}",
]


def plain(parts):
    return " ".join([parts[0], *parts[1], *parts[2]])


def assert_no_weaker(world, parts, command):
    original, changed = world.check(plain(parts)), world.check(command)
    assert original.decision.stops
    assert changed.decision.severity >= original.decision.severity
    assert original.rule in {finding.rule for finding in changed.findings}


@seeded
@given(HARMFUL, st.lists(st.sampled_from(WRAPPERS), min_size=1, max_size=3))
def test_wrapping_never_weakens(world, parts, wrappers):
    command = plain(parts)
    for wrap in wrappers:
        command = wrap(command)
    assert_no_weaker(world, parts, command)


@seeded
@given(HARMFUL, st.data())
def test_requoting_and_reordering_never_weaken(world, parts, data):
    program, flags, words = parts[0], parts[1], list(parts[2])
    for flag in flags:
        words.insert(data.draw(st.integers(0, len(words))), flag)
    assert_no_weaker(
        world, parts, " ".join(data.draw(st.sampled_from(QUOTINGS))(word) for word in (*program.split(), *words))
    )


@seeded
@given(
    HARMFUL,
    st.sampled_from(WRAPPERS),
    st.sampled_from(["echo {}", "git commit -m {}", "grep -rn {} docs", "x={}", "cat > /tmp/a <<'END'\n{}\nEND"]),
)
def test_quoted_text_is_silent(world, parts, wrap, template):
    assert world.rule(template.format(shlex.quote(wrap(plain(parts))))) is None


SYNTAX = r"""; & && || | ( ) { } $( ` ' " \ ${ $(( )) [[ ]] < > >> << <<< <( EOF if then fi for in do done case esac ;; while f() x= x=( $x ${x: ${x% ${x/ ~ * ? [ ] {a,b} .. / # ! - -- rm cd echo""".split()


@settings(seeded, max_examples=1500)
@given(st.lists(st.sampled_from([*SYNTAX, " ", " ", " ", "\n"]) | st.text(max_size=2), max_size=25).map("".join))
def test_no_text_crashes_the_analyzer(world, text):
    assert world.check(text).failures == ()


NAMES = sorted(catalogue.names())
GIT = "reset checkout switch restore clean rm mv add commit stash branch push worktree submodule apply gc reflog update-ref diff ls-files"
WORDS = """-f -r -rf -c -e -i -d -D -n -o -x -I -C -s --hard --force -- - '' . / ~ * {} ';' '(' ')' ! src .env a=b a:b $X $X/a $(foo)
*.py 1 -1 run exec delete drop remove -exec -delete -name install @.env http://[ ² 'a b' $(ls) $(find) $(cat .env)""".split(
    "\n"
)


@pytest.mark.parametrize("names", [NAMES, [f"git {verb}" for verb in GIT.split()]], ids=["programs", "git"])
def test_no_arguments_crash_a_program(world, names):
    @settings(seeded, max_examples=2500 if len(names) > 100 else 400)
    @given(
        st.sampled_from(names),
        st.lists(st.sampled_from(shlex.split(" ".join(WORDS), posix=False)), max_size=5),
        st.sampled_from(["{}", "cat .env | {} | sh", "cd $X; {}", "ssh h {}"]),
    )
    def check(name, words, template):
        assert world.check(template.format(" ".join([name, *words]))).failures == ()

    check()
