"""The language server. This process speaks the protocol; `scoring` runs in a second one."""
