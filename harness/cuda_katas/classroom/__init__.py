"""Grading a class: from submissions, through results and points, to gradebooks and pages."""
