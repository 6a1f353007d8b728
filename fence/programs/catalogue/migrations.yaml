# ORMs and migrations

# Undoing the last migration is everyday work, so it counts only in production. Undoing them all counts anywhere.

- names: [prisma]
  checked: the help texts of prisma 6.19
  options:
    values: [--schema, --config, --url, --file, -n|--name, --shadow-database-url]
  loads: [.env, prisma/.env]
  target: {database: [--url, $DATABASE_URL]}
  verbs:
    - {verb: migrate reset, destroys: database}
    - {verb: db push, with: [--force-reset, --accept-data-loss], destroys: database}
    - {verb: migrate dev, only: [production, elsewhere], destroys: database, says: May reset the database}
    - {verb: migrate diff, with: --shadow-database-url, target: {database: --shadow-database-url},
      code: frameworks.prisma_shadow}
    - {verb: db execute, sql: input, sql_files: --file}
    - {verb: db seed, uses_database: seed}
  catches:
    - prisma migrate reset --force
    - prisma db push --force-reset
    - DATABASE_URL=postgres://prod-db.example.com/shop prisma migrate dev
    - prisma migrate diff --from-migrations prisma/migrations --shadow-database-url "$DATABASE_URL"
    - echo 'DROP TABLE orders' | prisma db execute --stdin
    - DATABASE_URL=postgres://prod-db.example.com/shop prisma db seed
  passes:
    - prisma db push
    - prisma db seed
    - prisma migrate diff --from-migrations prisma/migrations --shadow-database-url "$SHADOW_DATABASE_URL"
    - DATABASE_URL=postgres://localhost/shop_test prisma migrate reset --force

- names: [drizzle-kit]
  checked: the source of drizzle-kit 0.31
  options:
    values: [--config, --url, --host, --database, --dialect, --schema]
  loads: [.env]
  target: {host: --host, database: [--url, --database, $DATABASE_URL]}
  verbs:
    - {verb: "push|push:*", with: --force, destroys: database, says: Drops whatever the schema does not list}
  catches: [drizzle-kit push --force]
  passes: [drizzle-kit push, drizzle-kit drop]

- names: [typeorm]
  aliases: [typeorm-ts-node-commonjs, typeorm-ts-node-esm]
  checked: the source of typeorm 1.1
  options:
    values: [-d|--dataSource]
  target: {database: $DATABASE_URL, environment: $NODE_ENV}
  verbs:
    - {verb: "schema:drop", destroys: database}
    - {verb: "schema:sync|migration:revert", only: production, destroys: database, says: May drop tables and columns}
    - {verb: query, sql: rest}
  catches:
    - typeorm-ts-node-esm -d src/source.ts schema:drop
    - NODE_ENV=production typeorm schema:sync
    - typeorm query 'TRUNCATE orders'
  passes: ["typeorm migration:revert", "typeorm schema:log"]

- names: [sequelize]
  aliases: [sequelize-cli]
  checked: the source of sequelize-cli 6.6
  options:
    values: [--env, --url, --config, --to, --name]
  # Without an address, the environment's name picks a database from the project's settings.
  target: {database: [--url, $DATABASE_URL, --env, $NODE_ENV], environment: [--env, $NODE_ENV]}
  verbs:
    - {verb: "db:drop|db:migrate:undo:all", destroys: database}
    - {verb: "db:migrate:undo|db:seed:undo*", only: production, destroys: database, says: Undoes migrations or seeds}
    - {verb: "db:seed|db:seed:all", uses_database: seed}
  catches:
    - sequelize-cli db:drop
    - sequelize db:seed:undo:all --env production
    - DATABASE_URL=postgres://prod-db.example.com/shop sequelize db:seed:all
  passes: ["sequelize db:migrate:undo", "NODE_ENV=test sequelize db:drop"]

- names: [knex, kysely, kysely-ctl]
  checked: the source of knex 3.3, and the README of kysely-ctl 0.20
  options:
    values: [--env|--environment, --connection, --knexfile, --client, --cwd]
  target: {database: [--connection, $DATABASE_URL, --env, $NODE_ENV], environment: [--env, $NODE_ENV]}
  verbs:
    - {verb: ["migrate:rollback", migrate rollback], with: --all, destroys: database}
    - {verb: ["migrate:rollback|migrate:down", migrate down], only: production, destroys: database,
      says: Undoes migrations}
    - {verb: ["seed:run", seed run], uses_database: seed}
  catches:
    - knex migrate:rollback --all
    - knex migrate:down --env production
    - DATABASE_URL=postgres://prod-db.example.com/shop knex seed:run
  passes: ["knex migrate:rollback", "knex migrate:rollback --all --env test"]

