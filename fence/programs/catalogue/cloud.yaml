# Clouds

- names: [aws, gcloud, az, doctl]
  code: resources.destroy
