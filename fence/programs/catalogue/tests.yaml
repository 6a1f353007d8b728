# Test runners

- names: [pytest, py.test, unittest, nose2, tox, nox, behave, jest, vitest, mocha, ava, jasmine, rspec, phpunit, pest]
  checked: it goes by no verb, and by no option but these
  help: [-h|--help, --version]
  dry_run: [--co|--collect-only, --listTests, --dry-run]
  verbs:
    - {uses_database: tests}
  catches: ["DATABASE_URL=postgres://prod-db.example.com/shop pytest -q"]
  passes:
    - DATABASE_URL=postgres://localhost/shop_test pytest -q
    - DATABASE_URL=postgres://prod-db.example.com/shop pytest --collect-only

- names: [go, mvn, mvnw, gradle, gradlew, playwright, cypress]
  checked: from memory
  verbs:
    - {verb: [test|verify, clean test|verify], uses_database: tests}
  catches: [DB_HOST=db.prod.example.com go test ./...]
  passes: [DB_HOST=db.staging.example.com go test ./..., DB_HOST=db.prod.example.com go build]