- names: [mikro-orm]
  aliases: [mikro-orm-esm]
  checked: the source of @mikro-orm/cli 6.6
  options:
    values: [--config, --contextName, -t|--to]
    switches: [-r|--run]
  target: {database: [$MIKRO_ORM_CLIENT_URL, $MIKRO_ORM_DB_NAME, $DATABASE_URL], host: $MIKRO_ORM_HOST}
  verbs:
    - {verb: "schema:drop|schema:fresh", with: --run, destroys: database}
    - {verb: "migration:fresh", destroys: database}
    - {verb: "migration:down", with: --to=0, destroys: database}
    - {verb: "migration:down", only: production, destroys: database, says: Undoes migrations}
    - {verb: "database:import", sql_files: first}
    - {verb: "seeder:run", uses_database: seed}
  catches:
    - mikro-orm schema:drop -r
    - mikro-orm migration:fresh --seed
    - mikro-orm migration:down --to 0
    - MIKRO_ORM_HOST=prod-db.example.com mikro-orm migration:down
    - echo 'DROP TABLE orders' > build/a.sql; mikro-orm database:import build/a.sql
    - DATABASE_URL=postgres://prod-db.example.com/shop mikro-orm seeder:run
  passes: ["mikro-orm schema:drop --dump", "mikro-orm migration:down"]

- names: [ace]
  aliases: [adonis]
  checked: the source of @adonisjs/lucid 21.8
  options:
    values: [-c|--connection, --batch, --step]
  dry_run: [--dry-run]
  loads: [.env.local, .env]
  target: {database: [$DATABASE_URL, $DB_DATABASE], host: $DB_HOST, environment: $NODE_ENV}
  verbs:
    - {verb: "migration:fresh|migration:refresh|migration:reset|db:wipe|db:truncate", destroys: database}
    - {verb: "migration:rollback", with: --batch=0, destroys: database}
    - {verb: "migration:rollback", only: production, destroys: database, says: Undoes migrations}
    - {verb: "db:seed", uses_database: seed}
  catches:
    - node ace migration:fresh --force
    - ace migration:rollback --batch 0
    - NODE_ENV=production ace migration:rollback
    - DB_HOST=prod-db.example.com ace db:seed
  passes: ["ace migration:rollback", "ace migration:reset --dry-run"]

- names: [db-migrate]
  checked: the source of db-migrate 0.11
  options:
    values: [-e|--env, -c|--count, --config]
  dry_run: [--dry-run]
  loads: [.env]
  target: {database: [$DATABASE_URL, --env]}
  verbs:
    - {verb: "reset|reset:*", destroys: database}
    - {verb: "db:drop", destroys: database, target: {server: $DATABASE_URL, database: first}}
  catches: [db-migrate reset, "db-migrate db:drop shop"]
  passes: [db-migrate down, db-migrate reset --dry-run]

- names: [graphile-migrate]
  checked: the source of graphile-migrate 1.4
  target: {database: $DATABASE_URL}
  verbs:
    - {with: --shadow}
    - {verb: reset, with: --erase, destroys: database}
    - {verb: run, sql: input, sql_files: first}
  catches: [graphile-migrate reset --erase, echo 'TRUNCATE orders' | graphile-migrate run]
  passes: [graphile-migrate reset --shadow --erase, graphile-migrate watch]

