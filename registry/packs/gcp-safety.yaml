schema: 2
name: gcp-safety
version: 1.0.0
description: Refuses to delete Google Cloud projects or keys, and asks before access is widened or data is overwritten.
tags: [gcp, google, gcloud, cloud, iam]
fits: [cloudbuild.yaml, .gcloudignore, app.yaml]
rules:
  - id: gcp-delete-project
    effect: deny
    match:
      run: [gcloud projects delete, gcloud alpha|beta projects delete, gcloud kms keys versions destroy, gcloud alpha|beta kms keys versions destroy]
      without_flags: [help]
    message: Everything in the project, or encrypted with the key, goes with it.
    instead: Delete the one resource that should go, or disable the key version.
    tests:
      catches:
        - gcloud projects delete shop --quiet
        - gcloud kms keys versions destroy 1 --key k
        - gcloud beta kms keys versions destroy 1 --key k
      passes:
        - gcloud projects describe shop
        - gcloud kms keys versions disable 1 --key k
        - gcloud beta kms keys versions disable 1 --key k
  - id: gcp-public-access
    effect: ask
    match:
      - {run: gcloud, regex: 'add-iam-policy-binding .*\ball(Authenticated)?Users\b'}
      - {run: gsutil iam ch, args: ["allUsers:*", "allAuthenticatedUsers:*"], without_flags: [d]}
      - {run: gcloud compute firewall-rules create|update, flags: {source-ranges: "*0.0.0.0/0*"}}
      - {run: [gcloud run|functions deploy, gcloud alpha|beta run|functions deploy], flags: [allow-unauthenticated|no-invoker-iam-check]}
    message: This opens a resource to the whole internet.
    instead: Grant access to one service account or address range.
    tests:
      catches:
        - gcloud storage buckets add-iam-policy-binding gs://b --member=allUsers --role=roles/storage.objectViewer
        - gcloud run deploy api --allow-unauthenticated
        - gcloud beta run deploy api --allow-unauthenticated
        - gcloud run deploy api --no-invoker-iam-check
      passes:
        - gcloud run deploy api --no-allow-unauthenticated
        - gsutil iam ch -d allUsers:objectViewer gs://b
        - gcloud beta run deploy api --no-allow-unauthenticated
        - gcloud run deploy api --invoker-iam-check
  - id: gcp-grant-access
    effect: ask
    match:
      - {run: [gcloud iam service-accounts keys create, gcloud projects set-iam-policy]}
      - {run: gcloud projects add-iam-policy-binding, flags: {role: [roles/owner, roles/editor]}}
    message: This makes a lasting key, or changes who controls the project.
    instead: Grant one narrow role, and impersonate the service account rather than make a key.
    tests:
      catches: [gcloud projects add-iam-policy-binding shop --member=user:dev@example.com --role=roles/owner]
      passes: [gcloud projects add-iam-policy-binding shop --member=user:dev@example.com --role=roles/viewer]
  - id: gcp-overwrite-data
    effect: ask
    match:
      - {run: gcloud sql backups restore}
      - {run: bq load|query, flags: [replace], without_flags: [dry_run]}
    message: The current data is replaced.
    instead: Restore or load into a new instance or table.
    tests:
      catches: [gcloud sql backups restore 1 --restore-instance=shop, bq load --replace shop.orders a.csv]
      passes: [gcloud sql backups list --instance=shop, bq load shop.orders a.csv]
