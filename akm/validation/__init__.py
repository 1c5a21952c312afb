"""The validator: schema, layers, links, index, secrets. Checks only return findings."""
