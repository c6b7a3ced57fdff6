"""Flattens FHIR resources into rows, as a SQL on FHIR ViewDefinition says. Start at `view.py`.

fhirpathpy parses each path, and has the type of every FHIR element. A path is then compiled once, to plain functions.
Its types are known by then, so whatever would need a guess is refused before any data is read.
"""
