# ORMs and migrations

- names: [prisma, drizzle-kit, rails, rake, django-admin, manage.py, artisan, sail, alembic, sequelize, sequelize-cli, typeorm, knex, mix, flyway, liquibase, dbmate, dotnet]
  code: resources.destroy
