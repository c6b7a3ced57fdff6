"""Changes to general copies, lists of people, erasures and pseudonym keys."""
