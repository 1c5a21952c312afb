"""The router: choosing a layer, filing a text, and keeping the vault tidy afterwards."""
