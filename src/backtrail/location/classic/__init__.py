"""The classic locating methods, as published. They give scores, not probabilities."""
