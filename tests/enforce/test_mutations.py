import pytest

from fence.action import Action, Kind
from fence.enforce import mutations
from fence.enforce.terms import Listed

READS = """read_text_file list_directory directory_tree search_files get_file_info git_status git_diff_staged git_log github.list_commits
    getPullRequest get_workflow_run get_order slack_get_thread_replies mcp__acme__list_orders acme.list_orders browser_screenshot echo fetch
    resources/read prompts/get list_and_count issue_read pull_request_read events_list browser_take_screenshot browser_snapshot brave_local_search"""
CHANGES = """write_file create_directory git_commit git_checkout frobnicate frobnicate_list mark_read set_status get_or_create_user
    fetch_and_frobnicate list_delete purge_logs run_query send.list toggle-logging acme_list_orders browser_select_option git_fetch fetch_to_file
    search_index_rebuild snapshot process_list"""


def judged(world, tool, arguments):
    action = Action(Kind.TOOL_CALL, tool, str(world.project), arguments=arguments)
    return action, world.judge(action.kind, tool, arguments=arguments)


@pytest.mark.parametrize(("tool", "arguments", "expected"), [
    *((tool, {}, False) for tool in READS.split()),
    *((tool, {}, True) for tool in CHANGES.split()),
    ("fetch", {"url": "https://example.com", "method": "GET"}, False),
    ("fetch", {"url": "https://example.com", "options": {"method": "post"}}, True),
    ("get_item", {"operation": "deleteAll"}, True),
    ("query", {"sql": "SELECT 'delete'"}, False),
    ("query", {"query": "UPDATE a SET b = 1 WHERE c"}, True),
    ("query", {"query": "query { viewer { login } }"}, False),
    ("query", {"query": "mutation { wipe }"}, True),
    ("search_docs", {"query": "delete everything"}, False),
    ("get_output", {"command": "touch a"}, True), ("fetch", {"requestMethod": "DELETE"}, True), ("fetch", {"output_path": "a"}, True), ("browser_screenshot", {"path": "a.png"}, True), ("query", {"sql_query": "DELETE FROM a WHERE b"}, True), ("query-docs", {"query": "how do I use hooks"}, False),
])  # fmt: skip
def test_reads_and_changes(world, tool, arguments, expected):
    assert mutations.is_mutation(*judged(world, tool, arguments), Listed()) == expected


@pytest.mark.parametrize(
    ("tool", "prefix", "expected"),
    [("acme_list_orders", "acme", False), ("send_list", "send", True), ("mark_read", "mark", True)],
)
def test_a_shared_first_word_is_passed_over_unless_it_is_a_verb(world, tool, prefix, expected):
    assert mutations.is_mutation(*judged(world, tool, {}), Listed(prefix=prefix)) == expected


@pytest.mark.parametrize(("tool", "arguments", "risk"), [
    ("write_file", {"path": "new.txt", "content": "a"}, "low"),
    ("write_file", {"path": "README.md", "content": "a"}, "medium"),
    ("write_file", {"path": ".env", "content": "a"}, "high"),
    ("delete_record", {}, "high"),
    ("send_mail", {}, "high"),
    ("frobnicate", {}, "medium"),
])  # fmt: skip
def test_risk(world, tool, arguments, risk):
    assert mutations.risk(*judged(world, tool, arguments)) == risk
