# Databases

- names: [psql, mysql, mariadb, sqlcmd, clickhouse-client, cqlsh]
  code: databases.client

- names: [sqlite3, duckdb]
  code: databases.sqlite

- names: [mongosh, mongo]
  code: databases.mongo

- names: [redis-cli, valkey-cli]
  code: databases.redis

- names: [dropdb]
  code: databases.dropdb

- names: [createdb]
  code: databases.createdb

- names: [mysqladmin, pg_restore, mongorestore]
  code: resources.destroy
