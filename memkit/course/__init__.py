"""What the notebooks use: checks, hints, widgets and pictures."""
