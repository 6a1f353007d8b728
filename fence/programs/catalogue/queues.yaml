# Queues and workflows

- names: [kafka-topics]
  aliases: [kafka-topics.sh]
  checked: its main options in the source of Kafka
  options:
    values: [--bootstrap-server, --zookeeper, --topic, --command-config]
    switches: [--delete]
  target: {host: [--bootstrap-server, --zookeeper]}
  throwaway: {topic: [test, "test[-_.]*", "*[-_.]test"]}
  verbs:
    - {with: --delete, text: {from: --topic, matches: '^[\w.-]+$'}, target: {topic: --topic}, destroys: database,
      says: Deletes a topic with its messages}
    - {with: --delete, destroys: database, says: Deletes topics with their messages}
  catches:
    - kafka-topics.sh --bootstrap-server localhost:9092 --delete --topic orders
    - kafka-topics.sh --bootstrap-server localhost:9092 --delete --topic test-orders,orders
  passes:
    - kafka-topics --bootstrap-server localhost:9092 --describe --topic orders
    - kafka-topics --bootstrap-server localhost:9092 --delete --topic test-orders

- names: [kafka-delete-records]
  aliases: [kafka-delete-records.sh]
  checked: its main options in the source of Kafka
  options:
    values: [--bootstrap-server, --offset-json-file, --command-config]
  target: {host: --bootstrap-server}
  verbs:
    - {with: --offset-json-file, destroys: database, says: Deletes messages}
  catches: ["kafka-delete-records.sh --bootstrap-server kafka:9092 --offset-json-file offsets.json"]
  passes: [kafka-delete-records --version]

- names: [kafka-consumer-groups]
  aliases: [kafka-consumer-groups.sh]
  checked: Cloudera's and Aiven's guides to it
  options:
    values: [--bootstrap-server, --group, --topic, --command-config]
    switches: [--delete, --delete-offsets, --execute]
  target: {host: --bootstrap-server, group: --group}
  throwaway: {group: [test, "test[-_.]*", "*[-_.]test", console-consumer-*]}
  verbs:
    - {with: [--delete, --delete-offsets, --execute], destroys: database, says: Loses track of what consumers have read}
  catches: ["kafka-consumer-groups.sh --bootstrap-server kafka:9092 --group shop --reset-offsets --to-latest --execute"]
  passes: ["kafka-consumer-groups.sh --bootstrap-server kafka:9092 --group shop --reset-offsets --to-latest"]

- names: [kafka-acls]
  aliases: [kafka-acls.sh]
  checked: its main options in the source of Kafka
  options:
    values: [--bootstrap-server, --topic, --command-config]
    switches: [--remove]
  target: {host: --bootstrap-server}
  verbs:
    - {with: --remove, destroys: access}
  catches: ["kafka-acls.sh --bootstrap-server kafka:9092 --remove --topic orders --force"]
  passes: ["kafka-acls.sh --bootstrap-server kafka:9092 --list"]

- names: [kafkactl]
  checked: the completion spec for kafkactl in withfig/autocomplete
  options:
    style: cobra
    values: [-C|--config-file, --context]
    switches: [-e|--execute]
  dry_run: [--validate-only]
  target: {context: --context}
  verbs:
    - {verb: delete acl|access-control-list|user, destroys: access}
    - {verb: delete, destroys: database, says: "Deletes messages, or the record of what consumers have read"}
    - {verb: reset, with: --execute, destroys: database, says: Loses track of what consumers have read}
  catches: [kafkactl delete acl --topics, kafkactl delete topic orders, kafkactl reset cgo shop --newest --execute]
  passes: [kafkactl get topics, kafkactl reset cgo shop --newest]

- names: [rpk]
  checked: the command reference in redpanda-data/docs
  options:
    style: cobra
    values: [-X|--config-opt, --profile, --config, --brokers]
  dry_run: [--dry]
  target: {host: [--brokers, $RPK_BROKERS], profile: [--profile, $RPK_PROFILE]}
  throwaway: {topic: [test, "test[-_.]*", "*[-_.]test"]}
  verbs:
    - {verb: topic delete, text: {from: rest, matches: '^[\w.-]+$'}, target: {topic: first}, destroys: database,
      says: Deletes a topic with its messages}
    - {verb: topic delete|trim|trim-prefix, destroys: database, says: Deletes stored messages}
    - {verb: group delete|offset-delete|seek, destroys: database, says: Loses track of what consumers have read}
    - {verb: [security acl|user|role delete, acl delete, acl user delete], destroys: access}
    - {verb: [registry|sr * delete, security secret delete, ... brokers decommission], destroys: cloud}
    - {verb: cloud auth token, prints_secret: a Redpanda token}
  catches:
    - rpk topic delete orders
    - rpk topic delete test-orders orders
    - rpk group seek shop --to end
    - rpk security user delete ann
    - rpk registry subject delete orders-value
    - rpk cloud auth token
  passes: [rpk topic describe orders, rpk topic delete test-orders, rpk profile delete old, rpk container purge]

