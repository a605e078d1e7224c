"""Unicode 18 data, and the operations on text that several layers need."""
