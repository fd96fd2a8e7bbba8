"""`hordehost balance`: many matches, their statistics, and a report."""
