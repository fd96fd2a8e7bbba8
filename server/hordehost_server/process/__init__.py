"""A host as a process: starting and stopping, workers, the admin API and Agones."""
