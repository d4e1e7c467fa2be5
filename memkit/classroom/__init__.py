"""Hand out exercises and grade a class."""
