import marshal

import pytest

from fence.policy import document, pack, storable
from fence.policy.extending import RECOMMENDED
from fence.policy.shapes import Located
from support.shared import CHECKOUT


def spelled_out(value):
    """With every class and every line, which `==` would pass over."""
    if isinstance(value, Located):
        return vars(value), [(key, spelled_out(item)) for key, item in value.items()]
    if isinstance(value, list):
        return [spelled_out(item) for item in value]
    if isinstance(value, frozenset):
        return frozenset(map(spelled_out, value))
    return type(value), value


def test_the_built_in_pack_comes_back_as_it_was():
    fields = pack.load(RECOMMENDED).fields
    back = storable.restored(marshal.loads(marshal.dumps(storable.stored(fields))))
    assert spelled_out(back) == spelled_out(fields)


@pytest.mark.parametrize(
    "text",
    [
        "schema: 2\nexceptions: [{rule: no-undo, path: /x, until: 2030-01-01}]",
        "schema: 2\nredact: ['acme-\\d+']",
    ],
)
def test_dates_and_regexes_are_not_stored(text):
    read = pack.parse(text.encode(), "config.yaml")
    assert not read.problems
    with pytest.raises(storable.NotStorable):
        storable.stored(read.fields)


def test_a_document_comes_back_as_it_was():
    for file in (CHECKOUT / "registry/packs").glob("*.yaml"):
        root = document.parse(file.read_bytes())
        assert repr(document._from_tuples(marshal.loads(marshal.dumps(document._as_tuples(root))))) == repr(root)
