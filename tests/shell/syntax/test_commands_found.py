"""Every command that would run is found, and text is not a command."""

import pytest

from fence.shell.syntax import with_bashlex, with_tree_sitter
from fence.shell.syntax.outline import Rejected
from fence.shell.syntax.scanner import parse
from support.world import CATASTROPHE

RUNS = """
true; X
true && X
false || X
true | X
true |& X
X &
! X
(X)
((X) )
{ X; }
{ X; } > /tmp/log 2>&1
time X
time (X)
f() { X; }; f
function f { X; }; f
f() ( X ); f
if true; then X; fi
if X; then :; fi
if foo; then :; elif bar; then X; else :; fi
if [ -f missing ]; then X; fi
while foo; do X; done
until foo; do X; done
for i in 1 2; do X; done
for ((i = 0; i < 2; i++)); do X; done
select i in a; do X; done
case $unknown in a) :;; (b|c) X;; esac
echo $(case $unknown in a) X;; esac)
echo $(X)
echo "$(X)"
echo `X`
echo "a `X` b"
echo $(true && X)
echo ${unset:-$(X)}
echo $((1 + $(X)))
[[ -n $(X) && a < b ]]
list=(a $(X))
A=$(X)
cat <(X)
tee >(X)
echo > "$(X)"
cat <<< "$(X)"
exit 0; X
coproc X
trap 'X' EXIT
""".strip().splitlines()
RUNS += [
    "cat <<EOF\n  $(X)\nEOF",
    "cat <<EOF\n`X`\nEOF",
    "cat <<-EOF\n\ttext\n\tEOF\nX",
    "cat <<A <<'B'; X\na\nA\nb\nB",
    "cat <<'EOF' 2>&1 | cat\nit's\nEOF\nX",
    "echo \"$(cat <<'EOF'\n) \" '\nEOF\n)\"; X",
    "a | b | c\nX 2>/dev/null",
    "case a in a) :;; esac; a | b | c\nX 2>/dev/null",
    "echo a \\\n b # it's\nX",
    "echo $(\n  true\n  X\n)",
    "X\nif then fi (",
    "X\necho 'never closed",
    "true\r\nX;\r\n",
    "true\n" * 500 + "X",
]

TEXT = [
    "echo 'X'",
    'echo "X"',
    "echo X",
    "echo '$(X)'",
    'echo "\\$(X)"',
    "echo $'a\\'; X'",
    "# X",
    "true # ; X",
    "echo a\\; X",
    "cat <<'EOF'\n$(X)\nEOF",
    'cat <<"EOF"\n`X`\nEOF',
    "cat <<\\EOF\n$(X)\nEOF",
    "cat <<EOF\nX\n\\$(X)\nEOF",
    "cat <<EOF\n EOF\nX\nEOF",
    "git commit -m \"$(cat <<'EOF'\nX\nEOF\n)\"",
    "list=(X)",
    "for word in X; do echo $word; done",
    "never_called() { X; }",
]


@pytest.mark.parametrize("template", RUNS)
def test_a_command_is_found(world, template):
    assert world.rule(template.replace("XIT", "\0").replace("X", "rm -rf ~").replace("\0", "XIT")) == CATASTROPHE


@pytest.mark.parametrize("template", TEXT)
def test_text_is_not_a_command(world, template):
    assert world.rule(template.replace("X", "rm -rf ~")) is None


@pytest.mark.parametrize(
    "command", ["rm -rf dist 2>/dev/null ~/", "2>&1 rm -rf ~", "r'm' -\"rf\" ~", "\\rm -rf ~", "$'\\x72m' -rf ~"]
)
def test_words_are_read_as_bash_reads_them(world, command):
    assert world.rule(command) == CATASTROPHE


@pytest.mark.parametrize(
    "text",
    [
        "a && ! b | c || d & e",
        "if a; then b; elif c; then d; else e; fi > f",
        "for x in a b; do c; done; while a; do b; done < f",
        "f() { a; (b; c) 2>&1 | d; }",
    ],
)
def test_both_parsers_give_one_tree(monkeypatch, text):
    def shape(node):
        if hasattr(node, "operator") and not isinstance(node, tuple):
            return node.operator, node.word
        return (type(node).__name__, [shape(part) for part in node]) if isinstance(node, tuple | list) else node

    def reject(_):
        raise Rejected

    with monkeypatch.context() as patch:
        patch.setattr(with_tree_sitter, "lower", None)
        first = parse(text)
    monkeypatch.setattr(with_bashlex, "lower", reject)
    assert shape(parse(text)) == shape(first)