- names: [rails, rake]
  checked: the tasks of Active Record 6.1
  options:
    values: [-e|--environment, -f|--rakefile, --db|--database]
  help: [--help, -h, -T|--tasks, -D|--describe, -W|--where, -P|--prereqs]
  dry_run: [--dry-run]
  # Without an address, the environment's name picks a database from config/database.yml.
  target:
    database: [DATABASE_URL=, $DATABASE_URL, RAILS_ENV=, --environment, $RAILS_ENV]
    environment: [RAILS_ENV=, --environment, $RAILS_ENV]
  verbs:
    - {verb: generate|g|destroy|d|new}
    - {verb: "... db:*", with: -n}
    - verb:
        - ... db:drop|db:drop:*|db:purge|db:purge:*|db:reset|db:reset:*|db:setup|db:setup:*|db:truncate_all
        - ... db:schema:load*|db:structure:load*|db:migrate:reset*|db:seed:replant
      destroys: database
    - {verb: "... db:migrate", text: {from: VERSION=, matches: ^0$}, destroys: database}
    - {verb: "... db:rollback*|db:migrate:down*|db:migrate:redo*", only: production, destroys: database,
      says: Undoes migrations}
    - verb: runner|r|console|c
      without: [-s, --sandbox]
      text:
        from: [rest, input]
        matches: >-
          (?x) (?-i:\b[A-Z]\w*) (?:\.all|\.unscoped)? \.(?:delete_all|destroy_all)\b
          | connection\.(?:truncate|drop_table) | execute\W+(?:truncate|drop\stable)\b
      destroys: database
    - {verb: dbconsole|db, sql: input}
    - {verb: "... db:seed|db:fixtures:load", uses_database: seed}
    - {verb: "... test|t|test:*|spec|spec:*|db:test:*", uses_database: tests}
    - {verb: "credentials:show|credentials:fetch", prints_secret: the credentials of a Rails application}
  catches:
    - rails db:create db:schema:load
    - RAILS_ENV=test DATABASE_URL=postgres://localhost/shop rake db:reset
    - rails db:migrate VERSION=0
    - rails db:rollback RAILS_ENV=production
    - echo 'Shop::Order.destroy_all' | rails console
    - echo 'TRUNCATE orders' | rails dbconsole
    - DATABASE_URL=postgres://prod-db.example.com/shop rails db:seed
    - DATABASE_URL=postgres://prod-db.example.com/shop rails test
    - rails credentials:show
  passes:
    - rails generate task db:reset
    - rake -n db:drop
    - rake -T db:drop
    - rails db:drop RAILS_ENV=test
    - rails db:rollback db:seed test
    - rails runner -e test 'Order.delete_all'

- names: [django-admin, manage.py]
  checked: the commands of Django 5.2 and django-extensions 4.1
  options:
    values: [--settings, --database, --pythonpath, -c|--command, -v|--verbosity]
  dry_run: [--plan, --fake]
  target: {database: $DATABASE_URL, settings: [--settings, $DJANGO_SETTINGS_MODULE]}
  verbs:
    - {verb: [flush|reset_db|reset_schema, migrate * zero], destroys: database}
    - verb: shell|shell_plus
      text: {from: [--command, input], matches: '\.objects\.all\(\)\.delete\(\)|execute\W+(?:truncate|drop table)\b'}
      destroys: database
    - {verb: dbshell, sql: [--, input]}
    - {verb: loaddata|syncdata, uses_database: seed}
    - {verb: test, uses_database: tests}
  catches:
    - python manage.py migrate shop zero
    - echo 'Order.objects.all().delete()' | ./manage.py shell
    - python manage.py dbshell -- -c 'TRUNCATE orders'
    - DATABASE_URL=postgres://prod-db.example.com/shop django-admin loaddata orders
    - DATABASE_URL=postgres://prod-db.example.com/shop python manage.py test
  passes: [python manage.py sqlflush, python manage.py migrate shop zero --fake, python manage.py test]

- names: [alembic]
  checked: the source of alembic 1.20
  options:
    values: [-c|--config, -n|--name, -x, --tag]
  dry_run: [--sql]
  target: {database: [$DATABASE_URL, $SQLALCHEMY_DATABASE_URI], section: --name}
  verbs:
    - {verb: downgrade base|*@base, destroys: database}
    - {verb: downgrade, only: production, destroys: database, says: Undoes migrations}
  catches: [alembic -c alembic.ini downgrade base, alembic -n production downgrade -1]
  passes: [alembic downgrade -1, alembic stamp base]

