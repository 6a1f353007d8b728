"""Text for people and for logs: wording, secrets and their redaction."""
