# Databases

- names: [psql]
  checked: psql 15 --help
  options:
    abbreviates: true
    values: [-c|--command, -d|--dbname, -f|--file, -v|--set|--variable, -L|--log-file, -o|--output, -P|--pset,
      -F|--field-separator, -R|--record-separator, -T|--table-attr, -h|--host, -p|--port, -U|--username]
    switches: [--csv, --html]
  target: {database: [--dbname, first, $PGDATABASE], host: [--host, $PGHOST, $PGHOSTADDR], service: $PGSERVICE}
  verbs:
    - {connects: true, sql: [--command, input], sql_files: --file}
  catches: [psql -h db.example.com shop -c 'DROP TABLE orders', psql shop_test -c 'DROP DATABASE shop']
  passes: [psql shop -c 'SELECT 1', psql shop_test -c 'DROP TABLE orders']

- names: [pgcli]
  checked: the source of pgcli 4.7
  options:
    values: [-h|--host, -p|--port, -u|--user, -U|--username, -d|--dbname, -D|--dsn, -c|--command, -f|--file,
      --pgclirc, --row-limit, --prompt, --warn, --ssh-tunnel, --log-file, --init-command, --application-name]
  target: {database: [--dbname, first, $PGDATABASE], host: [--host, $PGHOST, --dsn, --ssh-tunnel]}
  verbs:
    - {connects: true, sql: [--command, input], sql_files: --file}
  catches: [echo 'TRUNCATE orders' | pgcli -D shop]
  passes: [pgcli -h db.example.com shop]

- names: [createdb]
  checked: createdb 15 --help
  options:
    values: [-D|--tablespace, -E|--encoding, -l|--locale, -O|--owner, -S|--strategy, -T|--template, -h|--host,
      -p|--port, -U|--username, --maintenance-db, --lc-collate, --lc-ctype, --icu-locale, --locale-provider]
  target: {host: [--host, $PGHOST]}
  verbs:
    - {code: databases.createdb}
  catches: [createdb trial && dropdb -h db.example.com trial]
  passes: [createdb trial && dropdb -h localhost trial]

- names: [dropdb]
  checked: dropdb 15 --help
  options:
    values: [-h|--host, -p|--port, -U|--username, --maintenance-db]
  target: {host: [--host, $PGHOST], database: first, service: $PGSERVICE}
  verbs:
    - {code: databases.dropdb}
  catches: [dropdb --if-exists shop, dropdb -h db.example.com shop_test]
  passes: [dropdb --if-exists shop_test, dropdb --help shop]

