"""What the learned parts keep in the graph: demand, topics, models, scores and suggestions."""
