# Test runners

- names: [pytest]
  checked: from memory
  verbs:
    - {uses_database: tests}
  catches: ["DATABASE_URL=postgres://prod-db.example.com/shop pytest"]
  passes: ["DATABASE_URL=postgres://localhost/shop_test pytest"]
