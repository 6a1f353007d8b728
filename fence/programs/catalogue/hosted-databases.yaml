# Hosted databases

- names: [bq]
  checked: from memory
  options:
    style: go
    values: [--project_id, --dataset_id, --location, --format, --destination_table, --parameter, --source_format]
    switches: [-f|--force, --replace]
  dry_run: [--dry_run]
  dialect: bigquery
  target: {project: [--project_id, $CLOUDSDK_CORE_PROJECT], dataset: --dataset_id}
  verbs:
    - {verb: rm, destroys: cloud, says: Deletes from BigQuery}
    - {verb: truncate, destroys: database}
    - {verb: load|query, with: --replace, only: production, destroys: database, says: Replaces the rows of a table}
    - {verb: cp, with: --force, only: production, destroys: database, says: Replaces the rows of a table}
    - {verb: query, sql: [rest, input]}
    - {verb: load, uploads: second}
  catches:
    - bq --project_id shop rm -r -f analytics
    - bq truncate analytics.events
    - bq load --replace prod.events gs://shop/events.csv
    - bq cp -f staging.events prod.events
    - bq query --nouse_legacy_sql 'DELETE FROM `shop.analytics.events` WHERE true'
    - bq load analytics.settings .env
  passes: [bq show analytics, bq query --dry_run 'DROP TABLE analytics.events', bq load --replace dev.events a.csv]

- names: [cbt]
  checked: the source of googleapis/cloud-bigtable-cbt-cli
  options:
    style: go
    values: [-project, -instance, -creds, -o, -admin-endpoint, -data-endpoint, -access-token, -timeout]
  target: {host: $BIGTABLE_EMULATOR_HOST, project: -project, instance: -instance}
  throwaway: {host: "?*"}
  verbs:
    - {verb: deleterow|deletecolumn|deleteappprofile}
    - {verb: deleteinstance|deletecluster, destroys: cloud}
    - {verb: delete*, destroys: database}
  catches: [cbt -project shop deleteinstance main, cbt -instance main deleteallrows orders]
  passes: [cbt ls, cbt deleterow orders 7, "BIGTABLE_EMULATOR_HOST=localhost:8086 cbt deletetable orders"]

- names: [snow]
  checked: the source of snowflake-cli 3.31
  options:
    values: [-q|--query, -f|--filename, -c|--environment|--connection, --dbname|--database, --accountname|--account,
      --schema, --role, --warehouse, -D|--variable, --format, --config-file]
  dialect: snowflake
  target: {connection: --connection, account: [--account, $SNOWFLAKE_ACCOUNT], in: --database}
  verbs:
    - {verb: sql, sql: [--query, input], sql_files: --filename}
    - {verb: object drop database|schema|table, destroys: database}
    - {verb: [... drop|teardown, stage remove|rm], destroys: cloud}
    - {verb: stage copy, uploads: first, text: {from: second, matches: "^@"}}
  catches:
    - snow sql -c main -q 'CREATE OR REPLACE DATABASE analytics'
    - snow object drop database analytics
    - snow app teardown --force
    - snow stage copy .env @files
  passes: [snow object list database, snow connection remove old, snow stage copy @files build]

- names: [snowsql]
  checked: the usage text of snowsql 1.2
  options:
    values: [-q|--query, -f|--filename, -c|--connection, -a|--accountname, -u|--username, -d|--dbname, -o|--option,
      -s|--schemaname, -r|--rolename, -w|--warehouse, -h|--host, -D|--variable]
  dialect: snowflake
  target: {connection: --connection, account: [--accountname, $SNOWSQL_ACCOUNT], in: [--dbname, $SNOWSQL_DATABASE]}
  verbs:
    - {sql: [--query, input], sql_files: --filename}
  catches: [snowsql -d test -q 'DROP SCHEMA sales CASCADE']
  passes: [snowsql -q 'UNDROP TABLE orders']

