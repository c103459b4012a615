"""The grader: it builds, launches, scores and renders what the C++ harness measures."""
