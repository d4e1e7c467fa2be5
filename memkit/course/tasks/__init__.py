"""The checks of the course's exercises: `exNN.py` belongs to exercise NN."""