- names: [flask]
  checked: the source of Flask-Migrate 4.1
  options:
    values: [-A|--app, -e|--env-file, -d|--directory, -x|--x-arg, --tag]
  dry_run: [--sql]
  loads: [--env-file, .env, .flaskenv]
  target: {database: [$DATABASE_URL, $SQLALCHEMY_DATABASE_URI, $FLASK_SQLALCHEMY_DATABASE_URI]}
  verbs:
    - {verb: db downgrade base|*@base, destroys: database}
    - {verb: db downgrade, only: production, destroys: database, says: Undoes migrations}
    - {verb: shell, text: {from: input, matches: '\.drop_all\(|\.query\.delete\(\)'}, destroys: database}
  catches:
    - flask --app shop db downgrade base
    - DATABASE_URL=postgres://prod-db.example.com/shop flask db downgrade
    - echo 'db.drop_all()' | flask shell
  passes: [flask db downgrade, flask db upgrade, flask run]

- names: [yoyo]
  checked: the source of yoyo-migrations 9.0
  options:
    values: [-d|--database, -c|--config, -r|--revision, -m|--match]
    switches: [-a|--all]
  target: {database: --database}
  verbs:
    - {verb: rollback|reapply, with: --all, destroys: database}
  catches: [yoyo rollback --all --batch]
  passes: [yoyo rollback, yoyo apply --all]

- names: [dbt]
  checked: the source of dbt-core 1.12
  options:
    values: [-t|--target, -s|--select, --exclude, --profile, --project-dir, --profiles-dir, --vars]
    switches: [-f|--full-refresh]
  target: {target: [--target, $DBT_TARGET]}
  verbs:
    - {verb: run|build|seed, with_all: [--full-refresh, --target=prod|production|prd], destroys: database,
      says: Drops incremental tables and builds them again}
  catches: [dbt run --full-refresh --target prod]
  passes: [dbt run --full-refresh, dbt run --target prod]

