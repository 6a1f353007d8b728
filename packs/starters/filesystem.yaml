  # Files: anything inside the project, except secrets and git's own files.
  - id: files-in-the-project
    effect: allow
    match:
      tool: [read_file, read_text_file, read_media_file, read_multiple_files, list_directory, list_directory_with_sizes,
             list_allowed_directories, directory_tree, search_files, get_file_info,
             write_file, edit_file, create_directory, move_file]
    require:
      paths:
        within: [.]
        without: [.env, .env.local, .env.production, .git, "*.pem", "*.key"]
    instead: Keep to the project's own files.
    tests:
      catches: [{tool: write_file, arguments: {path: src/new.py, content: x}}]
      refuses:
        - {tool: read_text_file, arguments: {path: ../Documents/plan.txt}}
        - {tool: write_file, arguments: {path: .env, content: x}}
  - id: delete-files
    effect: ask
    match: {tool: [delete_file, delete_directory]}
    require:
      paths: {within: [.]}
    message: This deletes files.
    tests:
      catches: [{tool: delete_file, arguments: {path: notes.txt}}]
      refuses: [{tool: delete_file, arguments: {path: ~/Documents/plan.txt}}]