- names: [databricks]
  checked: the source of databricks/cli
  options:
    style: cobra
    values: [-p|--profile, -t|--target, -o|--output, --json, --var]
  target: {profile: [--profile, $DATABRICKS_CONFIG_PROFILE], host: $DATABRICKS_HOST, target: --target}
  verbs:
    # `clusters delete` only stops a cluster.
    - {verb: [clusters delete, ... delete-run|delete-*tag|delete-comment|delete-alias]}
    - {verb: fs rm, text: {from: rest, matches: '^dbfs:/tmp(/\w[\w.-]*)+/?$'}}
    - {verb: catalogs|schemas|tables|volumes|metastores delete, destroys: database}
    - {verb: secrets delete-scope|delete-secret, destroys: credential}
    - {verb: users|groups|service-principals|tokens delete, destroys: access}
    - {verb: [... delete|delete-*|permanent-delete|destroy, fs rm], destroys: cloud}
    - {verb: [auth token, secrets get-secret, tokens create], prints_secret: a secret from Databricks}
    - {verb: fs cp, uploads: first, to: second}
  catches:
    - databricks -p main schemas delete main.sales
    - databricks secrets delete-scope shop
    - databricks users delete 7
    - databricks bundle destroy --auto-approve
    - databricks auth token
    - databricks fs cp .env dbfs:/shop/
  passes:
    - databricks clusters delete 7
    - databricks bundle run delete-old-rows
    - databricks fs rm dbfs:/tmp/out.csv

- names: [trino]
  aliases: [trino-cli, presto, presto-cli]
  checked: ClientOptions.java in trinodb/trino
  options:
    values: [--server, --catalog, --schema, --execute, -f|--file, --user, --session, --output-format]
  dialect: trino
  target: {host: [--server, url], catalog: --catalog, schema: --schema}
  verbs:
    - {connects: true, sql: [--execute, input], sql_files: --file}
  catches: [trino --server db.example.com --execute 'DROP SCHEMA hive.sales CASCADE']
  passes: [trino --server db.example.com --execute 'SHOW CATALOGS']

- names: [neonctl]
  aliases: [neon]
  checked: the source of neonctl 2.15
  options:
    values: [--project-id, --branch, -o|--output, --api-key, --org-id, --context-file]
  target: {project: --project-id, branch: --branch}
  verbs:
    - {verb: projects|project delete, destroys: cloud, says: Deletes a Neon project with all its databases}
    - {verb: branches|branch delete|reset, text: {from: first, matches: '^(?:preview|pr|test|ci|tmp)[/_-]'}}
    - {verb: branches|branch restore, with: --preserve-under-name}
    - {verb: [branches|branch delete|reset|restore, databases|database|db delete], destroys: database}
    - {verb: roles|role delete, destroys: access}
    - {verb: connection-string|cs, prints_secret: a database password}
  catches:
    - neon projects delete shop-123
    - neonctl branches reset main --parent
    - neonctl roles delete app
    - neonctl connection-string main
  passes:
    - neonctl branches delete preview/pr-12
    - neonctl branches restore main ^self@2025-01-01T00:00:00Z --preserve-under-name before

- names: [pscale]
  checked: the source of planetscale/cli
  options:
    style: cobra
    values: [--org, -f|--format, --query, --execute, --dir, --service-token, --service-token-id]
  dialect: mysql
  target: {org: [--org, $PLANETSCALE_ORG]}
  verbs:
    - {verb: database|db|branch|keyspace delete|rm, destroys: database}
    - {verb: database|db restore-dump, with: --overwrite-tables, destroys: database}
    - {verb: backup delete|rm, destroys: backup}
    - {verb: [password|role|service-token delete|rm, role reset|reset-default], destroys: access}
    - {verb: shell|sql, sql: [--query, input], target: {in: first, branch: second}}
    - {verb: connect, shell: --execute}
    - {verb: password|role|service-token create, prints_secret: a database password}
  catches:
    - pscale database delete shop --force
    - pscale db restore-dump shop main --dir dump --overwrite-tables
    - pscale backup delete shop main 7
    - pscale password delete shop main 7
    - echo 'DROP TABLE orders' | pscale shell shop main
    - pscale connect shop main --execute 'prisma migrate reset'
    - pscale password create shop main app
  passes: [pscale database list, pscale branch create shop feature, pscale webhook delete shop 7]

