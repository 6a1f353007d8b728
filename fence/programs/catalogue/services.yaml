# DNS, CDNs and other services

- names: [cli53]
  checked: the commands in barnybug/cli53
  options: {style: go, values: [--profile, --role-arn, --endpoint-url, --file], switches: [--replace, --confirm]}
  dry_run: [-n|--dry-run]
  target: {profile: [--profile, $AWS_PROFILE], host: --endpoint-url}
  throwaway: {host: [localhost, 127.*]}
  verbs:
    - {verb: delete|rrdelete|rd, destroys: cloud, says: Deletes DNS records}
    - {verb: rrpurge, with: --confirm, destroys: cloud, says: Deletes all the DNS records of a zone}
    - {verb: import, with: --replace, destroys: cloud, says: Deletes every DNS record that the file lacks}
  catches:
    - cli53 rrdelete example.com www A
    - cli53 rrpurge --confirm example.com
    - cli53 import --file zone.txt --replace example.com
  passes: [cli53 export example.com, cli53 import --file zone.txt --replace --dry-run example.com]

- names: [flarectl]
  checked: an early version in cloudflare/cloudflare-go; zone delete from examples of its use
  options: {style: go, values: [--zone, --id, --account-id], switches: [--json]}
  verbs:
    - {verb: [zone|z delete, dns|d delete|d], destroys: cloud, says: Deletes DNS records}
  catches: [flarectl zone delete --zone example.com, flarectl d d --zone example.com --id 17]
  passes: [flarectl z d --zone example.com, flarectl zone purge --zone example.com --everything]

- names: [cloudflared]
  checked: the tunnel delete command in cloudflare/cloudflared; tunnel token from memory
  options: {style: go, values: [--config, --origincert, --cred-file|--credentials-file]}
  verbs:
    - {verb: tunnel delete, destroys: cloud, says: Deletes a tunnel and its credentials}
    - {verb: tunnel token, without: --cred-file, prints_secret: a tunnel's token}
  catches: [cloudflared tunnel delete -f shop, cloudflared tunnel token shop]
  passes: [cloudflared tunnel --url http://localhost:3000, cloudflared tunnel list]

- names: [fastly]
  checked: the commands in fastly/cli
  options: {values: [-s|--service-id, --service-name, -t|--token, -o|--profile, --version]}
  target: {service: [--service-name, --service-id, $FASTLY_SERVICE_ID], profile: --profile}
  verbs:
    - {verb: profile|auth token, prints_secret: a secret from fastly}
    - {verb: profile|auth}
    - {verb: ... deactivate, destroys: access, says: Takes a service offline}
    - {verb: "* ... delete|remove", destroys: cloud}
  catches: [fastly kv-store delete --store-id 17, fastly service-version deactivate --version 3, fastly profile token]
  passes: [fastly purge --all -s 17, fastly profile delete old, fastly compute publish]

- names: [certbot]
  aliases: [letsencrypt, certbot-auto]
  checked: the commands of certbot 5.9
  options: {values: [--cert-name, --cert-path, -d|--domain, -c|--config, --config-dir]}
  help: [-h|--help]
  dry_run: [--dry-run]
  verbs:
    - {verb: delete, destroys: credential, says: Deletes a certificate and its private key}
    - {verb: revoke, destroys: credential, says: Revokes a certificate for good}
    - {verb: unregister, destroys: credential, says: Closes the account with the certificate authority}
  catches: [sudo certbot delete --cert-name example.com, certbot revoke --cert-name example.com, certbot unregister]
  passes: [certbot certificates, certbot renew, certbot -h delete]

- names: [acme.sh]
  checked: the help text of acme.sh
  options: {style: words, values: [-d|--domain]}
  verbs:
    - {with: [--revoke, --deactivate-account], destroys: credential, says: Revokes a certificate or an account for good}
  catches: [acme.sh --revoke -d example.com]
  passes: [acme.sh --renew -d example.com]

- names: [auth0]
  checked: the command reference in auth0/auth0-cli
  options: {style: cobra, values: [--tenant], switches: [--force, --no-input, -r|--reveal-secrets]}
  target: {tenant: --tenant}
  verbs:
    - {verb: [... invitations|sessions, logs streams]}
    - {verb: ... delete|rm, destroys: cloud, says: Deletes part of a sign-in service for good}
    - {verb: apps show|list|ls, with: --reveal-secrets, prints_secret: a client secret}
  catches: [auth0 users rm 17 --force, auth0 api delete clients/17, auth0 apps show 17 -r]
  passes: [auth0 apps show 17, auth0 orgs invitations delete 17]
