# Clusters

- names: [helm, eksctl]
  code: resources.destroy
