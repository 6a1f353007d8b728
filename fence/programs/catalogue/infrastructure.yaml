# Infrastructure as code

- names: [terraform, tofu, terragrunt, pulumi, cdk, sam, serverless, sls]
  code: resources.destroy