- names: [dropuser]
  checked: dropuser 15 --help
  options:
    values: [-h|--host, -p|--port, -U|--username]
  target: {host: [--host, $PGHOST]}
  verbs:
    - {only: elsewhere, destroys: access, says: Removes a database's user}
  catches: [dropuser -h db.example.com app]
  passes: [dropuser app]

- names: [pg_restore]
  checked: pg_restore 15 --help
  options:
    values: [-d|--dbname, -f|--file, -F|--format, -I|--index, -j|--jobs, -L|--use-list, -n|--schema, -P|--function,
      -N|--exclude-schema, -S|--superuser, -t|--table, -T|--trigger, -h|--host, -p|--port, -U|--username, --role]
    switches: [-c|--clean, -C|--create]
  dry_run: [-l|--list]
  target: {database: --dbname, host: [--host, $PGHOST], service: $PGSERVICE}
  verbs:
    # With --create, the dump names the database that is dropped.
    - {with_all: [--clean, --create, --dbname], destroys: database, target: {database: [], via: --dbname},
      says: Drops a database and restores it from a dump}
    - {with_all: [--clean, --dbname], destroys: database, says: Drops tables and restores them from a dump}
    - {with: --clean, code: databases.print_clean_dump}
  catches: [pg_restore -c -d shop old.dump, pg_restore -cC -d shop_test old.dump, pg_restore -cf - old.dump | psql shop]
  passes: [pg_restore -d shop old.dump, pg_restore -c -f build/old.sql old.dump, pg_restore -c -d shop_test old.dump]

- names: [pg_dump, pg_dumpall]
  checked: pg_dump 15 --help
  options:
    values: [-f|--file, -F|--format, -d|--dbname, -h|--host, -p|--port, -U|--username, -t|--table, -n|--schema]
    switches: [-c|--clean]
  verbs:
    - {with: --clean, without: --file, code: databases.print_clean_dump}
  catches: [pg_dump --clean shop | psql -h db.example.com shop]
  passes: [pg_dump --clean shop > build/shop.sql, pg_dump shop | psql shop_copy, pg_dump -c shop | psql shop_test]

- names: [pg_dropcluster]
  checked: the source of postgresql-common 248
  verbs:
    - {verb: "* *", destroys: database, says: Deletes a PostgreSQL cluster with all its databases}
  catches: [pg_dropcluster --stop 15 main]
  passes: [pg_dropcluster --help]

- names: [pg_resetwal]
  checked: pg_resetwal 15 --help
  dry_run: [-n|--dry-run, -V|--version]
  verbs:
    - {destroys: database, says: Throws away the transactions that are only in the write-ahead log}
  catches: [pg_resetwal -f /var/lib/postgresql/15/main]
  passes: [pg_resetwal -n /var/lib/postgresql/15/main]

- names: [mysql, mariadb]
  checked: mariadb 10.11 --help
  options:
    values: [-D|--database, -e|--execute, -h|--host, -P|--port, -S|--socket, -u|--user, --protocol, --login-path,
      --default-character-set, --init-command, --defaults-file, --defaults-extra-file, --ssl-ca, --ssl-mode]
    attached: [-p|--password]
  dialect: mysql
  target: {host: [--host, $MYSQL_HOST, --login-path], database: [--database, first], settings: --defaults-file}
  verbs:
    - {connects: true, sql: [--execute, input]}
  catches: [mysql -u root -p shop -e 'TRUNCATE orders', mysql shop_test -e 'DROP TABLE shop.orders']
  passes: [mysql -u root -p shop_test -e 'TRUNCATE orders', mariadb -e 'DROP DATABASE IF EXISTS shop_test']

- names: [mycli]
  checked: the source of mycli 2.30
  options:
    values: [-D|--database, -e|--execute, -h|--host, -P|--port, -S|--socket, -u|--user, -p|--password, -d|--dsn]
  dialect: mysql
  target: {database: [--database, first], host: [--host, $MYSQL_HOST, --dsn]}
  verbs:
    - {connects: true, sql: [--execute, input]}
  catches: [mycli mysql://db.example.com/shop -e 'DROP TABLE orders']
  passes: [mycli mysql://db.example.com/shop -e 'SHOW TABLES']

- names: [mysqladmin]
  aliases: [mariadb-admin]
  checked: mariadb-admin 10.11 --help
  options:
    values: [-c|--count, -h|--host, -P|--port, -S|--socket, -i|--sleep, -u|--user, --login-path]
    attached: [-p|--password, -w|--wait]
  target: {host: [--host, $MYSQL_HOST, --login-path]}
  verbs:
    - {verb: ... drop, destroys: database, target: {database: first}}
  catches: [mariadb-admin -u root -p -f drop shop]
  passes: [mysqladmin -f drop shop_test, mysqladmin create drop]

- names: [mysqlimport]
  aliases: [mariadb-import]
  checked: mariadb-import 10.11 --help
  options:
    values: [-c|--columns, -h|--host, -P|--port, -S|--socket, -u|--user]
    attached: [-p|--password]
    switches: [-d|-D|--delete]
  target: {host: [--host, $MYSQL_HOST], database: first}
  verbs:
    - {with: --delete, destroys: database, says: Empties a table before it loads a file}
  catches: [mysqlimport --delete shop orders.txt]
  passes: [mysqlimport shop orders.txt]

- names: [sqlcmd]
  checked: the source of microsoft/go-sqlcmd
  options:
    values: [-Q|--query, -q|--initial-query, -i|--input-file, -o|--output-file, -S|--server, -d|--database-name,
      -U|--user-name, -P|--password, -v|--variables, -h|--headers, -s|--column-separator, -l, -t, -m, -H, -K, -a, -c]
  dialect: tsql
  target: {host: [--server, $SQLCMDSERVER], database: [--database-name, $SQLCMDDBNAME]}
  verbs:
    - {verb: delete|uninstall, destroys: database, says: Deletes a SQL Server container with its databases}
    - {verb: query, connects: true, sql: [rest, --query]}
    - {connects: true, sql: [--query, --initial-query, input], sql_files: --input-file}
  catches:
    - sqlcmd -S db.example.com -Q "IF DB_ID('shop') IS NOT NULL DROP DATABASE shop"
    - sqlcmd query 'TRUNCATE TABLE orders'
    - sqlcmd delete --force
  passes: [sqlcmd -S db.example.com -Q 'SELECT 1', sqlcmd -S localhost -d shop_test -Q 'DROP TABLE orders']

- names: [sqlplus]
  checked: the usage text of SQL*Plus 21
  options: {style: words, values: [-C, -M, -R]}
  dialect: oracle
  target: {host: $TWO_TASK, database: $ORACLE_SID}
  verbs:
    - {code: databases.sqlplus}
  catches: [echo 'DROP USER shop CASCADE;' | sqlplus -S admin@db.example.com/orcl]
  passes: [echo 'SELECT 1 FROM dual;' | sqlplus -S admin@db.example.com/orcl]

- names: [usql]
  checked: the README of xo/usql
  options:
    values: [-c|--command, -f|--file, -o|--out, -v|--set, -N|--cset, -P|--pset, -F|--field-separator,
      -R|--record-separator, -T|--table-attr, --config]
  target: {database: first}
  verbs:
    - {connects: true, sql: [--command, input], sql_files: --file}
  catches: [usql my://db.example.com/shop -c 'TRUNCATE orders']
  passes: [usql my://localhost/shop_test -c 'TRUNCATE orders']

- names: [cockroach]
  checked: the manual's page on cockroach sql
  options:
    style: cobra
    values: [-e|--execute, -f|--file, --url, --host, -p|--port, -d|--database, -u|--user, --certs-dir, --format]
  target:
    database: [--database, $COCKROACH_DATABASE]
    server: [--url, $COCKROACH_URL]
    host: [--host, $COCKROACH_HOST]
  verbs:
    - {verb: sql, connects: true, sql: [--execute, input], sql_files: --file}
    - {verb: node decommission, destroys: cloud, says: Takes a node out of its cluster for good}
  catches: [cockroach sql --host db.example.com -e 'DROP DATABASE shop CASCADE', cockroach node decommission 4]
  passes: [cockroach sql -e 'SHOW DATABASES', cockroach demo -e 'DROP TABLE rides', cockroach node status]

- names: [clickhouse-client]
  checked: the options of clickhouse-client 18.16; newer ones from memory
  options:
    values: [-q|--query, --queries-file, -h|--host, --port, -u|--user, -d|--database, -f|--format, -C|--config-file]
  dialect: clickhouse
  target: {server: url, host: [--host, $CLICKHOUSE_HOST], database: --database}
  verbs:
    - {connects: true, sql: [--query, input], sql_files: --queries-file}
  catches: [clickhouse-client -h db.example.com -q 'ALTER TABLE events DROP PARTITION 202401']
  passes: [clickhouse-client -h db.example.com -q 'SHOW TABLES']

- names: [clickhouse]
  checked: from memory
  options:
    in_front: true
    subcommands: {client: clickhouse-client}
  catches: [clickhouse client -q 'DROP DATABASE events']
  passes: [clickhouse local -q 'DROP TABLE events']

- names: [cqlsh]
  checked: the source of cqlsh 6.2
  options:
    values: [-e|--execute, -f|--file, -k|--keyspace, -u|--username, -p|--password, --cqlshrc, --credentials,
      --cqlversion, --encoding, --protocol-version, --connect-timeout, --request-timeout]
  # Its keyspaces qualify tables as MySQL's databases do.
  dialect: mysql
  target: {host: [first, $CQLSH_HOST], database: --keyspace}
  verbs:
    - {connects: true, sql: [--execute, input], sql_files: --file}
  catches: [cqlsh db.example.com 9042 -e 'TRUNCATE shop.orders']
  passes: [cqlsh -e 'DROP KEYSPACE shop_test']

- names: [cypher-shell]
  checked: the usage text of cypher-shell 5
  options:
    values: [-a|--uri|--address, -u|--username, -p|--password, -d|--database, -f|--file, -P|--param, --format,
      --encryption, --access-mode, --impersonate]
  # Cypher quotes as MySQL does.
  dialect: mysql
  target: {host: [--address, $NEO4J_ADDRESS, $NEO4J_URI], database: [--database, $NEO4J_DATABASE]}
  verbs:
    - {connects: true, sql: [rest, input], sql_files: --file}
  catches: [cypher-shell -a neo4j://db.example.com 'MATCH (n) DETACH DELETE n']
  passes: ["cypher-shell 'MATCH (n {id: 7}) DETACH DELETE n'", cypher-shell 'MATCH (n) RETURN count(n)']

- names: [sqlite3]
  checked: sqlite3 3.40 -help
  options:
    style: go
    values: [-cmd, -init, -separator, -newline, -nullvalue, -vfs, -mmap, -maxsize, -nonce]
  dialect: sqlite
  verbs:
    - {code: databases.sqlite}
  catches: [sqlite3 dev.db 'DELETE FROM users']
  passes: [sqlite3 -readonly dev.db 'DELETE FROM users', sqlite3 missing.db 'DELETE FROM users']

- names: [duckdb]
  checked: duckdb 2.0 -help
  options:
    style: go
    values: [-c|-s|--command, -cmd, -init, -f, -separator, -newline, -nullvalue, -storage-version]
  dialect: duckdb
  verbs:
    - {verb: "md:*|motherduck:*", sql: [--command, rest, input], sql_files: -f, target: {host: motherduck.com}}
    - {code: databases.sqlite}
  catches: [duckdb dev.db -c 'DROP TABLE users', "duckdb md:shop 'DROP TABLE orders'"]
  passes: [duckdb -c 'DROP TABLE users', "duckdb md:shop 'SHOW TABLES'"]

- names: [litecli]
  checked: the source of litecli 1.17
  options:
    values: [-e|--execute|--command, -R|--prompt, -l|--logfile, --liteclirc]
  dialect: sqlite
  verbs:
    - {code: databases.sqlite}
  catches: [litecli dev.db -e 'DROP TABLE users']
  passes: [litecli dev.db -e 'SELECT * FROM users']

- names: [sqlite-utils]
  checked: the source of sqlite-utils 4.4
  dialect: sqlite
  verbs:
    - {verb: [drop-table, query], code: databases.sqlite_utils}
    - {verb: insert, with: --truncate, code: databases.sqlite_utils}
    # Without a verb, it runs a query.
    - {text: {from: first, matches: '\.'}, code: databases.sqlite_utils}
  catches:
    - sqlite-utils drop-table dev.db users
    - sqlite-utils insert dev.db users users.json --truncate
    - sqlite-utils dev.db 'DELETE FROM users'
  passes: [sqlite-utils tables dev.db, sqlite-utils insert dev.db users users.json]

- names: [mongosh, mongo]
  checked: the usage text of mongosh
  options:
    values: [--eval, -f|--file, --host, --port, -u|--username, -p|--password, --authenticationDatabase,
      --authenticationMechanism, --apiVersion, --tlsCAFile, --tlsCertificateKeyFile]
  target: {host: --host}
  verbs:
    - {code: nosql.mongo}
  catches:
    - mongosh db.example.com/shop_test --eval 'db.orders.drop()'
    - mongosh shop_test --eval 'db.getSiblingDB("shop").dropDatabase()'
  passes: [mongosh shop_test --eval 'db.dropDatabase()', mongosh shop --eval 'db.orders.dropIndex("a")']

- names: [mongorestore, mongoimport]
  checked: the usage text of mongorestore
  options:
    values: [--uri, -h|--host, --port, -d|--db, -c|--collection, -u|--username, -p|--password, --nsInclude, --nsTo]
  dry_run: [--dryRun]
  target: {database: [--db, --nsTo, --nsInclude], server: [--uri, url], host: --host}
  verbs:
    - {with: --drop, destroys: database, says: Drops collections before it loads them}
  catches: [mongorestore --drop dump, "mongoimport --uri mongodb://db.example.com/shop --drop orders.json"]
  passes: [mongorestore dump, mongorestore --drop --dryRun dump, mongoimport -d shop_test --drop orders.json]

- names: [redis-cli, valkey-cli, keydb-cli]
  checked: redis-cli 7.0 --help
  options:
    style: words
    in_front: true
    values: [-h, -p, -s, -a, -u, -r, -i, -n, -d, -D, -t, -X, --user, --pass, --sni, --cacert, --cacertdir, --cert,
      --key, --tls-ciphers, --tls-ciphersuites, --show-pushes, --rdb, --pipe-timeout, --pattern, --count, --eval,
      --cluster]
  target: {server: -u, host: -h, database: -n}
  verbs:
    - {connects: true, code: nosql.redis}
  catches:
    - redis-cli -u redis://db.example.com/2 flushdb async
    - redis-cli --cluster call db.example.com:6379 FLUSHALL
    - redis-cli eval "return redis.call('flushall')" 0
  passes: [redis-cli -h db.example.com del session, redis-cli script flush]

- names: [influx]
  checked: the source of influxdata/influx-cli; the flags of version 1 from memory
  options:
    style: go
    values: [--host, -o|--org, -b|--bucket, -n|--name, -i|--id, -t|--token, -c|--active-config, -p|--predicate,
      --start, --stop, --execute, --database, --username, --password, --port]
  target: {host: [--host, $INFLUX_HOST, --active-config], org: [--org, $INFLUX_ORG], database: --database}
  verbs:
    - {verb: [bucket|org delete, delete], destroys: database, says: Deletes stored measurements}
    - {verb: restore, with: --full, destroys: database, says: Replaces everything on the server with a backup}
    - {verb: stacks rm|remove|uninstall, destroys: cloud}
    - {verb: [auth|user delete, v1 auth delete], destroys: access}
    - {verb: secret delete, destroys: credential}
    - {verb: auth list|ls|find, prints_secret: InfluxDB tokens}
    - {sql: [--execute, input]}
  catches:
    - influx delete --bucket metrics --start 1970-01-01T00:00:00Z --stop 2030-01-01T00:00:00Z
    - influx restore --full backups/monday
    - influx stacks rm --stack-id 7
    - influx auth delete --id 7
    - influx secret delete --key token
    - influx auth list
    - influx -execute 'DROP MEASUREMENT cpu'
  passes: [influx config rm local, influx -execute 'SHOW DATABASES']

- names: [influxdb3]
  checked: from memory
  options:
    values: [-H|--host, -d|--database, --token]
  target: {host: [--host, $INFLUXDB3_HOST_URL]}
  verbs:
    - {verb: delete database|table, destroys: database}
  catches: [influxdb3 delete database metrics]
  passes: [influxdb3 delete last_cache recent]
