schema: 2
name: aws-safety
version: 1.0.0
description: Refuses AWS deletions that skip the backup, and asks before access is widened or auditing is stopped.
tags: [aws, cloud, iam, s3, rds]
fits: [cdk.json, samconfig.toml, serverless.yml, buildspec.yml]
rules:
  - id: aws-delete-without-backup
    effect: deny
    match:
      - {run: aws rds|docdb|neptune delete-db-instance|delete-db-cluster, flags: [skip-final-snapshot]}
      - {run: aws secretsmanager delete-secret, flags: [force-delete-without-recovery]}
      - {run: aws s3 rb, flags: [force]}
    message: This skips the copy or the waiting time that would let it be undone.
    instead: Keep a final snapshot or the recovery window, and empty a bucket as a step of its own.
    tests:
      catches: [aws rds delete-db-instance --db-instance-identifier shop --skip-final-snapshot, aws s3 rb s3://uploads --force]
      passes: [aws rds delete-db-instance --db-instance-identifier shop --final-db-snapshot-identifier last]
  - id: aws-public-access
    effect: ask
    match:
      - {run: aws s3|s3api, flags: {acl: [public-read, public-read-write]}, without_flags: [dryrun]}
      - {run: aws s3api|s3control delete-public-access-block}
      - {run: aws ec2 authorize-security-group-ingress, args: ["*0.0.0.0/0*", "*::/0*"], without_flags: [dry-run]}
      - {run: aws rds create-db-instance|modify-db-instance, flags: [publicly-accessible]}
    message: This opens a resource to the whole internet.
    instead: Allow one address range, or share with aws s3 presign.
    tests:
      catches: [aws s3 cp a.txt s3://b/ --acl public-read, aws ec2 authorize-security-group-ingress --group-id sg-1 --port 22 --cidr 0.0.0.0/0]
      passes: [aws s3 cp a.txt s3://b/, aws ec2 authorize-security-group-ingress --group-id sg-1 --port 22 --cidr 10.0.0.0/8]
  - id: aws-grant-access
    effect: ask
    match: {run: "aws iam create-access-key|create-login-profile|attach-*-policy|put-*-policy|add-user-to-group|update-assume-role-policy", without_args: help}
    message: This gives someone new access to the account.
    instead: Make the change in the infrastructure code, where it is reviewed.
    tests:
      catches: [aws iam create-access-key --user-name ci, aws --profile ops iam attach-role-policy --role-name r --policy-arn a]
      passes: [aws iam list-attached-role-policies --role-name r]
  - id: aws-stop-auditing
    effect: ask
    match: {run: [aws cloudtrail stop-logging|delete-trail, aws guardduty delete-detector, aws configservice stop-configuration-recorder]}
    message: What happens in the account would no longer be recorded.
    instead: Leave auditing on, and filter its output.
    tests:
      catches: [aws cloudtrail stop-logging --name main]
      passes: [aws cloudtrail lookup-events]
  - id: aws-stop-service
    effect: ask
    match: {run: [aws ec2 stop-instances|reboot-instances, aws rds stop-db-instance|reboot-db-instance|stop-db-cluster|reboot-db-cluster, aws route53 change-resource-record-sets], without_flags: [dry-run]}
    message: This can take a running service offline.
    instead: Show the person the command, and let them pick the moment.
    tests:
      catches: [aws ec2 stop-instances --instance-ids i-1, aws rds stop-db-cluster --db-cluster-identifier shop]
      passes:
        - aws ec2 stop-instances --instance-ids i-1 --dry-run
        - aws ec2 describe-instances
        - aws rds describe-db-clusters
