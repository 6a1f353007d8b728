# Object storage

- names: [gsutil, rclone]
  code: resources.destroy
