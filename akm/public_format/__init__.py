"""The public format's other files: contracts, ledgers, manifests, evidence and bundles."""
