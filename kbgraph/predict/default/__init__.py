"""The default predictor: a network over the graph of groups, blended with simple rates."""
