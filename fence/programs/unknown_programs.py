"""A program without a record. If a whole harmful command follows it, it is taken for a wrapper."""

from collections.abc import Iterator

from fence.facts import Delete, DestroyResource, DiscardWork, Fact, How, Tag, Write
from fence.programs import catalogue, plain_name
from fence.shell.call import Call

_MOST_OWN_WORDS = 12
_MOST_OWN_OPERANDS = 2
_MOST_TRIES = 3
# Many programs have a subcommand of such a name. It counts as the program only with flags, as in `rm -rf`.
_ALSO_A_VERB = frozenset(
    {"rm", "unlink", "truncate", "trash", "find", "migrate", "format", "pass", "repo", "vault", "security", "make"}
)
# What follows one of these is only talked about.
_TALKS = frozenset({"explain", "how", "help", "ask", "search", "suggest"})


def describe(call: Call) -> None:
    if "rm" in call.words and "--cached" in call.words:
        return  # Another name for git, as people have for their dotfiles
    for tried, start in enumerate(_starts(call.words)):
        if tried == _MOST_TRIES or _is_harmful(call, call.words[start:]):
            return


def _starts(words: list[str]) -> Iterator[int]:
    """Where a command may begin among the words."""
    own_operands = 0
    previous = ""
    for index, word in enumerate(words[:_MOST_OWN_WORDS]):
        if word in _TALKS and "--" not in words:
            return
        program = plain_name(word)
        is_a_name = "/" not in word or "/bin/" in word
        if is_a_name and catalogue.is_listed(program) and (previous == "--" or own_operands <= _MOST_OWN_OPERANDS):
            has_flags = any(later.startswith("-") for later in words[index + 1 : index + 3])
            if previous == "--" or has_flags or program not in _ALSO_A_VERB:
                yield index
        if not word.startswith("-") and not previous.startswith("-") and "=" not in word:
            own_operands += 1
        previous = word


def _is_harmful(call: Call, command: list[str]) -> bool:
    """Tries the command. If it destroys nothing, the guess leaves no trace."""
    facts = call.walk.facts
    known = len(facts)
    trial = Call(call.walk, call.state, call.frame._replace(stdin=call.frame.stdin and call.frame.stdin.fork()))
    trial.run(command)
    new = [facts.popitem()[0] for _ in range(len(facts) - known)]
    losses = [fact for fact in reversed(new) if _is_a_certain_loss(fact)]
    facts.update(dict.fromkeys(losses))
    return bool(losses)


def _is_a_certain_loss(fact: Fact) -> bool:
    tags = fact.stake.tags
    if isinstance(fact, Write):
        return Tag.DEVICE in tags
    if isinstance(fact, Delete) and (How.MOVE in fact.how or Tag.UNKNOWN in tags or Tag.NOTHING in tags):
        return False
    return isinstance(fact, Delete | DiscardWork | DestroyResource)