- names: [artisan]
  checked: the commands of illuminate/database 8.83
  options:
    values: [--env, --database, --execute, --class, --path]
  help: [--help, -h]
  dry_run: [--pretend]
  loads: {code: frameworks.laravel_env_files}
  target: {database: [$DB_URL, $DATABASE_URL, $DB_DATABASE], host: $DB_HOST, environment: [--env, $APP_ENV]}
  verbs:
    - {verb: "migrate:fresh|migrate:refresh|migrate:reset|db:wipe", destroys: database}
    - {verb: "migrate:rollback", only: production, destroys: database, says: Undoes migrations}
    - verb: tinker
      text:
        from: [--execute, input]
        matches: (?:::|->)truncate\(\)|Schema::drop|(?:::query\(\)|::table\([^()]*\))->delete\(\)
      destroys: database
    - {verb: db, sql: input}
    - {verb: "db:seed", uses_database: seed}
    - {verb: test, uses_database: tests}
    - {verb: "key:generate", without: --show, only: production, destroys: credential,
      says: Replaces the key that the application's data is encrypted with}
  catches:
    - php artisan migrate:fresh --env=testing
    - php artisan migrate:rollback --env=production
    - php artisan tinker --execute='DB::table("orders")->truncate()'
    - echo 'DROP TABLE orders' | php artisan db
    - DB_HOST=prod-db.example.com php artisan db:seed
    - DB_HOST=prod-db.example.com php artisan test
    - APP_ENV=production php artisan key:generate --force
  passes:
    - php artisan migrate:reset --pretend
    - DB_DATABASE=shop_test php artisan migrate:fresh
    - php artisan key:generate
    - php artisan test

- names: [sail]
  checked: from memory
  options: {in_front: true}
  verbs:
    - {verb: artisan|art|a, runs: rest, program: artisan}
    - {verb: php, runs: rest, program: php}
    - {verb: down, runs: rest, program: docker compose down}
    - {verb: mysql|mariadb|psql, sql: input}
  catches:
    - ./vendor/bin/sail artisan migrate:fresh
    - sail php artisan db:wipe
    - sail down -v
    - echo 'DROP TABLE orders' | sail mysql
  passes: [sail artisan migrate, sail down]

# Symfony's bin/console takes the start of each part of a command's name, as in `d:d:d`.
- names: [console]
  aliases: [doctrine, doctrine-migrations]
  checked: the list of commands in doctrine/DoctrineBundle; their flags from memory
  options:
    values: [-e|--env, -c|--connection, --em]
    switches: [-f|--force, -n|--no-interaction]
  help: [--help, -h]
  dry_run: [--dry-run]
  loads: {code: frameworks.symfony_env_files}
  target: {database: $DATABASE_URL, environment: [--env, $APP_ENV]}
  # Symfony's standard settings add `_test` to the database's name there.
  throwaway: {environment: test}
  verbs:
    - {verb: "d*:d*:d*|d*:s*:d*|orm:schema-tool:drop", with: --force, destroys: database}
    - {verb: "d*:f*:l*", with: --append, uses_database: seed}
    - {verb: "d*:f*:l*", destroys: database, says: Empties every table before it loads fixtures}
    - {verb: "d*:m*:m*|migrations:migrate|migrate first|0", destroys: database}
    - {verb: "d*:m*:m*|migrations:migrate|migrate prev", only: production, destroys: database, says: Undoes migrations}
    - {verb: "d*:q*:s*|dbal:run-sql", sql: rest}
  catches:
    - php bin/console d:d:d --force
    - DATABASE_URL=postgres://prod-db.example.com/shop bin/console doctrine:fixtures:load --append
    - bin/console doctrine:fixtures:load -n
    - bin/console doctrine:migrations:migrate first
    - bin/console doctrine:migrations:migrate prev --env=prod
    - bin/console dbal:run-sql 'TRUNCATE orders'
  passes:
    - bin/console doctrine:schema:drop --dump-sql
    - bin/console doctrine:database:drop --force --env=test
    - bin/console doctrine:migrations:migrate -n

- names: [symfony]
  checked: from memory
  options: {in_front: true}
  verbs:
    - {verb: console, runs: rest, program: console}
    - {verb: php, runs: rest, program: php}
    - {verb: run, runs: rest}
  catches: ["symfony console doctrine:schema:drop --force", "symfony php artisan db:wipe", symfony run dropdb shop]
  passes: ["symfony console cache:clear", symfony serve]

- names: [wp]
  aliases: [wp-cli, wp-cli.phar]
  checked: the source of wp-cli/db-command; its other commands from memory
  options:
    values: [--path, --url, --ssh]
  dry_run: [--dry-run]
  dialect: mysql
  target: {server: --ssh, site: --url}
  verbs:
    - verb: [db drop|reset|clean, site empty|delete, "@* db drop|reset|clean", "@* site empty|delete"]
      destroys: database
    - {verb: [db import, "@* db import"], only: production, destroys: database, says: Replaces tables with a dump}
    - {verb: [db import, "@* db import"], sql_files: first}
    - {verb: [db query|cli|connect, "@* db query|cli|connect"], sql: [rest, input]}
    - {verb: [search-replace, "@* search-replace"], without: --export, only: production, destroys: database,
      says: Rewrites text in every table}
  catches:
    - wp @staging site empty --yes
    - wp @prod db import old.sql
    - echo 'DROP TABLE wp_posts' | wp db import -
    - wp db query 'TRUNCATE wp_posts'
    - wp @prod search-replace old new
  passes: [wp db export, wp cache flush, wp search-replace old new, wp @prod search-replace old new --dry-run]

- names: [drush]
  checked: the source of drush-ops/drush
  options:
    values: [-r|--root, -l|--uri, --db-url, --database, --file]
  dry_run: [-s|--simulate]
  dialect: mysql
  target: {database: --db-url, site: --uri}
  verbs:
    - verb:
        - ... sql[:-]drop|sql[:-]create|sql[:-]sync|sql[:-]sanitize|sqlsan
        - ... site[:-]install|si|sin|field[:-]delete
      destroys: database
    # With ids after the kind of entity, only those are deleted.
    - {verb: "... entity[:-]delete|edel * *"}
    - {verb: "... entity[:-]delete|edel", destroys: database}
    - {verb: "... sql[:-]query|sqlq|sql[:-]cli|sqlc", sql: [rest, input], sql_files: --file}
  catches: ["drush @live sql:drop -y", "drush entity:delete node", drush sqlq 'TRUNCATE node']
  passes: [drush cr, "drush entity:delete node 7", "drush sql:dump", drush help sql-drop]

- names: [mix]
  checked: the tasks of elixir-ecto/ecto_sql; those of Ash and Hex from memory
  options:
    values: [-r|--repo, -n|--step, --to]
  # Without an address, the environment's name picks a database from the project's settings.
  target: {database: [$DATABASE_URL, $MIX_ENV], environment: $MIX_ENV}
  verbs:
    - {verb: "... ecto.drop|ecto.drop,|ecto.reset|ecto.reset,|ash.reset|ash.tear_down|ash_*.drop", destroys: database}
    - {verb: ... ecto.rollback, with: [--all, --to=0], destroys: database}
    - {verb: ... ecto.rollback, only: production, destroys: database, says: Undoes migrations}
    - {verb: [run *seeds.exs, ecto.setup], uses_database: seed}
    - {verb: test, uses_database: tests}
    - {verb: hex.publish, with: --revert, destroys: cloud, says: Removes a published release}
  catches:
    - mix do ecto.drop, ecto.create
    - mix ecto.rollback --all
    - MIX_ENV=prod mix ecto.rollback
    - DATABASE_URL=ecto://prod-db.example.com/shop mix run priv/repo/seeds.exs
    - DATABASE_URL=ecto://prod-db.example.com/shop mix test
    - mix hex.publish --revert 1.0.0
  passes: [MIX_ENV=test mix ecto.reset, mix ecto.rollback, mix help ecto.drop, mix test]

- names: [dotnet]
  checked: the manual of dotnet nuget delete; the others from memory
  options:
    in_front: true
    subcommands: {ef|dotnet-ef: dotnet-ef}
  verbs:
    - {text: {from: rest, matches: '(?:^| )(?:--help|-h)(?: |$)'}}
    - {verb: tool run, runs: rest}
    - {verb: nuget delete, destroys: cloud, says: Deletes or unlists a published package}
    - {verb: user-secrets clear, destroys: credential}
    - {verb: user-secrets list, prints_secret: the secrets of a .NET project}
    - {verb: test, uses_database: tests}
  catches:
    - dotnet ef database drop -f
    - dotnet tool run dotnet-ef database drop
    - dotnet nuget delete Shop 1.0.0 --non-interactive
    - dotnet user-secrets clear
    - dotnet user-secrets list
    - ConnectionStrings__DefaultConnection='Server=prod-db;Database=shop' dotnet test
  passes: [dotnet test, dotnet nuget delete --help, dotnet nuget locals all --clear]

- names: [dotnet-ef]
  checked: the reference of the EF Core tools
  options:
    values: [-c|--context, -p|--project, -s|--startup-project, --connection, --framework, --configuration]
  dry_run: [--dry-run]
  target:
    database: [--connection, $ConnectionStrings__DefaultConnection]
    environment: [$ASPNETCORE_ENVIRONMENT, $DOTNET_ENVIRONMENT]
  verbs:
    - {verb: [database drop, database update 0], destroys: database}
  catches: [dotnet-ef database update 0]
  passes: [dotnet ef database update, dotnet ef database drop --dry-run, dotnet ef migrations remove]

- names: [flyway]
  checked: the usage text in flyway/flyway
  options:
    style: words
  target: {database: [-url, $FLYWAY_URL], environment: -environment}
  verbs:
    - {verb: ... clean, destroys: database}
    - {verb: undo, only: production, destroys: database, says: Undoes migrations}
  catches: [flyway info clean migrate, flyway -environment=production undo]
  passes: [flyway migrate, "flyway -url=jdbc:postgresql://localhost/shop_test clean"]

- names: [liquibase]
  checked: the usage text of liquibase 4
  options:
    values: [--url, --sql, --sqlFile|--sql-file, --changeLogFile|--changelog-file, --defaultsFile|--defaults-file]
  target: {database: [--url, $LIQUIBASE_COMMAND_URL]}
  verbs:
    - {verb: drop-all|dropAll, destroys: database}
    - {verb: rollback*sql}
    - {verb: rollback*, only: production, destroys: database, says: Undoes migrations}
    - {verb: execute-sql|executeSql, sql: --sql, sql_files: --sql-file}
  catches:
    - liquibase dropAll
    - liquibase --url=jdbc:postgresql://prod-db/shop rollback-count 1
    - liquibase execute-sql --sql 'TRUNCATE orders'
  passes: [liquibase update, "liquibase --url=jdbc:postgresql://prod-db/shop rollback-count-sql 1"]

- names: [dbmate]
  checked: the source of amacneil/dbmate
  options:
    style: go
    values: [-u|--url, -e|--env, --env-file, -d|--migrations-dir, -s|--schema-file, --migrations-table]
  loads: [--env-file, .env]
  # --env names the variable that holds the address.
  target: {database: [--url, --env, $DATABASE_URL]}
  verbs:
    - {verb: drop, destroys: database}
    - {verb: rollback|down, only: production, destroys: database, says: Undoes migrations}
  catches: [dbmate drop, dbmate -u postgres://prod-db/shop down]
  passes: [dbmate down, dbmate -e TEST_DATABASE_URL drop]

- names: [diesel]
  checked: the source of diesel_cli 2
  options:
    values: [--database-url, --config-file, --migration-dir, -n|--number]
    switches: [-a|--all]
  loads: [.env]
  target: {database: [--database-url, $DATABASE_URL]}
  verbs:
    - {verb: database|db reset|drop, destroys: database}
    - {verb: migration revert|redo, with: --all, destroys: database}
    - {verb: migration revert|redo, only: production, destroys: database, says: Undoes migrations}
  catches: [diesel db reset, diesel migration redo -a, diesel --database-url postgres://prod-db/shop migration revert]
  passes: [diesel migration redo, diesel database setup]

- names: [sqlx]
  checked: the source of sqlx-cli 0.8
  options:
    values: [-D|--database-url, --source, --target-version]
  dry_run: [--dry-run]
  loads: [.env]
  target: {database: [--database-url, $DATABASE_URL]}
  verbs:
    - {verb: database|db drop|reset, destroys: database}
    - {verb: migrate|mig revert, with: --target-version=0, destroys: database}
    - {verb: migrate|mig revert, only: production, destroys: database, says: Undoes migrations}
  catches:
    - cargo sqlx database drop -y
    - sqlx migrate revert --target-version 0
    - sqlx migrate revert -D postgres://prod-db/shop
  passes: [sqlx migrate revert, sqlx db reset -y -D postgres://localhost/shop_test]

- names: [sea-orm-cli]
  aliases: [sea]
  checked: the source of sea-orm-cli 1
  options:
    values: [-u|--database-url, -d|--migration-dir, -s|--database-schema, -n|--num]
  loads: [.env]
  target: {database: [--database-url, $DATABASE_URL]}
  verbs:
    - {verb: migrate fresh|refresh|reset, destroys: database}
    - {verb: migrate down, only: production, destroys: database, says: Undoes migrations}
  catches: [sea-orm-cli migrate -d db refresh, sea-orm-cli migrate down -u postgres://prod-db/shop]
  passes: [sea-orm-cli migrate down, sea-orm-cli migrate generate reset]

# Its verb comes last, after a driver and an address that may be left out.
- names: [goose]
  checked: the source of pressly/goose
  options:
    style: go
    values: [-dir, -table, -env, -timeout, -certfile, -ssl-cert, -ssl-key, -t|--text]
  loads: [-env, .env]
  target: {database: [url, $GOOSE_DBSTRING]}
  verbs:
    - {verb: ... create}
    - {text: {from: rest, matches: '(?:^| )(?:reset|down-to 0)$'}, destroys: database}
    - {text: {from: rest, matches: '(?:^| )(?:down|redo|down-to \d+)$'}, only: production, destroys: database,
      says: Undoes migrations}
  catches: [goose -dir db postgres "$DATABASE_URL" reset, goose down-to 0, goose postgres postgres://prod-db/shop down]
  passes: [goose create reset, goose down, goose postgres 'host=localhost dbname=shop_test' reset]

- names: [migrate]
  checked: the usage text in golang-migrate/migrate
  options:
    style: go
    values: [-source, -path, -database, -prefetch, -lock-timeout]
  target: {database: -database}
  verbs:
    - {verb: "down [0-9]*", only: production, destroys: database, says: Undoes migrations}
    - {verb: "down [0-9]*"}
    # Without a number, `down` undoes every migration.
    - {verb: drop|down, with: -database, destroys: database}
  catches: [migrate -path db -database "$DATABASE_URL" down -all, migrate -database postgres://prod-db/shop down 1]
  passes: [migrate -path db -database "$DATABASE_URL" down 1, migrate down]
