# Hosting platforms

- names: [heroku]
  checked: the command manifest of heroku 11.10
  options:
    values: [-a|--app, -r|--remote, --confirm]
    subcommands:
      pg:psql|psql|data:pg:psql: {values: [-c|--command, -f|--file, --credential]}
      run|run:detached|run:inside|ps:exec:
        values: [-e|--env, -s|--size, --type, --dyno]
        switches: [-x|--exit-code, --no-tty, --no-notify, --no-launcher, --tail]
  target: {app: [--app, $HEROKU_APP], remote: --remote}
  verbs:
    - {verb: [run|run:detached|ps:exec, run:inside *], code: platforms.heroku_run}
    - {verb: pg:psql|psql|data:pg:psql, sql: [--command, input], sql_files: --file}
    - verb: destroy|apps:destroy|apps:delete|addons:destroy|addons:remove|spaces:destroy|pg:reset|data:pg:destroy
      destroys: cloud
    - {verb: pg:copy|pg:backups:restore, destroys: database, says: Replaces everything in a database}
    - {verb: pg:backups:delete, destroys: backup}
    - verb: access:remove|members:remove|keys:clear|domains:clear|apps:transfer|*pg:credentials:destroy
      destroys: access
    - {verb: auth:token, prints_secret: a secret from heroku}
    - {verb: config|ci:config|*pg:credentials:url|redis:credentials, prints_secret: the secrets of a Heroku app}
    - verb: config:get|ci:config:get
      text: {from: first, matches: 'key|secret|token|passw|(database|redis|mongodb)_ur[il]'}
      prints_secret: a secret of a Heroku app
  catches:
    - heroku run rails db:reset -a shop
    - heroku run -a shop 'cd api && rails db:drop'
    - heroku run -a shop -- bash -c 'rails db:drop'
    - heroku pg:psql -a shop -c 'DROP TABLE orders'
    - heroku apps:destroy -a shop --confirm shop
    - heroku pg:backups:restore b101 DATABASE_URL -a shop
    - heroku pg:backups:delete b101 -a shop
    - heroku access:remove ann@example.com -a shop
    - heroku auth:token
    - heroku config -a shop
    - heroku config:get DATABASE_URL -a shop
  passes:
    - heroku run rails db:migrate -a shop
    - 'heroku run rails runner "puts User.where(admin: true).count" -a shop'
    - heroku pg:psql -a shop -c 'SELECT count(*) FROM orders'
    - heroku pg:backups:capture -a shop
    - heroku config:get NODE_ENV -a shop
    - heroku config:unset DEBUG -a shop
    - heroku help apps:destroy

- names: [fly]
  aliases: [flyctl]
  checked: the commands in superfly/flyctl
  options:
    style: cobra
    values: [-a|--app, -c|--config, -t|--access-token, -o|--org, -C|--command, -u|--user]
  target: {app: [--app, $FLY_APP], config: --config}
  verbs:
    - {verb: [ssh console, console], shell: --command, host: [--app, a Fly machine]}
    - {verb: machine|machines|m exec, shell: last, host: [--app, a Fly machine]}
    - {verb: postgres|pg|mpg connect, sql: input}
    - {verb: [certs|mcp|regions|wireguard|wg, machine|machines|m run]}
    - {verb: [secrets unset, secrets keys delete|rm], destroys: credential}
    - {verb: [orgs remove, mpg users|user delete|remove|rm|del], destroys: access}
    - {verb: [... destroy|delete, apps|app|volumes|volume|vol|v|machine|machines|m|mpg remove|rm], destroys: cloud}
    - {verb: auth token, prints_secret: the Fly token}
  catches:
    - fly ssh console -a shop -C 'rails db:drop'
    - fly machine exec 1234 'rails db:drop'
    - echo 'DROP DATABASE shop' | fly postgres connect -a shop-db
    - fly secrets unset STRIPE_KEY
    - fly orgs remove team ann@example.com
    - flyctl volumes destroy vol_123 -y
    - fly apps rm shop
    - fly auth token
  passes:
    - fly volumes list
    - fly deploy -a shop
    - fly certs delete old.example.com
    - fly ssh console -C 'ls /data'

