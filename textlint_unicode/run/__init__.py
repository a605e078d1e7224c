"""A run: settings, finding the files, spreading the work, collecting findings and writing fixes."""
