"""What is not the direct graph: associated pairs and their mediators, curves, copies, and cohorts."""