- names: [vercel]
  aliases: [vc]
  checked: the command definitions of vercel 64.0
  options:
    values: [-S|--scope, -t|--token, -A|--local-config, -Q|--global-config, --cwd, -e|--environment, -X|--method]
    switches: [-y|--yes, -s|--safe]
  target: {team: --scope}
  verbs:
    - {verb: env run, runs: --}
    # The first spares whatever a domain points to, and the second names a single deployment.
    - {verb: rm|remove, with: --safe}
    - verb: rm|remove
      text: {from: rest, matches: '^(dpl_\w+|(https://)?[\w-]{1,60}-([a-z\d]{9}|git)-[\w-]{1,60}\.vercel\.app/?)$'}
    - verb:
        - rm|remove
        - project|projects|domain|domains|dns|integration-resource|ir|storage|*-config rm|remove|delete
        - blob del|delete-store|empty-store
        - blob store rm|remove
      destroys: cloud
    - {verb: env rm|remove, only: production, destroys: credential, says: Deletes a setting of the live site}
    - verb: api
      with: --method=delete
      text: {from: first, matches: '/(projects|domains|teams)/[^/]+$'}
      destroys: cloud
  catches:
    - vercel env run -- npx prisma migrate reset
    - vercel remove shop --yes
    - vercel domains rm example.com
    - vercel env rm DATABASE_URL production -y
    - vercel api /v9/projects/shop -X DELETE
  passes:
    - vercel --prod
    - vercel remove shop --safe
    - vercel rm shop-3kf9a0b2c-team.vercel.app
    - vercel rm https://shop-git-fix-team.vercel.app
    - vercel env rm DEBUG preview
    - vercel alias rm beta.example.com

- names: [netlify]
  aliases: [ntl, netlify-cli]
  checked: the command definitions of netlify-cli 26.2
  options:
    values: [--auth, --filter, --site, --context, -q|--query, -d|--data]
    subcommands:
      dev:exec: {in_front: true}
  target: {site: [--site, $NETLIFY_SITE_ID]}
  verbs:
    - {verb: dev:exec, runs: rest}
    - {verb: database|db connect, sql: [--query, input]}
    - {verb: database|db reset, destroys: database}
    - {verb: [sites:delete|blobs:delete|blob:delete, api deleteSite|deleteDns*|deleteSiteForm], destroys: cloud}
    - verb: env:unset|env:delete|env:remove
      without: --context=dev|deploy-preview|branch*
      destroys: credential
      says: Deletes a setting of the live site
    - {verb: env:import, with: -r|--replace-existing, destroys: credential, says: Replaces every setting of a site}
    - {verb: env:list, with: [--plain, --json], prints_secret: the secrets of a Netlify site}
    - verb: env:get
      text: {from: first, matches: 'key|secret|token|passw|(database|redis|mongodb)_ur[il]'}
      prints_secret: a secret of a Netlify site
  catches:
    - netlify dev:exec npx prisma migrate reset --force
    - netlify db connect -q 'DROP TABLE orders'
    - netlify db reset
    - netlify sites:delete 1234 --force
    - netlify env:unset STRIPE_KEY
    - netlify env:import -r settings.txt
    - netlify env:list --plain
    - netlify env:get STRIPE_KEY
  passes:
    - netlify sites:list
    - netlify deploy --prod
    - netlify env:list
    - netlify env:unset DEBUG --context deploy-preview
    - netlify db migrations reset