- names: [confluent]
  checked: the help texts in confluentinc/cli
  options:
    style: cobra
    values: [--environment, --cluster, --context, --url, -o|--output]
  dry_run: [--dry-run]
  target: {environment: --environment, cluster: --cluster, context: --context}
  verbs:
    - {verb: [local, context, plugin, flink statement, kafka quota, schema-registry configuration]}
    - {verb: [api-key delete, iam ... delete, kafka acl delete], destroys: access}
    - {verb: ... delete, destroys: cloud}
    - {verb: api-key create, prints_secret: a Confluent API secret}
  catches:
    - confluent iam rbac role-binding delete --role Operator
    - confluent kafka cluster delete lkc-123 --force
    - confluent api-key create --resource lkc-123
  passes: [confluent kafka topic list, confluent context delete old, confluent local kafka topic delete orders]

- names: [rabbitmqctl]
  checked: the manual of RabbitMQ 3.10
  options:
    values: [-n|--node, -p|--vhost, -t|--timeout, --formatter, --erlang-cookie]
  dry_run: [--dry-run]
  target: {node: --node, vhost: --vhost}
  verbs:
    - {verb: reset|force_reset, destroys: database, says: "Wipes all of a node's queues, messages and users"}
    - {verb: delete_vhost|delete_queue|purge_queue, destroys: database, says: Deletes queued messages}
    - {verb: delete_user|clear_password|clear_permissions, destroys: access}
    - {verb: forget_cluster_node, destroys: cloud, says: Takes a node and its copies of queues out of the cluster}
  catches:
    - rabbitmqctl -n rabbit@mq force_reset
    - rabbitmqctl purge_queue -p shop orders
    - rabbitmqctl delete_user ann
    - rabbitmqctl forget_cluster_node rabbit@mq2
  passes: [rabbitmqctl status, rabbitmqctl clear_policy ha, rabbitmqctl help reset]

- names: [rabbitmqadmin]
  checked: the source of rabbitmqadmin 3.10; the word order of version 2 from memory
  options:
    values: [-H|--host, -P|--port, -V|--vhost, -u|--username, -p|--password, -c|--config, -N|--node, -U|--base-uri]
  target: {host: [--host, --base-uri], vhost: --vhost}
  verbs:
    - verb: [delete|purge queue|stream|vhost, queues|streams|vhosts delete*|purge]
      destroys: database
      says: Deletes queued messages
    - {verb: [delete user|permission*, users delete], destroys: access}
  catches: [rabbitmqadmin purge queue name=orders, rabbitmqadmin delete user name=ann]
  passes: [rabbitmqadmin list queues, rabbitmqadmin delete binding source=shop]

- names: [nats]
  checked: the source of nats-io/natscli
  options:
    values: [-s|--server, --context, --user, --password, --token, --creds, --nkey, --timeout, --js-domain]
  target: {host: [--server, $NATS_URL], context: [--context, $NATS_CONTEXT]}
  verbs:
    - {verb: [stream|str|st|ms|s rm|delete|del|purge, server|srv account purge], destroys: database,
      says: Deletes stored messages}
    - {verb: stream|str|st|ms|s|object|obj seal, destroys: access, says: Makes a store read-only for good}
    - {verb: consumer|con|obs|c rm|delete|del, only: production, destroys: database,
      says: Loses track of what a consumer has read}
    # A deleted key keeps its history.
    - {verb: kv del|rm, text: {from: second, matches: .}}
    - {verb: [kv del|rm|purge, object|obj del|rm], destroys: database, says: Deletes stored values}
    - {verb: auth account|user rm, destroys: access}
  catches:
    - nats stream rm ORDERS -f
    - nats stream seal ORDERS
    - nats --context prod consumer rm ORDERS shop
    - nats kv del settings -f
    - nats auth user rm ann
  passes: [nats stream ls, nats stream rmm ORDERS 42, nats kv del settings colour, nats context rm old]

- names: [pulsar-admin]
  checked: the guides on pulsar.apache.org, and part of its source
  options:
    values: [--admin-url, --auth-plugin, --auth-params]
  target: {host: --admin-url}
  verbs:
    - verb: >-
        topics|persistent|namespaces
        delete|delete-partitioned-topic|truncate|clear-backlog|unsubscribe|expire-messages*
      destroys: database
      says: Deletes stored messages
    - {verb: "* revoke-*", destroys: access}
    - {verb: "* delete", destroys: cloud}
  catches:
    - pulsar-admin namespaces clear-backlog shop/orders
    - pulsar-admin namespaces revoke-permission shop/orders --role api
    - pulsar-admin tenants delete shop
  passes: [pulsar-admin topics stats shop/orders/new, pulsar-admin namespaces remove-retention shop/orders]