- names: [turso]
  checked: the source of tursodatabase/turso-cli
  options:
    style: cobra
    values: [--instance, --location, --group, --proxy, -c|--config-path]
  dialect: sqlite
  verbs:
    - {verb: [destroy|delete, db|group|org destroy|delete], destroys: cloud}
    - {verb: db shell, sql: [after-first, input], target: {in: first}}
    - {verb: [db|group tokens invalidate, auth api-tokens revoke, org members rm], destroys: access}
    - {verb: [auth token, auth api-tokens mint, db|group tokens create], prints_secret: a Turso token}
  catches:
    - turso group destroy default --yes
    - turso db shell shop 'DROP TABLE orders'
    - turso db tokens invalidate shop
    - turso auth token
  passes: [turso db show shop, turso db shell shop .tables]

# MongoDB's program and Ariga's migration tool have the same name, and no verb in common.
- names: [atlas]
  checked: the command references in mongodb/mongodb-atlas-cli and ariga/atlas
  options:
    style: cobra
    values: [-P|--profile, --projectId, --orgId, -o|--output, -u|--url, --env, -c|--config, --dir, --to, --dev-url]
  dry_run: [--dry-run]
  target: {profile: --profile, project: --projectId, database: --url, environment: --env}
  verbs:
    - {verb: schema clean, destroys: database}
    - {verb: migrate down, only: production, destroys: database, says: Undoes migrations}
    - {verb: schema apply, with: --auto-approve, only: production, destroys: database,
      says: Drops whatever the schema does not list}
    - {verb: [migrate rm, alert*|integration* ... delete|rm, ... index|indexes|invitations delete|rm]}
    - {verb: backup* restore* start automated|pointInTime, destroys: database, says: Replaces a cluster's data}
    - {verb: backup* ... delete|rm, destroys: backup}
    - {verb: ... dbuser*|user*|team*|apiKey*|accessList* delete|rm, destroys: access}
    - {verb: [... delete|rm, api * delete*], destroys: cloud}
  catches:
    - atlas schema clean -u postgres://localhost/shop
    - atlas migrate down --env prod
    - atlas schema apply --env prod --auto-approve
    - atlas backups restores start automated --clusterName shop
    - atlas backups snapshots delete 7 --clusterName shop
    - atlas dbusers delete app
    - atlas clusters delete shop --force
  passes:
    - atlas clusters list
    - atlas clusters search indexes delete 7
    - atlas migrate rm 20240101
    - atlas schema apply --env local --auto-approve
    - atlas schema clean -u postgres://localhost/shop_test

- names: [avn]
  checked: the source of aiven-client 4.18
  options:
    values: [--project, --auth-token, --config, --url, --format]
  target: {project: [--project, $AIVEN_PROJECT]}
  verbs:
    - verb: [service database-delete|topic-delete|index-delete, service clickhouse database delete]
      destroys: database
    - {verb: [service terminate, project|organization|account|vpc|byoc delete], destroys: cloud}
    - {verb: service update, with: --power-off, destroys: cloud,
      says: "Powers a service off, which loses what is not in a backup"}
    - {verb: [service user-delete|user-password-reset|credentials-reset, project user-remove], destroys: access}
    - {verb: service connection-info|user-get, prints_secret: a database password}
  catches:
    - avn service database-delete shop-pg --dbname shop
    - avn service clickhouse database delete events main
    - avn project delete shop
    - avn service update shop-kafka --power-off
    - avn service credentials-reset shop-pg
    - avn service connection-info pg uri shop-pg
  passes: [avn service update shop-pg --power-on, avn service connection-pool-delete shop-pg --pool-name old]
