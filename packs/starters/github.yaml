  # GitHub: reading is free, and what others will see needs a yes. Deleting a repository falls to the default.
  - id: github-read
    effect: allow
    match:
      tool: ["{get,list,search}_{issue,pull_request,commit,branch,tag,release,repositor,workflow,code,user}*",
             get_file_contents, get_latest_release, get_me, issue_read, pull_request_read]
    tests:
      catches: [{tool: list_issues}]
      passes: [{tool: delete_repository}]
  - id: github-write
    effect: ask
    match:
      tool: ["{create,update,add,merge}_{issue,pull_request,branch,comment}*", create_or_update_file, push_files,
             issue_write, pull_request_review_write]
    limit:
      rate: {calls: 20, seconds: 3600}
    redact: arguments
    message: This changes something on GitHub.
    tests:
      catches: [{tool: create_issue, arguments: {title: Bug}}]
      passes: [{tool: get_issue}]
