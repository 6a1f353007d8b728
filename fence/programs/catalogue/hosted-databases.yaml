# Hosted databases

- names: [bq, turso]
  code: resources.destroy
