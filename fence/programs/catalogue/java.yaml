# Java

- names: [java]
  checked: java 17 --help
  options:
    style: words
    in_front: true
    values: [-cp|-classpath|--class-path, -p|--module-path, --add-modules, --add-opens, --add-exports]
    switches: [-jar]
  verbs:
    - {with: -jar, runs: rest}
  catches: [java -Xmx1g -jar tools/jenkins-cli.jar -s https://ci.example.com delete-job release]
  passes: [java -jar app.jar]
