"""Finding stored text by its meaning or by its words."""
