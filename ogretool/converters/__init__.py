"""A model to another kind of model, and the route between them."""
