# Task runners

- names: [make, gmake]
  code: tasks.make

- names: [just]
  code: tasks.just

- names: [mise]
  code: tasks.mise
