"""A network taken back to the samples: module scores, sample properties, and their tests against traits."""
