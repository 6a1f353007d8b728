schema: 2
name: prod-db-guard
version: 1.0.0
description: Asks before any session with a production database, and before destructive SQL or MongoDB drops.
tags: [database, postgres, mysql, mongodb, redis, production]
fits: [prisma/schema.prisma, config/database.yml, alembic.ini, db/migrate, migrations, supabase/config.toml]
rules:
  - id: prod-db-session
    effect: ask
    match:
      - run: &clients [psql, mysql, mariadb, mongosh, mongo, redis-cli]
        regex: '(?i)(^|[^a-z])prod(uction)?([^a-z]|$)'
      - {does: connect, run: *clients, host: ["prod[-_.]*", "production[-_.]*", "*[-_.]prod[-_.]*"]}
    message: This connects to a production database.
    instead: Use a local copy or a staging database.
    tests:
      catches: [psql -h db.prod.example.com, psql $PROD_DATABASE_URL, PGHOST=prod-db.example.com psql shop]
      passes: [psql -c 'select * from products', echo psql prod]
  - id: prod-db-destructive-sql
    effect: ask
    match: {does: destroy-resource, run: [psql, mysql, mariadb]}
    message: Dropped or emptied tables come back only from a backup.
    instead: Take a dump first, or run it inside BEGIN and ROLLBACK to see its effect.
    tests:
      catches: [psql -c 'TRUNCATE orders', mysql -e 'DROP DATABASE shop']
      passes: ['psql -c "SELECT ''DROP TABLE x''"']
  - id: prod-db-mongo-drop
    effect: ask
    match: {does: destroy-resource, run: [mongosh, mongo]}
    message: A dropped database or collection comes back only from a backup.
    instead: Run mongodump first.
    tests:
      catches: [mongosh --eval 'db.dropDatabase()']
      passes: [mongosh --eval 'db.users.countDocuments()']
