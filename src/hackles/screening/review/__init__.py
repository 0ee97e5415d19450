"""The review queue and practice, as a router that the console mounts."""
