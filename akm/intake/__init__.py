"""What comes into a vault from runtimes and folders, and what goes out as skills and bundles."""