- names: [railway]
  checked: the commands in railwayapp/cli
  options:
    values: [-s|--service, -e|--environment, -p|--project]
    subcommands:
      run|local: {in_front: true, switches: [--no-local, -v|--verbose]}
      ssh: {in_front: true, values: [-d|--deployment-instance, -i|--identity-file]}
  target: {project: --project, environment: --environment, service: --service}
  verbs:
    - {verb: run|local, runs: rest}
    - {verb: ssh keys|config}
    - {verb: ssh, shell: rest, host: [--environment, --service, a Railway service]}
    - {verb: connect, sql: input}
    - {verb: variable|variables|vars|var delete|rm|remove, only: production, destroys: credential}
    - {verb: variable|variables|vars|var set|delete|rm|remove|help}
    - {verb: variable|variables|vars|var, without: [--set, --set-from-stdin], prints_secret: a service's secrets}
    - {verb: variable|variables|vars|var|domain|tcp-proxy|flag|flags|skills|templates|sandbox|sandboxes|sbx}
    - {verb: ... delete|rm|remove, destroys: cloud}
  catches:
    - railway run -s api npx prisma migrate reset --force
    - railway ssh -- rails db:drop
    - echo 'TRUNCATE orders' | railway connect postgres
    - railway variable delete STRIPE_KEY -e production
    - railway variables --kv
    - railway volume delete -v data -y
    - railway environment rm staging
  passes:
    - railway up
    - railway run npm test
    - railway ssh keys remove old
    - railway variable set DEBUG=1
    - railway variables --set DEBUG=1

- names: [wrangler]
  checked: the command definitions of wrangler 4.86
  options:
    values: [-c|--config, -e|--env, --cwd, --name, --command, -f|--file, --path, --binding, --namespace-id]
    switches: [--local, --remote, -y|--yes]
  dry_run: [--dry-run]
  dialect: sqlite
  target: {environment: [--env, $CLOUDFLARE_ENV]}
  verbs:
    - {verb: d1|kv*|r2, with: --local}
    - {verb: d1 execute, sql: --command, sql_files: --file, target: {D1 database: first}}
    - {verb: d1 time-travel restore, destroys: database, says: Puts a database back to an earlier time}
    - {verb: r2 object put, uploads: --file}
    - {verb: r2 bucket dev-url enable, destroys: privacy}
    - verb:
        - preview|email|tail|dev|deploy
        - ... put
        - kv key
        - kv:key
        - pages deployment
        - queues subscription
        - r2 bucket cors|notification
        - containers|cloudchamber images|registries
    - {verb: [... secret delete, secrets-store store delete], destroys: credential}
    - {verb: [... delete|delete-vectors, queues purge], destroys: cloud}
    - {verb: auth token, prints_secret: the Cloudflare token}
  catches:
    - wrangler d1 execute shop --remote --command 'DROP TABLE orders'
    - wrangler d1 time-travel restore shop --timestamp 1700000000
    - wrangler r2 object put files/env --file .env
    - wrangler r2 bucket dev-url enable invoices
    - wrangler secret delete STRIPE_KEY
    - npx wrangler d1 delete shop -y
    - wrangler kv:namespace delete --binding CARTS
    - wrangler delete
    - wrangler auth token
  passes:
    - wrangler deploy
    - wrangler delete --dry-run
    - wrangler d1 execute shop --local --command 'DROP TABLE orders'
    - wrangler d1 execute shop --remote --command 'SELECT 1'
    - wrangler pages deployment delete 1234

- names: [firebase]
  aliases: [firebase-tools]
  checked: the command definitions of firebase-tools 15.38
  options:
    values: [-P|--project, --account, --token, -c|--config, --only, --import, --instance, --database, -d|--data]
  target: {project: --project}
  # A project with such a name exists only in the emulators.
  throwaway: {project: demo-*, emulator: [localhost:*, 127.0.0.1:*]}
  verbs:
    - {verb: emulators:exec, shell: last}
    - {verb: firestore:delete, destroys: cloud, target: {emulator: $FIRESTORE_EMULATOR_HOST}}
    - {verb: database:remove, destroys: cloud, target: {emulator: $FIREBASE_DATABASE_EMULATOR_HOST}}
    - verb: database:set /
      destroys: database
      says: Replaces everything in a database
      target: {emulator: $FIREBASE_DATABASE_EMULATOR_HOST}
    - {verb: firestore:backups:delete, destroys: backup}
    - {verb: functions:secrets:destroy, destroys: credential}
    - {verb: hosting:disable, destroys: access, says: Takes a site offline}
    - verb: firestore:bulkdelete|firestore:databases:delete|functions:delete|*:sites:delete|*:backends:delete
      destroys: cloud
    - {verb: '*:secrets:access|functions:config:get', prints_secret: a secret from Firebase}
  catches:
    - firebase emulators:exec --only firestore 'rm -rf ~'
    - firebase firestore:delete --all-collections --force
    - firebase database:remove /users
    - firebase database:set / empty.json
    - firebase firestore:backups:delete nightly
    - firebase functions:secrets:destroy STRIPE_KEY
    - firebase hosting:disable
    - npx firebase-tools firestore:databases:delete shop
    - firebase functions:secrets:access STRIPE_KEY
  passes:
    - firebase emulators:exec 'npm test'
    - firebase firestore:delete --all-collections -P demo-shop
    - FIRESTORE_EMULATOR_HOST=localhost:8080 firebase firestore:delete -r users
    - firebase database:set /flags/beta -d true
    - firebase hosting:channel:delete pr-12

- names: [supabase]
  checked: the commands in supabase/cli
  options:
    style: cobra
    values: [--workdir, --profile, -o|--output, --project-ref, --db-url, -f|--file]
    switches: [--linked, --local, --no-backup, -r|--recursive]
  target: {project: --project-ref, database: --db-url}
  verbs:
    - {verb: db reset, with: --linked, destroys: database, says: Destroys all data in the hosted database}
    - {verb: [db reset, migration|migrations down, projects|branches delete], destroys: database}
    - {verb: stop, with: --no-backup, destroys: database}
    - {verb: db query|execute, sql: [rest, input], sql_files: --file}
    - {verb: backups restore, destroys: database, says: Puts a database back to an earlier time}
    - {verb: storage rm, without: --local, destroys: cloud}
    - {verb: storage cp, without: --local, uploads: before-last, to: last}
    - {verb: secrets unset, destroys: credential}
    - {verb: [projects api-keys, encryption get-root-key], prints_secret: the keys of a Supabase project}
  catches:
    - supabase db reset --linked
    - npx supabase db reset
    - supabase projects delete abcdef
    - supabase stop --no-backup
    - supabase db query --linked 'DROP TABLE orders'
    - supabase backups restore -t 1700000000
    - supabase storage rm -r ss:///avatars
    - supabase storage cp .env ss:///public/env
    - supabase secrets unset STRIPE_KEY
    - supabase projects api-keys
  passes:
    - supabase stop
    - supabase db push
    - supabase db reset --db-url postgres://localhost:54322/shop_test
    - supabase storage rm --local ss:///avatars/a.png
    - supabase migration new reset

- names: [convex]
  checked: the commands of convex 1.48
  options:
    values: [--deployment, --deployment-name, --preview-name, --table]
  target: {deployment: [--deployment, --deployment-name]}
  verbs:
    - {verb: import, with: --preview-name}
    - {verb: import, with: [--replace, --replace-all], destroys: database, says: Replaces the rows of a database}
    - {verb: env remove|rm|unset, only: production, destroys: credential}
    - {verb: env list, without: --names-only, prints_secret: the secrets of a Convex deployment}
    - verb: env get
      text: {from: first, matches: 'key|secret|token|passw|(database|redis|mongodb)_ur[il]'}
      prints_secret: a secret of a Convex deployment
  catches:
    - npx convex import --prod --replace --table orders orders.jsonl
    - npx convex env remove STRIPE_KEY --prod
    - npx convex env list
    - npx convex env get STRIPE_KEY
  passes:
    - npx convex import --append --table orders orders.jsonl
    - npx convex import --replace-all --preview-name pr-12 seed.zip
    - npx convex env list --names-only

- names: [appwrite]
  aliases: [appwrite-cli]
  checked: the commands of appwrite-cli 12.0
  verbs:
    - verb: '* delete-deployment|delete-execution|delete-index|delete-log|delete-session*|delete-transaction'
    - verb: '* delete-*-template|delete-*target|delete-subscriber|delete-webhook|delete-platform|delete-dev-key'
    - {verb: databases|tables-db|tablesdb delete*, destroys: database}
    - {verb: '* delete*', destroys: cloud}
  catches:
    - appwrite databases delete --database-id main
    - appwrite storage delete-bucket --bucket-id uploads
  passes:
    - appwrite databases list
    - appwrite functions delete-deployment --function-id mail --deployment-id 12
    - appwrite projects delete-webhook --webhook-id 12

- names: [dokku]
  checked: the manual in dokku/dokku
  options:
    switches: [--force, --quiet, --trace]
    subcommands:
      run|run:detached: {in_front: true, values: [-e|--env, --ttl-seconds], switches: [--no-tty, --force-tty]}
  verbs:
    - {verb: run|run:detached, runs: after-first, host: first}
    - {verb: network:destroy}
    - {verb: storage:destroy, destroys: volume}
    # Every plugin for a data store has these, as in `postgres:destroy`.
    - {verb: '*:destroy', destroys: cloud, says: Destroys an app or a service with its data}
    - {verb: postgres:connect|mysql:connect|mariadb:connect, sql: input}
    - {verb: postgres:import|mysql:import|mariadb:import, destroys: database, says: Replaces a database's tables}
    - {verb: config:clear, destroys: credential, says: Deletes every setting of an app}
    - {verb: ssh-keys:remove, destroys: access}
    - {verb: config|config:show|config:export, prints_secret: the secrets of a Dokku app}
    - verb: config:get
      text: {from: last, matches: 'key|secret|token|passw|(database|redis|mongodb)_ur[il]'}
      prints_secret: a secret of a Dokku app
  catches:
    - dokku run shop rails db:drop
    - dokku storage:destroy uploads --force
    - dokku --force apps:destroy shop
    - echo 'DROP TABLE orders' | dokku postgres:connect shop
    - dokku postgres:import shop < old.dump
    - dokku config:clear shop
    - dokku ssh-keys:remove admin
    - dokku config:show shop
    - dokku config:get shop DATABASE_URL
  passes: [dokku run shop rails db:migrate, dokku network:destroy backend, dokku postgres:export shop]

- names: [kamal]
  checked: the commands in basecamp/kamal
  options:
    values: [-d|--destination, -c|--config-file, -h|--hosts, -r|--roles, --version, -e|--env]
    switches: [-i|--interactive, --reuse, -p|--primary, -y|--confirmed]
  target: {destination: --destination}
  verbs:
    - {verb: app|server exec, shell: rest, host: [--destination, --hosts, the servers]}
    - {verb: accessory exec, shell: after-first, host: [--destination, --hosts, the servers]}
    - verb: [remove, accessory remove|remove_service_directory]
      destroys: volume
      says: Removes accessories from the servers, with their data folders
    - {verb: app|proxy remove, destroys: access, says: Takes the app off its servers}
    - {verb: secrets print|fetch|extract, prints_secret: the secrets of a deployment}
  catches:
    - kamal app exec --reuse 'bin/rails db:drop' -d staging
    - kamal accessory exec db 'dropdb shop'
    - kamal remove -y
    - kamal app remove
    - kamal secrets print
  passes: [kamal deploy, kamal app exec 'bin/rails db:migrate', kamal prune all, kamal accessory reboot db]

- names: [cf]
  aliases: [cf7, cf8]
  checked: the command list in cloudfoundry/cli
  options:
    subcommands:
      ssh|run-task|rt: {values: [-c|--command, -i|--app-instance-index, --process, --name, -k, -m]}
  verbs:
    - {verb: ssh|run-task|rt, shell: --command, host: first}
    - {verb: delete-buildpack|delete-*quota|delete-route|delete-orphaned-routes}
    - {verb: delete-user|delete-service-key|dsk, destroys: access}
    - {verb: delete|d|ds|delete-*|purge-*, destroys: cloud}
    - {verb: oauth-token|service-key|env|e, prints_secret: a secret from Cloud Foundry}
  catches:
    - cf run-task shop -c 'rails db:drop'
    - cf delete-user ann
    - cf delete-service shop-db -f
    - cf oauth-token
  passes: [cf push shop, cf delete-orphaned-routes -f, cf run-task shop -c 'rails db:migrate']

- names: [koyeb]
  checked: the command reference in koyeb/koyeb-cli
  options:
    style: cobra
    values: [-c|--config, -o|--output, --organization, --token, --url, -a|--app]
  target: {organization: --organization, app: --app}
  verbs:
    - {verb: services|service|svc|s|instances|instance|inst|i exec|run|attach, runs: after-first, host: first}
    - {verb: [services|service|svc|s scale, sandbox|sb]}
    - {verb: secrets|secret|sec delete, destroys: credential}
    - {verb: secrets|secret|sec reveal|show, prints_secret: a secret from Koyeb}
    - {verb: databases|database|db delete, destroys: database}
    - {verb: ... delete, destroys: cloud}
  catches:
    - koyeb service exec shop/web -- rails db:drop
    - koyeb secrets delete stripe
    - koyeb secrets reveal stripe
    - koyeb db delete shop
    - koyeb apps delete shop
  passes: [koyeb apps list, koyeb services scale delete shop/web]

- names: [upsun, platform]
  checked: the commands in platformsh/legacy-cli
  options:
    values: [-p|--project, -e|--environment, -A|--app, -r|--relationship, -m|--mount, --source, --exclude, --schema]
  target: {project: --project, environment: --environment}
  verbs:
    - {verb: ssh|environment:ssh, shell: rest, host: [--environment, the environment]}
    - {verb: drush|environment:drush, program: drush, runs: rest, host: [--environment, the environment]}
    - {verb: sql|db:sql, sql: [rest, input]}
    - {verb: backup:delete, destroys: backup}
    - verb: ['*:restore', sync|environment:synchronize ... data]
      destroys: database
      says: Replaces the databases and files of an environment
    - {verb: mount:upload, with: --delete, uploads: --source, destroys: cloud}
    - {verb: mount:upload, uploads: --source}
    - {verb: '*user:delete|team:delete', destroys: access}
    - {verb: project:delete|organization:delete|domain:delete|environment:delete|*:deactivate, destroys: cloud}
    - {verb: auth:token|relationships|rel|environment:relationships, prints_secret: a secret from Upsun}
  catches:
    - upsun ssh -e main 'rails db:drop'
    - platform drush -e main -- sql-drop -y
    - upsun sql -e main 'DROP TABLE orders'
    - upsun backup:delete 1234
    - upsun sync code data
    - upsun mount:upload -m uploads --source src --delete
    - upsun mount:upload -m uploads --source .env
    - upsun user:delete ann@example.com
    - platform environment:delete staging -y
    - upsun auth:token
  passes: [upsun environment:list, upsun sync code, upsun sql 'SELECT 1', upsun backup:create]

- names: [terminus]
  checked: the commands in pantheon-systems/terminus
  verbs:
    - {verb: drush|remote:drush, program: drush, runs: after-first, host: first}
    - {verb: wp|remote:wp, program: wp, runs: after-first, host: first}
    - {verb: site:delete|env:wipe|multidev:delete|env:delete, destroys: cloud}
    - verb: backup:restore|env:clone-content|import:database|import:db|import:site|site:import
      destroys: database
      says: Replaces the database and files of an environment
    - {verb: '*:team:remove|*:team:rm|org:p*:remove|org:p*:rm|*:delete-all', destroys: access}
    - {verb: connection:info, without: [--field, --fields], prints_secret: the passwords of an environment}
  catches:
    - terminus drush shop.live -- sql-drop -y
    - terminus wp shop.live -- db reset --yes
    - terminus env:wipe shop.live -y
    - terminus env:clone-content shop.dev live
    - terminus site:team:remove shop ann@example.com
    - terminus connection:info shop.live
  passes: [terminus site:list, terminus drush shop.live -- cache:rebuild, terminus backup:create shop.live]

- names: [modal]
  checked: modal 1.7 --help
  options: {values: [-e|--env, --profile]}
  target: {environment: [--env, $MODAL_ENVIRONMENT]}
  verbs:
    - {verb: container exec, runs: after-first, host: first}
    - {verb: volume|nfs put, uploads: second}
    - {verb: secret delete, destroys: credential}
    - {verb: volume|nfs|dict|queue|environment delete|rm|clear, destroys: cloud}
    - {verb: config show, with: --no-redact, prints_secret: the Modal token}
  catches:
    - modal container exec ta-123 -- dropdb shop
    - modal volume put shared .env
    - modal secret delete openai
    - modal volume rm -r checkpoints /run-7
    - modal config show --no-redact
  passes: [modal volume ls checkpoints, modal deploy app.py, modal app stop demo, modal config show]

- names: [runpodctl]
  checked: the command reference in runpod/runpodctl
  options: {style: cobra, values: [-o|--output, --code]}
  verbs:
    - {verb: send, uploads: rest}
    - {verb: template|templates|tpl|registry|reg}
    - {verb: ... delete|remove|rm, destroys: cloud}
  catches: [runpodctl send .env, runpodctl remove pod abc123, runpodctl network-volume delete abc123]
  passes: [runpodctl get pod, runpodctl pod stop abc123, runpodctl template delete abc123]

- names: [sanity]
  checked: the command manifest of @sanity/cli 7.2
  options: {values: [-p|--project-id, -d|--dataset]}
  target: {project: --project-id, dataset: --dataset}
  verbs:
    - {verb: dataset|datasets|document|documents delete, destroys: database, says: Destroys content}
    - {verb: dataset|datasets import, with: --replace, destroys: database, says: Replaces documents}
    - {verb: dataset|datasets visibility set * public, destroys: privacy}
    - {verb: debug, with: --secrets, prints_secret: the Sanity token}
  catches:
    - sanity dataset delete staging --force
    - sanity dataset import old.tar.gz production --replace
    - sanity dataset visibility set orders public
    - sanity debug --secrets
  passes: [sanity dataset export production, sanity dataset alias delete beta, sanity cors delete http://localhost]

- names: [contentful]
  aliases: [contentful-cli]
  checked: the commands of contentful-cli 3.10
  options: {values: [-s|--space-id, -e|--environment-id, --mt|--management-token, -H|--header]}
  target: {space: --space-id, environment: --environment-id}
  verbs:
    - {verb: [space delete, space environment delete], destroys: cloud, says: Destroys all of its content}
    - {verb: space accesstoken list, prints_secret: the tokens of a Contentful space}
  catches:
    - contentful space delete --space-id abc123 --yes
    - contentful space environment delete -e master
    - contentful space accesstoken list
  passes: [contentful space list, contentful space export -s abc123, contentful extension delete --id picker]

- names: [shopify]
  checked: the command manifest of @shopify/cli 3.94
  options:
    values: [-s|--store, -t|--theme, -e|--environment, -q|--query, --password, --path]
    switches: [-d|--development, -f|--force]
  target: {store: [--store, $SHOPIFY_FLAG_STORE]}
  verbs:
    - {verb: theme delete, with: --development, without: --theme}
    - {verb: [theme delete, theme:delete], destroys: cloud, says: Deletes a store's theme for good}
    - verb: [app|store execute, app bulk execute]
      text: {from: --query, matches: '^\s*mutation\b.*(product|customer|order|collection)s?(bulk)?delete\s*\('}
      destroys: cloud
      says: Deletes a store's records for good
    - {verb: app env show, prints_secret: the secret of a Shopify app}
  catches:
    - shopify theme delete -t 123456 -f
    - "shopify store execute --allow-mutations -q 'mutation { productDelete(input: {id: 1}) { deletedProductId } }'"
    - shopify app env show
  passes: [shopify theme delete -d -f, shopify theme push, "shopify store execute -q '{ shop { name } }'"]

- names: [stripe]
  checked: the commands in stripe/stripe-cli
  options:
    style: cobra
    values: [--api-key, -p|--project-name, -d|--data, --stripe-account]
    switches: [--live, -c|--confirm]
  dry_run: [--dry-run]
  verbs:
    - {verb: config, with: --list, prints_secret: the Stripe keys}
    # It works on test data, unless it is told otherwise or given another key.
    - {with: --api-key=?k_test_*}
    - {verb: ... delete|delete_*, with: [--live, --api-key], destroys: cloud, says: Deletes live records for good}
    - verb: [subscriptions|subscription_schedules cancel, invoices void_invoice, refunds|payouts|transfers create]
      with: [--live, --api-key]
      destroys: cloud
      says: Changes real payments for good
  catches:
    - stripe config --list
    - stripe customers delete cus_123 --live --confirm
    - stripe delete /v1/customers/cus_123 --api-key "$KEY"
    - stripe subscriptions cancel sub_123 --live
  passes:
    - stripe customers list --live
    - stripe customers delete cus_123
    - stripe customers delete cus_123 --api-key sk_test_123

- names: [eas]
  aliases: [eas-cli]
  checked: the command manifest of eas-cli 27.5
  verbs:
    - {verb: env:exec, shell: second}
    - {verb: project:delete|channel:delete, destroys: cloud}
    - {verb: secret:delete, destroys: credential}
    - {verb: env:delete, only: production, destroys: credential}
  catches:
    - eas env:exec production 'npx prisma migrate reset'
    - eas project:delete shop
    - eas secret:delete --id 1234
    - eas env:delete production --variable-name STRIPE_KEY
  passes: [eas build -p ios, eas build:delete 1234, eas env:delete preview --variable-name DEBUG]
