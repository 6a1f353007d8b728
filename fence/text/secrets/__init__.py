"""The one definition of a secret: by its shape, by the name beside it, or as a value that this machine holds."""