- names: [celery]
  checked: the source of Celery 5.7
  options:
    values: [-A|--app, -b|--broker, --result-backend, --loader, --config, --workdir, -Q|--queues]
    switches: [--discard|--purge]
  target: {broker: [--broker, $CELERY_BROKER_URL]}
  verbs:
    - {verb: [purge, amqp queue.purge|queue.delete], destroys: database, says: Discards every waiting task}
    - {verb: worker, with: --purge, destroys: database, says: Discards every waiting task}
  catches: [celery -A shop purge -f, python -m celery -A shop worker --purge]
  passes: [celery -A shop worker -l info, celery -A shop inspect active]

- names: [rq]
  checked: the source of RQ 3.1
  options:
    values: [-u|--url, -c|--config]
  target: {host: [--url, $RQ_REDIS_URL]}
  verbs:
    - {verb: empty, destroys: database, says: Discards every waiting job}
  catches: [rq empty --all]
  passes: [rq info, rq worker empty]

- names: [temporal]
  checked: temporal 1.7 --help
  options:
    style: cobra
    values: [--address, -n|--namespace, --env, --profile, -q|--query, -w|--workflow-id, -o|--output, --reason]
  target:
    host: [--address, $TEMPORAL_ADDRESS]
    namespace: [--namespace, $TEMPORAL_NAMESPACE]
    profile: [--profile, --env]
  verbs:
    - {verb: [operator namespace delete, workflow delete], destroys: database, says: Deletes workflow histories}
    - {verb: workflow terminate|cancel|reset, with: --query, destroys: cloud, says: Ends every workflow that matches}
    - {verb: [workflow terminate, schedule delete], only: production, destroys: cloud, says: Stops work for good}
  catches:
    - temporal workflow delete -w order-42
    - temporal workflow terminate --query 'ExecutionStatus="Running"' --yes
    - temporal schedule delete -n prod --schedule-id nightly
  passes: [temporal workflow list, temporal workflow terminate -w order-42, temporal env delete --env old]

- names: [airflow]
  checked: the source of Airflow 3.4; the commands for users from memory
  options:
    switches: [--show-values, -y|--yes]
    subcommands:
      db: {switches: [-s|--show-sql-only]}
      db-manager: {switches: [-s|--show-sql-only]}
  dry_run: [--dry-run]
  target: {database: $AIRFLOW__DATABASE__SQL_ALCHEMY_CONN}
  verbs:
    - {verb: db|db-manager downgrade, with: --show-sql-only}
    - {verb: db|db-manager reset|downgrade|drop-archived|clean, destroys: database}
    - {verb: dags delete, destroys: database, says: Deletes the history of all of a DAG's runs}
    - {verb: connections|variables delete, destroys: credential}
    - {verb: users|roles delete, destroys: access}
    - {verb: connections get, prints_secret: the login of an Airflow connection}
    - {verb: connections|variables list, with: --show-values, prints_secret: secrets from Airflow}
  catches:
    - airflow db reset -s -y
    - airflow dags delete orders
    - airflow connections delete warehouse
    - airflow users delete -u ann
    - airflow connections get warehouse
    - airflow variables list --show-values
  passes:
    - airflow db migrate
    - airflow db downgrade -n 2.9.0 --show-sql-only
    - airflow db clean --clean-before-timestamp 2025-01-01 --dry-run
    - airflow tasks clear orders

- names: [prefect]
  checked: the source of Prefect 3.9
  options:
    values: [-p|--profile]
  target: {profile: [--profile, $PREFECT_PROFILE], host: $PREFECT_API_URL}
  verbs:
    - {verb: server database reset|downgrade, destroys: database}
    - {verb: block|blocks delete, destroys: credential, says: Deletes a block and the secrets in it}
    - {verb: work-pool delete, destroys: cloud}
  catches: [prefect server database reset -y, prefect block delete secret/db, prefect work-pool delete main]
  passes: [prefect server database upgrade, prefect deployment delete orders/nightly, prefect profile delete old]

- names: [dagster]
  checked: the source of Dagster 1.13
  verbs:
    - {verb: run|asset|schedule wipe, destroys: database, says: Deletes the history of what has run}
  catches: [dagster run wipe --force]
  passes: [dagster run list, dagster asset wipe-partitions-status-cache --all]
