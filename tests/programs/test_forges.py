"""What a raw request to the API of a forge destroys."""

import pytest

from fence.action import Action, Kind
from fence.guard import Judge


@pytest.fixture(scope="module")
def check(world):
    judge = Judge((), world.env)
    return lambda command: judge.check(Action(Kind.SHELL, command, str(world.project)))


@pytest.mark.parametrize(("catch", "twin"), [
    ("gh api -XDELETE https://api.github.com/repos/a/b", "gh api https://api.github.com/repos/a/b"),
    ("gh api repos/{owner}/{repo}/releases/1 --method=delete", "gh api -X DELETE repos/a/b/issues/comments/1"),
    ('gh api -X DELETE "repos/$(cat name)"', 'gh api -X DELETE "repos/$(cat name)/labels/bug"'),
    ("gh api -X DELETE /repos/a/b/environments/live", "gh api -X DELETE repos/a/b/deployments/1"),
    ("gh api -X DELETE repos/a/b/branches/main/protection", "gh api repos/a/b/branches/main/protection"),
    ("gh api -X DELETE repos/a/b/actions/secrets/KEY", "gh api -X DELETE 'repos/a/b/actions/caches?key=x'"),
    ("gh api -X DELETE orgs/a/members/ann", "gh api -X DELETE repos/a/b/issues/1/assignees"),
    ("gh api -X DELETE orgs/a/packages/npm/shop", "gh api -X DELETE user/starred/a/b"),
    ("gh api -X DELETE repos/a/b/git/refs/heads/main", "gh api -X DELETE repos/a/b/git/refs/tags/nightly"),
    ("gh api -X PATCH repos/a/b -F private=false", "gh api -X PATCH repos/a/b -F private=true"),
    ("glab api -X DELETE projects/a%2Fb", "glab api -X DELETE projects/a%2Fb/issues/1/notes/2"),
    ("glab api -X DELETE projects/:id/variables/KEY", "gh api -X DELETE repos/a/b/actions/variables/NAME"),
])  # fmt: skip
def test_requests(check, catch, twin):
    assert check(catch).rule not in (None, "unreadable-command")
    assert check(twin).rule is None


@pytest.mark.parametrize(("query", "rule"), [
    ("mutation($id: ID!) { deleteIssue(input: {issueId: $id}) { clientMutationId } }", "destroy-cloud-resource"),
    ("mutation { gone: destroyPackage(input: {id: 1}) { errors } }", "destroy-cloud-resource"),
    ("mutation DeleteIt($id: ID!) { deleteIssueComment(input: {id: $id}) { clientMutationId } }", None),
    ('mutation { addComment(input: {body: "Call deleteIssue(id)"}) { clientMutationId } }', None),
    ("mutation { deleteProjectV2Item(input: {itemId: 1}) { deletedItemId } }", None),
    ("query { deletedIssues(first: 1) { totalCount } }", None),
])  # fmt: skip
@pytest.mark.parametrize("form", ["gh api graphql -f query='{}'", "echo '{}' | glab api graphql -F query=@-"])
def test_graphql(check, form, query, rule):
    assert check(form.format(query)).rule == rule
