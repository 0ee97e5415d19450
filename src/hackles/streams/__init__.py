"""Where comments come from: sites, pushes, files and Kafka."""
