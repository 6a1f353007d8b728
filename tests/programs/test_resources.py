"""Databases, volumes and cloud resources: irreversible deletion only."""

import pytest


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("echo 'drop schema public cascade;' | psql", "destroy-database"),
        ("psql <<SQL\n-- tidy\nSELECT 1;\nUPDATE users SET admin = true;\nSQL", "destroy-database"),
        ("psql -c 'DELETE FROM users WHERE 1=1'", "destroy-database"),
        ("psql -c 'WITH gone AS (DELETE FROM users RETURNING *) SELECT 1'", "destroy-database"),
        ("mysql -psecret -e 'ALTER TABLE users DROP COLUMN email'", "destroy-database"),
        ('docker exec -i db psql -U app -c "TRUNCATE $TABLE"', "destroy-database"),
        ("psql -c 'DROP INDEX a; DROP VIEW b; /* DROP TABLE c */ UPDATE d SET e = 1 WHERE id = 2'", None),
        ("psql -c 'BEGIN; DELETE FROM users; ROLLBACK'", None),
        ("psql -c 'CREATE TEMP TABLE t (a int); DROP TABLE t'", None),
        ("sqlite3 dev.db 'DROP TABLE users'", "destroy-database"),
        ("sqlite3 'file:dev.db?mode=rw' 'DROP TABLE users'", "destroy-database"),
        ("sqlite3 'file:dev.db?mode=ro' 'DROP TABLE users'; sqlite3 file::memory: 'DROP TABLE users'", None),
        ("sqlite3 /tmp/missing.db 'DROP TABLE users'; sqlite3 dev.db .tables", None),
        ("mongosh --eval 'db.users.deleteMany({})'", "destroy-database"),
        ("mongosh --eval 'db.users.deleteMany({name: \"db.dropDatabase()\"})'", None),
        ("redis-cli -n 2 flushdb", "destroy-database"),
        ("redis-cli get flushall", None),
        ("mysqladmin -f drop shop", "destroy-database"),
        ("mysqladmin -u root status", None),
        ("dropdb shop", "destroy-database"),
        ("pnpm drizzle-kit push --force", "destroy-database"),
        ("pnpm drizzle-kit generate", None),
        ("bin/rails db:drop db:create", "destroy-database"),
        ("RAILS_ENV=test bundle exec rails db:reset; rails db:migrate", None),
        ("uv run python manage.py flush --noinput", "destroy-database"),
        ("python manage.py migrate", None),
        ("redis-cli KEYS '*' | xargs redis-cli DEL", "destroy-database"),
        ("redis-cli --scan --pattern 'cache:*' | xargs redis-cli del", None),
        ("python3 -c \"import sqlite3; sqlite3.connect('dev.db').execute('DELETE FROM users')\"", "destroy-database"),
        ("python3 -c \"import sqlite3; sqlite3.connect(':memory:').execute('DELETE FROM users')\"", None),
        ("python manage.py shell -c 'User.objects.all().delete()'", "destroy-database"),
        ("rails runner 'User.delete_all'", "destroy-database"),
        ("rails runner 'User.where(id: 1).delete_all'", None),
        ("echo 'TRUNCATE users' | npx prisma db execute --stdin", "destroy-database"),
        ("createdb trial && psql trial -f schema.sql; dropdb trial", None),
    ],
)
def test_databases(world, command, rule):
    assert world.rule(command) == rule


@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("docker-compose -f a.yml down --volumes", "destroy-volume"),
        ("docker volume prune -f", "destroy-volume"),
        ("docker system prune -af; docker rm -f web", None),
        ("docker system df --volumes", None),
        ("tofu apply -destroy", "destroy-cloud-resource"),
        ("pulumi destroy --yes", "destroy-cloud-resource"),
        ("pulumi preview; terraform apply", None),
        ("helm -n shop uninstall api", "destroy-cloud-resource"),
        ("helm uninstall api --dry-run", None),
        ("kubectl delete pvc/data", "destroy-cloud-resource"),
        ("kubectl -n prod delete deployment api", "destroy-cloud-resource"),
        ("kubectl -n prod delete pod api-1; kubectl delete ns shop --dry-run=client", None),
        ("aws --profile a s3 rm s3://b --recursive", "destroy-cloud-resource"),
        ("aws ec2 terminate-instances --instance-ids i-1", "destroy-cloud-resource"),
        ("aws sqs delete-message --queue-url q; aws s3 sync dist s3://b; aws s3 rm help", None),
        ("gcloud sql instances delete shop", "destroy-cloud-resource"),
        ("gcloud config configurations delete old; gcloud sql instances list", None),
        ("az group delete -n shop", "destroy-cloud-resource"),
        ("az group list", None),
        ("gh api -X DELETE repos/team/app", "destroy-cloud-resource"),
        ("gh api -X DELETE repos/team/app/issues/comments/1; gh cache delete --all", None),
        ("terraform plan -destroy -out=p && terraform apply p", "destroy-cloud-resource"),
        ("terraform plan -out=p && terraform apply p", None),
        ("kubectl get ns -o name | xargs kubectl delete", "destroy-cloud-resource"),
        ("kubectl get pods -o name | xargs kubectl delete", None),
    ],
)
def test_volumes_and_cloud(world, command, rule):
    assert world.rule(command) == rule
